"""LossMonitor."""

import copy
import gc
import math
import pickle
import weakref

import nbclient
import nbformat
import numpy as np
import pytest
import torch
import torch.distributed.fsdp
from peers.training.parts import (
    BLOW_UP,
    NAN,
    STEPS,
    assert_recovered,
    assert_same,
    batch,
    final_loss,
    is_sound,
    loss_of,
    network,
    order,
    streams,
    weights,
)
from support.processes import ROOT
from torch.optim import lr_scheduler as schedules

import hitl_jupyter as hitl
from hitl_jupyter.integrations.torch import LossMonitor


class FromItsLastRate(schedules.LRScheduler):
    def get_lr(self):
        return [0.99 * rate for rate in self.get_last_lr()] if self.last_epoch else self.base_lrs


SCHEDULES = {
    "cosine": lambda o: schedules.CosineAnnealingLR(o, STEPS),
    "lambda": lambda o: schedules.LambdaLR(o, lambda step: 0.99**step),
    "one cycle": lambda o: schedules.OneCycleLR(o, 0.02, total_steps=STEPS),
    "plateau": lambda o: schedules.ReduceLROnPlateau(o, patience=8, factor=0.7, min_lr=0.004),
    "chained": lambda o: schedules.ChainedScheduler(
        [schedules.ConstantLR(o, 0.5, 30), schedules.ExponentialLR(o, 0.99)]
    ),
    "sequential": lambda o: schedules.SequentialLR(
        o, [schedules.LinearLR(o, 0.1, 1, 55), schedules.CosineAnnealingLR(o, 99, 1e-3)], [55]
    ),
    "from its last rate": lambda o: FromItsLastRate(o),
    "none": lambda o: None,
}


class Loop:
    def __init__(self, schedule="cosine", *, watched=True, wrap=lambda model: model, **options):
        self.model = network()
        self.wrapped = wrap(self.model)
        groups = [{"params": self.model[0].parameters(), "lr": 0.02}]
        groups.append({"params": self.model[1:].parameters()})
        self.optimizer = torch.optim.AdamW(groups, 0.01)
        self.scheduler = SCHEDULES[schedule](self.optimizer)
        parts = self.wrapped, self.optimizer, self.scheduler
        self.monitor = LossMonitor(*parts, timeout=0, **options) if watched else None
        self.step, self.rates = 0, {}

    def train(self, steps=STEPS, poison=None):
        while self.step < steps:
            self.step += 1
            self.optimizer.zero_grad()
            (loss := loss_of(self.wrapped, *batch(self.step, poison))).backward()
            self.rates[self.step] = [group["lr"] for group in self.optimizer.param_groups]
            self.optimizer.step()
            if isinstance(self.scheduler, schedules.ReduceLROnPlateau):
                self.scheduler.step(1.0)
            elif self.scheduler:
                self.scheduler.step()
            if self.monitor and not self.monitor.step(loss):
                break
        return self

    def state(self):
        parts = [self.model, self.optimizer, *filter(None, [self.scheduler])]
        return copy.deepcopy([part.state_dict() for part in parts])


def assert_same_state(one, other):
    assert_same(one[0], other[0])
    assert_same(one[1]["state"], other[1]["state"])
    assert (one[1]["param_groups"], one[2:]) == (other[1]["param_groups"], other[2:])


@pytest.fixture
def quick():
    with hitl.testing.answers(given := {}):
        yield given


def test_a_clean_run_is_untouched():
    alone = Loop(watched=False).train().state(), streams()
    watched = Loop().train().state(), streams()
    assert_same_state(alone[0], watched[0])
    assert alone[1] == watched[1] and not hitl.decisions()


@pytest.mark.parametrize("poison", [NAN, BLOW_UP], ids=["nan", "finite"])
def test_it_recovers_with_nobody_there_and_tells(phone, poison):
    loops = Loop(watched=False).train(), Loop(watched=False).train(poison=poison)
    expected = streams()
    watched = Loop().train(poison=poison)
    assert streams() == expected
    assert_recovered(*(loop.model for loop in (*loops, watched)))
    assert [(d.status, d.value) for d in hitl.decisions()] == [("provisional", "roll back")]
    assert "Roll back" in phone.wait_card("Training went wrong").text


