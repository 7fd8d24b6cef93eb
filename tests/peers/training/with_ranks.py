"""Two ranks, under real torchrun and under Lightning's own launch."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest
import torch
from peers.training.parts import assert_same, is_sound
from support.processes import ROOT
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter._core.runs import Change
from hitl_jupyter._log import events

HEAD = """
import math, os, sys
import torch, torch.distributed as dist
import hitl_jupyter as hitl
from peers.training.parts import batch, loss_of, network
"""
LOOP = """
from hitl_jupyter.integrations.torch import LossMonitor
dist.init_process_group("gloo")
rank, (steps, bad) = dist.get_rank(), map(int, sys.argv[1:])
if rank == 1:
    print(os.getpid(), flush=True)
model = torch.nn.parallel.DistributedDataParallel(network())
optimizer = torch.optim.AdamW(model.parameters(), 0.01)
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
monitor, seen = LossMonitor(model, optimizer, scheduler), []
for step in range(1, steps + 1):
    optimizer.zero_grad()
    loss = loss_of(model, *batch(2 * step + rank, {2 * bad + 1: math.nan}))
    loss.backward()
    optimizer.step()
    scheduler.step()
    goes_on = monitor.step(loss)
    seen.append((monitor.rollbacks, optimizer.param_groups[0]["lr"]))
    if not goes_on:
        break
torch.save((dict(model.named_parameters()), seen), f"rank-{rank}.pt")
dist.destroy_process_group()
"""
LIGHTNING = """
import lightning
from hitl_jupyter.integrations.lightning import HitlCallback
class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = network()
    def training_step(self, _, index):
        return loss_of(self.net, *batch(2 * index + self.global_rank, {121: math.nan}))
    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), 0.01)
    def on_train_epoch_end(self):
        rate = self.trainer.optimizers[0].param_groups[0]["lr"]
        torch.save((dict(self.named_parameters()), rate), f"rank-{self.global_rank}.pt")
if __name__ == "__main__":
    lightning.Trainer(
        accelerator="cpu", devices=2, strategy=sys.argv[1], max_epochs=1, logger=False,
        enable_progress_bar=False, callbacks=[HitlCallback()],
    ).fit(Module(), torch.utils.data.DataLoader(range(160)))
"""
TRAINER = """
import transformers
from hitl_jupyter.integrations.transformers import HitlCallback
class Trainer(transformers.Trainer):
    def compute_loss(self, model, inputs, **_):
        step = 2 * self.state.global_step + self.args.process_index
        return loss_of(model, *batch(step, {121: math.nan}))
arguments = transformers.TrainingArguments(
    "out", max_steps=80, use_cpu=True, ddp_backend="gloo", disable_tqdm=True, report_to=[],
    remove_unused_columns=False,
)
trainer = Trainer(network(), arguments, train_dataset=[{"x": 0}] * 999, callbacks=[HitlCallback()])
trainer.train()
saved = dict(trainer.model.named_parameters()), trainer.state.global_step
torch.save(saved, f"rank-{arguments.process_index}.pt")
dist.destroy_process_group()
"""
SHARDED = """
from torch.distributed.optim import ZeroRedundancyOptimizer
from hitl_jupyter.integrations.torch import LossMonitor, _ranks
dist.init_process_group("gloo")
model = torch.nn.parallel.DistributedDataParallel(network())
optimizer = ZeroRedundancyOptimizer(model.parameters(), torch.optim.Adam)
monitor = LossMonitor(model, optimizer, timeout=0)
for step in range(1, 41):
    optimizer.zero_grad()
    (loss := loss_of(model, *batch(step, {30: math.nan}))).backward()
    optimizer.step()
    assert monitor.step(loss)
_ranks.PATIENCE = 0.2
if dist.get_rank() == 0:
    try:
        LossMonitor(model, optimizer)
    except hitl.UsageError as error:
        print(error)
