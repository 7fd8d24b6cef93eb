"""Lightning."""

import math
from pathlib import Path

import lightning
import pytest
import pytorch_lightning
import torch
from lightning.pytorch.callbacks import EMAWeightAveraging, LambdaCallback, ModelCheckpoint
from peers.training.parts import (
    BLOW_UP,
    NAN,
    STEPS,
    assert_recovered,
    assert_same,
    batch,
    final_loss,
    loss_of,
    network,
    order,
    streams,
    weights,
)

import hitl_jupyter as hitl
from hitl_jupyter.integrations.lightning import HitlCallback

QUIET = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}


class Steps:
    def __init__(self, poison):
        super().__init__()
        self.net, self.poison, self.rates = network(), poison, {}

    def training_step(self, *_):
        self.rates[self.global_step + 1] = self.trainer.optimizers[0].param_groups[0]["lr"]
        return loss_of(self.net, *batch(self.trainer.fit_loop.total_batch_idx + 1, self.poison))

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters(), 0.01)
        scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]


class Module(Steps, lightning.LightningModule):
    pass


class Validating(Module):
    def validation_step(self, *_):
        self.log("val", loss_of(self.net, *batch(0)))

    def val_dataloader(self):
        return torch.utils.data.DataLoader(range(2))

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters(), 0.01)
        plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
        return [optimizer], [{"scheduler": plateau, "monitor": "val"}]


class Manual(Module):
    automatic_optimization = False

    def training_step(self, *given):
        self.manual_backward(super().training_step(*given))
        for optimizer in self.optimizers():
            optimizer.step()
            optimizer.zero_grad()

    def configure_optimizers(self):
        return [torch.optim.Adam(part.parameters(), 0.01) for part in (self.net[0], self.net[1:])]


def fit(watched=True, poison=None, at=None, more=(), kind=Module, resume=None, **arguments):
    def act(trainer, module, *_):
        (at or {}).get(trainer.global_step + 1, lambda module: None)(module)

    callbacks = [LambdaCallback(on_train_batch_start=act), *more]
    callbacks += [HitlCallback(timeout=0)] if watched else []
    usual = {"max_steps": STEPS, "accelerator": "cpu", "enable_checkpointing": bool(more), **QUIET}
    module = kind(poison)
    trainer = lightning.Trainer(callbacks=callbacks, **usual | arguments)
    trainer.fit(module, torch.utils.data.DataLoader(range(40)), ckpt_path=resume)
    return module


def loss_in(path):
    module = Module(None)
    module.load_state_dict(torch.load(path)["state_dict"])
    return final_loss(module.net)


def test_a_clean_run_is_untouched():
    results, names = [], []
    for watched in (False, True):
        saver = ModelCheckpoint(f"out-{watched}", save_top_k=-1, save_last=True)
        module = fit(watched, more=[saver], accumulate_grad_batches=3, max_steps=60)
        results.append((weights(module), streams()))
        names.append(sorted(path.name for path in Path(saver.dirpath).iterdir()))
    assert_same(*results)
    assert names[0] == names[1] and not hitl.decisions()


@pytest.mark.parametrize("poison", [NAN, BLOW_UP], ids=["nan", "finite"])
def test_it_recovers(poison):
    assert_recovered(fit(False).net, fit(False, poison).net, fit(True, poison).net)
    assert [(d.status, d.value) for d in hitl.decisions()] == [("provisional", "roll back")]


@pytest.mark.parametrize(
    "how",
    [
        {"kind": Manual},
        {"kind": Validating, "accumulate_grad_batches": 2},
        {"precision": "bf16-mixed"},
        {"more": [EMAWeightAveraging(decay=0.9)]},
    ],
    ids=["manual", "accumulating", "mixed", "averaged"],
)
def test_other_ways_to_step(how):
    assert final_loss(fit(poison={60: math.nan}, max_steps=150, **how).net) < 2
    assert len(hitl.decisions()) == 1


def test_under_its_other_name():
    class Other(Steps, pytorch_lightning.LightningModule):
        pass

    trainer = pytorch_lightning.Trainer(callbacks=[HitlCallback(0)], max_epochs=1, **QUIET)
    trainer.fit(module := Other(NAN), torch.utils.data.DataLoader(range(150)))
    assert final_loss(module.net) < 2


def scramble(module):
    module.net[-1].weight.data.add_(3)


@pytest.mark.parametrize("when", [{"every_n_train_steps": 40}, {}], ids=["steps", "epochs"])
def test_a_checkpoint_that_falls_inside_an_incident_is_good(when):
    saver = ModelCheckpoint("out", save_top_k=-1, save_last=True, **when)
    fit(at={80: scramble}, more=[saver], max_steps=100)
    losses = {path.name: loss_in(path) for path in Path("out").iterdir()}
    assert len(losses) >= 3 and all(loss < 3 for loss in losses.values()), losses
    assert len(hitl.decisions()) == 1


def test_the_scale_holds_and_a_stop_leaves_a_checkpoint_that_resumes():
    plain = fit(False, max_steps=90).rates
    at = {15: lambda _: order("set", "lr_scale 0.5"), 50: lambda _: order("stop")}
    stopped = fit(at=at, more=[ModelCheckpoint("out", save_last=True)], min_epochs=5)
    assert stopped.rates == {step: plain[step] / (1 + (step > 15)) for step in range(1, 51)}
    for path in ("out/hitl-step-50.ckpt", "out/last.ckpt"):
        hitl._app.close()
        resumed = fit(resume=path, max_steps=90)
        assert resumed.rates == {step: plain[step] / 2 for step in range(51, 91)}


def test_a_run_that_keeps_diverging_stops_with_its_good_state_saved():
    good = {}
    at = {51: lambda module: good.update(weights(module))}
    fit(poison=dict.fromkeys(range(60, STEPS, 5), math.nan), at=at)
    assert [d.status for d in hitl.decisions()] == ["provisional"] * 3 + ["blocked"]
    assert_same(dict(torch.load("hitl-step-75.ckpt")["state_dict"]), good)