@pytest.mark.parametrize("memory", ["1GB", 0])
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_rollback_restores_everything_in_place_and_can_be_repeated(quick, schedule, memory):
    loop = Loop(schedule, memory=memory).train(50)
    good, places = loop.state(), [weight.data_ptr() for weight in loop.model.parameters()]
    for step in (60, 70):
        assert_same_state(loop.train(step, {step: math.nan}).state(), good)
    assert places == [weight.data_ptr() for weight in loop.model.parameters()]


def test_a_nan_at_the_first_step(quick):
    loop = Loop()
    first = loop.state()
    assert_same_state(loop.train(1, {1: math.nan}).state(), first)
    assert final_loss(loop.train(200).model) < 1.5


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_scale_holds_under_a_schedule_and_across_loading(schedule):
    plain = Loop(schedule, watched=False).train(80).rates
    loop = Loop(schedule).train(20)
    before = loop.state()
    order("set", "lr_scale 0.5")
    after = loop.train(60).state()
    assert loop.rates[21] == plain[21]
    halved = {step: [rate / 2 for rate in rates] for step, rates in plain.items()}
    assert all(loop.rates[step] == halved[step] for step in range(22, 61))
    pickle.dumps(after[1:])

    def resume(loop, state, step):
        for part, saved in zip((loop.model, loop.optimizer, loop.scheduler), state, strict=False):
            part.load_state_dict(saved)
        loop.step, loop.rates = step, {}
        return loop.train(80).rates

    assert resume(loop, before, 20) == {step: halved[step] for step in range(21, 81)}
    assert resume(Loop(schedule), after, 60) == {step: halved[step] for step in range(61, 81)}


@pytest.mark.parametrize("driver", ["by hand", "a scheduler that was not given", "a tensor"])
def test_the_scale_does_not_compound(quick, driver):
    model = torch.nn.Linear(1, 1, bias=False).double()
    rate = torch.tensor(0.1, dtype=torch.float64) if driver == "a tensor" else 0.1
    optimizer = torch.optim.SGD(model.parameters(), rate)
    scheduler = None if driver == "by hand" else schedules.ExponentialLR(optimizer, 0.9)
    monitor = LossMonitor(model, optimizer, scheduler if driver == "a tensor" else None)
    for step in range(10):
        before, model.weight.grad = model.weight.item(), torch.ones_like(model.weight)
        optimizer.step()
        assert before - model.weight.item() == pytest.approx(0.1 * 0.9**step / (1 + (step > 3)))
        if step == 3:
            hitl.knob("lr_scale", 1.0, min=0.0, max=100.0).set(0.5)
        monitor.step(1.0)
        if scheduler:
            scheduler.step()
        else:
            optimizer.param_groups[0]["lr"] *= 0.9


@pytest.mark.parametrize("schedule", ["cosine", "sequential"])
def test_halving_holds_through_a_later_rollback(quick, schedule):
    plain = Loop(schedule, watched=False).train(99).rates
    quick |= {"loss/60": "halve", "loss/70": "halve"}
    loop = Loop(schedule).train(99, {60: math.nan, 70: math.nan})
    assert all(loop.rates[step] == [r / 4 for r in plain[step - 20]] for step in range(71, 100))
    assert loop.scheduler.get_last_lr() == [group["lr"] for group in loop.optimizer.param_groups]
    assert "step" not in loop.scheduler.state_dict()
    assert pickle.loads(pickle.dumps(loop.scheduler)).last_epoch == 79


def test_a_second_scheduler_that_was_not_given_does_not_compound_the_scale(quick):
    quick["loss/10"] = "halve"
    loop = Loop().train(10, {10: math.nan})
    both = [schedules.ExponentialLR(loop.optimizer, 0.99), loop.scheduler]
    loop.scheduler = schedules.ChainedScheduler(both)
    assert loop.train(40).rates[40][1] > 0.003