dist.barrier()
dist.destroy_process_group()
"""


@pytest.fixture
def torchrun(run, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)

    def start(code, *arguments, **options):
        Path("train.py").write_text(HEAD + code)
        launch = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
        program = Path(sys.executable).with_name("torchrun"), *launch, "--local-addr=127.0.0.1"
        return run.start(*program, "train.py", *arguments, **options)

    return start


def results(run, job):
    """The weights, which must be equal, and what else each rank saved."""
    done = run.finish(job, 150)
    assert done.returncode == 0, done.stderr
    (one, first), (other, second) = (torch.load(f"rank-{rank}.pt") for rank in range(2))
    assert_same(one, other)
    assert is_sound(one)
    return one, first, second


def test_a_nan_on_one_rank_is_one_card_and_one_rollback(phone, run, torchrun):
    job = torchrun(LOOP, 80, 60)
    phone.press(phone.wait_card("went wrong at step 60", timeout=150), "Roll back")
    _, *seen = results(run, job)
    for each in seen:
        assert [rollbacks for rollbacks, _ in each] == [0] * 59 + [1] * 21
        assert each[59][1] == each[49][1]
    assert len(phone.cards()) == 1 and [d.status for d in hitl.decisions()] == ["answered"]


@pytest.mark.parametrize("strategy", ["ddp", "ddp_spawn"])
def test_lightnings_own_launch(phone, run, torchrun, strategy):
    Path("train.py").write_text(HEAD + LIGHTNING)
    job = run.start(sys.executable, "train.py", strategy)
    card = phone.wait_card("went wrong at step 61", timeout=150)
    phone.press(card, "Roll back and halve the learning rate")
    assert results(run, job)[1:] == (0.005, 0.005)
    assert len(phone.cards()) == 1


def test_the_trainer_saves_and_stops_on_both_ranks(phone, run, torchrun):
    job = torchrun(TRAINER)
    phone.press(phone.wait_card("went wrong at step 61", timeout=150), "Save and stop")
    assert results(run, job)[1:] == (61, 61)
    assert "step 50 is saved in out/checkpoint-61" in phone.wait_card("Training stopped").text
    assert Path("out/checkpoint-61/rng_state_1.pth").exists() and len(phone.cards()) == 2


def test_sharded_state_is_not_rolled_back_and_a_lone_monitor_is_refused(phone, run, torchrun):
    done = run.finish(torchrun(SHARDED), 150)
    assert done.returncode == 0, done.stderr
    [card] = phone.cards()
    assert "ZeroRedundancyOptimizer cannot be restored safely" in card.text
    assert "Roll back" not in card.text and "Only 1 of 2 ranks" in done.stdout


def test_orders_land_at_one_step_and_a_replay_ends_with_the_same_weights(run, runs, torchrun):
    job = torchrun(LOOP, 10**6, 10)
    until(lambda: hitl.decisions(), 150)
    assert run.hitl("answer", hitl.decisions()[0].id, "Roll back").returncode == 0
    until(lambda: runs.all()[0]["step"] > 10)
    steps = {}
    for command in (["set", "lr_scale", "0.5"], ["pause"], ["resume"], ["stop"]):
        done = run.hitl(*command)
        assert done.returncode == 0, done
        steps[command[0]] = int(re.search(r"at step ([\d,]+)", done.stdout)[1].replace(",", ""))
    steered, *seen = results(run, job)
    assert steps["pause"] == steps["resume"]
    for each in seen:
        assert len(each) == steps["stop"]
        assert [rate < 0.006 for _, rate in each].index(True) + 1 == steps["set"]
    logs = events.read([Path(".hitl")], print)
    landed = [{c.kind: c.step for c in log.of(Change)} for log in logs if log.of(Change)]
    assert landed == [steps] * 2
    assert_same(
        torch.load(f"hitl-step-{steps['stop']}.pt")["model"]["0.weight"], steered["module.0.weight"]
    )

    replay = torchrun(LOOP, 10**6, 10, env={"HITL_REPLAY": ".hitl"})
    replayed, *seen = results(run, replay)
    assert_same(replayed, steered)
    assert [len(each) for each in seen] == [steps["stop"]] * 2


def test_a_rank_that_is_killed_is_one_card(phone, run, runs, torchrun):
    job = torchrun(LOOP, 10**6, -1)
    pid = int(job.stdout.readline())
    until(lambda: runs.all() and runs.all()[0]["step"])
    os.kill(pid, signal.SIGKILL)
    assert run.finish(job).returncode != 0
    phone.wait_card()
    runs.settle()
    [card] = phone.cards()
    assert "rank 1" in card.text and "SIGKILL" in card.text, card.text