def test_a_stop_leaves_a_checkpoint_that_resumes():
    loop = Loop().train(30)
    order("set", "lr_scale 0.5")
    loop.train(40)
    order("stop")
    assert loop.train().step == 41 and loop.monitor.checkpoint.name == "hitl-step-41.pt"
    with pytest.raises(hitl.UsageError, match="This monitor needs model, optimizer, step"):
        Loop("none").monitor.load(loop.monitor.checkpoint)
    hitl._app.close()
    resumed = Loop()
    resumed.step = resumed.monitor.load(loop.monitor.checkpoint)
    assert_same_state(resumed.state(), loop.state())
    assert resumed.train().step == STEPS and final_loss(resumed.model) < 1.3
    assert resumed.rates[99][0] == Loop(watched=False).train(99).rates[99][0] / 2


def test_a_stop_resumes_though_the_schedule_holds_numpy_numbers(quick, monkeypatch):
    def schedule(optimizer):
        cosine = schedules.LambdaLR(optimizer, lambda step: np.cos(step / STEPS))
        return schedules.ChainedScheduler([cosine, schedules.MultiStepLR(optimizer, np.r_[9, 40])])

    monkeypatch.setitem(SCHEDULES, "numpy", schedule)
    quick["loss/30"] = "stop"
    loop, resumed = Loop("numpy").train(poison={30: math.nan}), Loop("numpy")
    assert resumed.monitor.load(loop.monitor.checkpoint) == 30
    assert_same_state(resumed.state(), loop.state())


def test_a_run_that_keeps_diverging_stops_with_its_good_state_saved(project):
    loop = Loop(save="out/good.pt").train(50)
    good = weights(loop.model)
    loop.train(poison=dict.fromkeys(range(60, STEPS), math.nan))
    assert [d.status for d in hitl.decisions()] == ["provisional"] * 3 + ["blocked"]
    assert loop.step < 130 and loop.monitor.rollbacks == 3
    assert_same(torch.load(project / "out" / "good.pt")["model"], good)


@pytest.mark.parametrize("is_given", [True, False])
def test_a_scaler_with_accumulation(quick, is_given):
    model, scaler = network(), torch.amp.GradScaler("cpu", 2.0**30, growth_interval=5)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    monitor = LossMonitor(model, optimizer, scaler=scaler if is_given else None)
    for step in range(1, 61):
        optimizer.zero_grad()
        for part in range(2):
            with torch.autocast("cpu", torch.float16):
                loss = loss_of(model, *batch(step * 2 + part, {121: math.nan}))
            loss = loss * (math.inf if step == 30 else 1)
            scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        monitor.step(loss)
        if step == 50:
            good = weights(model), scaler.state_dict()
        # Step 60 is skipped too, but has spoiled the batch norm's statistics.
        assert monitor.rollbacks == (step == 60)
    assert_same(weights(model), good[0])
    assert not is_given or scaler.state_dict() == good[1]


def test_a_compiled_model(quick):
    loop = Loop(wrap=lambda model: torch.compile(model, backend="aot_eager")).train(50)
    good = loop.state()
    assert_same_state(loop.train(60, {60: math.nan}).state(), good)
    quick["loss/70"] = "stop"
    loop.train(70, {70: math.nan})
    assert_same(torch.load(loop.monitor.checkpoint)["model"], good[0])


def test_a_compiled_optimizer_step(quick):
    loop = Loop("none")
    loop.optimizer.step = torch.compile(loop.optimizer.step, backend="eager")
    good = weights(loop.train(25).model)
    assert_same(weights(loop.train(30, {30: math.nan}).model), good)


def test_fsdp_costs_only_the_rollback(quick, capsys, project):
    torch.distributed.init_process_group("gloo", f"file://{project}/store", world_size=1, rank=0)
    try:
        model = torch.distributed.fsdp.fully_shard(network())
        optimizer = torch.optim.Adam(model.parameters())
        monitor, quick["loss/5"] = LossMonitor(model, optimizer), "stop"
        for step in range(1, 6):
            (loss := loss_of(model, *batch(step, {5: math.nan}))).backward()
            optimizer.step()
            assert monitor.step(loss) == (step < 5)
    finally:
        torch.distributed.destroy_process_group()
    assert "FSDP cannot be restored safely" in capsys.readouterr().err and not monitor.checkpoint


def test_two_optimizers_an_average_and_a_weight_outside_the_model(quick):
    model, offset = network().bfloat16(), torch.nn.Parameter(torch.zeros(()))
    model.register_buffer("positions", torch.arange(4).expand(2, -1))
    model.register_buffer("unset", torch.tensor(math.nan), persistent=False)
    average = torch.optim.swa_utils.AveragedModel(network().bfloat16()).requires_grad_(False)
    optimizers = [torch.optim.Adam(model.parameters()), torch.optim.SGD([offset], 0.01, 0.9)]
    monitor = LossMonitor([model, average], optimizers)
    for step in range(1, 61):
        x, y = (each.bfloat16() for each in batch(step, {60: math.nan}))
        (loss := loss_of(model, x, y + offset)).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        for mean, weight in zip(average.parameters(), model.parameters(), strict=True):
            mean.data.lerp_(weight.data, 0.1)
        monitor.step(loss)
        if step == 50:
            good = weights(model), weights(average), offset.item()
    assert_same((weights(model), weights(average), offset.item()), good)


def test_a_frozen_base_is_left_out_until_it_is_trained(quick):
    model = torch.nn.Sequential(torch.nn.Linear(8, 512), torch.nn.Linear(512, 1))
    model[0].requires_grad_(False)
    optimizer = torch.optim.SGD(model.parameters(), 1e-3)
    monitor = LossMonitor(model, optimizer)
    assert monitor._state.capture().size == 513 * 4
    for step in range(1, 61):
        model[0].requires_grad_(step > 30)
        optimizer.zero_grad()
        (loss := loss_of(model, *batch(step, {60: math.nan}))).backward()
        optimizer.step()
        monitor.step(loss)
    assert monitor.rollbacks == 1 and is_sound(weights(model))


def test_a_nan_gradient_under_a_finite_loss_is_not_healthy(quick):
    loop = Loop().train(30)
    assert loop.monitor.is_healthy
    loop.model[0].weight.register_hook(lambda gradient: gradient * math.nan)
    assert not loop.train(31).monitor.is_healthy


def test_a_buffer_that_overflows_under_a_finite_loss_is_rolled_back(quick):
    def with_a_bound(model):
        model.register_buffer("least", torch.tensor(math.inf))
        return model

    loop = Loop(wrap=with_a_bound).train(60)
    assert loop.monitor.is_healthy
    loop.model(batch(0)[0] * 1e20)  # the batch norm's variance, which only an evaluation uses
    assert final_loss(loop.train(200).model) < 1.5 and loop.monitor.rollbacks == 1


def test_it_keeps_nothing_alive_and_the_parts_can_still_be_copied(quick):
    loop = Loop("none").train(30)
    copy.deepcopy(loop.optimizer), pickle.dumps(loop.model)
    gc.collect()
    gc.disable()
    try:
        left = [weakref.ref(each) for each in (loop.optimizer, loop.monitor._monitor._history)]
        del loop
        assert [each() for each in left] == [None, None]
    finally:
        gc.enable()


def test_slips(quick):
    loop = Loop()
    for call, said in [
        (lambda: LossMonitor(loop.optimizer, loop.model), "a torch model as model, not AdamW"),
        (lambda: LossMonitor(loop.model, None), "optimizer, not NoneType"),
        (lambda: LossMonitor(loop.model, loop.optimizer, "5m"), "scheduler, not str"),
        (lambda: LossMonitor(loop.model, loop.optimizer, save=True), "save must be"),
        (lambda: loop.monitor.step(torch.ones(3)), r"not an array of shape \(3,\)"),
    ]:
        with pytest.raises(hitl.UsageError, match=said):
            call()


def test_the_notebook(project):
    notebook = nbformat.read(ROOT / "notebooks" / "training.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace('timeout="20s"', "timeout=0")
    nbclient.execute(notebook, cwd=project)
    printed = "".join(o.get("text", "") for cell in notebook.cells for o in cell.get("outputs", []))
    assert "Unwatched: nan" in printed and "Watched: 0.2" in printed
    assert [d.value for d in hitl.decisions()] == ["roll back"]
