"""The Hugging Face Trainer, on a tiny GPT-2."""

import math
from pathlib import Path

import pytest
import torch
import transformers
from peers.training.parts import assert_same, is_sound, order, streams, weights
from safetensors.torch import load_file

import hitl_jupyter as hitl
from hitl_jupyter.integrations.transformers import HitlCallback

STEPS = 120
BEST = {"save_strategy": "steps", "save_steps": 20, "eval_strategy": "steps", "eval_steps": 20}
BEST |= {"load_best_model_at_end": True}


def texts(count, seed=0):
    """Each token is the last plus 1 or 2, so the best loss is log 2."""
    own = torch.Generator().manual_seed(seed)
    starts = torch.randint(16, (count, 1), generator=own)
    return (starts + torch.randint(1, 3, (count, 12), generator=own).cumsum(1)) % 16


class Trainer(transformers.Trainer):
    """Its own loss, which the model never sees, is multiplied by the poison."""

    poison = None

    def compute_loss(self, model, inputs, *args, **kwargs):
        loss = super().compute_loss(model, inputs, *args, **kwargs)
        return loss * (self.poison or {}).get(self.state.global_step + 1, 1)


class At(transformers.TrainerCallback):
    def __init__(self, actions):
        self.actions, self.saves = actions, {}

    def on_step_begin(self, args, state, control, model, **_):
        self.actions.get(state.global_step + 1, lambda model: None)(model)

    def on_save(self, args, state, control, **_):
        path = Path(args.output_dir, f"checkpoint-{state.global_step}", "model.safetensors")
        self.saves[state.global_step] = load_file(path)


def train(watched=True, poison=None, at=None, resume=None, **arguments):
    transformers.set_seed(0)
    sizes = {"vocab_size": 16, "n_positions": 12, "n_embd": 16, "n_layer": 1, "n_head": 2}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes))
    usual = {"max_steps": STEPS, "learning_rate": 0.01, "lr_scheduler_type": "cosine"}
    usual |= {"save_strategy": "no", "use_cpu": True, "disable_tqdm": True, "report_to": []}
    trainer = Trainer(
        model,
        transformers.TrainingArguments("out", **usual | arguments),
        train_dataset=[{"input_ids": each, "labels": each} for each in texts(1024)],
        eval_dataset=[{"input_ids": each, "labels": each} for each in texts(16, seed=2)],
        callbacks=[at := At(at or {}), *([HitlCallback(timeout=0)] if watched else [])],
    )
    trainer.poison, trainer.saves = poison, at.saves
    trainer.train(resume_from_checkpoint=resume)
    return trainer


def final_loss(trainer):
    held_out = texts(512, seed=1)
    return trainer.model.eval()(held_out, labels=held_out).loss.item()


def logged(trainer, name):
    return {row["step"]: row[name] for row in trainer.state.log_history if name in row}


def scramble(model):
    """As an update that has blown up would."""
    for weight in model.parameters():
        weight.data.add_(torch.randn(weight.shape, generator=torch.Generator().manual_seed(1)) * 9)


def test_a_clean_run_is_untouched():
    results = []
    for watched in (False, True):
        arguments = {"gradient_accumulation_steps": 2, "save_strategy": "steps", "save_steps": 20}
        trainer = train(watched, max_steps=45, logging_steps=10, eval_strategy="steps", **arguments)
        results.append((weights(trainer.model), streams(), logged(trainer, "loss"), trainer.saves))
    assert_same(*results)
    assert not hitl.decisions() and "training_step" not in vars(trainer)


@pytest.mark.parametrize("trouble", [{"poison": {80: math.nan}}, {"at": {80: scramble}}])
def test_it_recovers_though_the_loss_is_never_logged(trouble):
    trainers = train(False), train(False, **trouble), train(**trouble)
    clean, unwatched, watched = map(final_loss, trainers)
    print(f"clean {clean:.4g}, unwatched {unwatched:.4g}, watched {watched:.4g}")
    assert not unwatched < 2 * clean and watched < 1.1 * clean
    assert [(d.status, d.value) for d in hitl.decisions()] == [("provisional", "roll back")]


def test_the_logged_loss_recovers_with_the_filter_off():
    trainer = train(poison={35: math.nan}, max_steps=60, logging_nan_inf_filter=False)
    assert math.isfinite(logged(trainer, "train_loss")[60])


def spoil_gradient(model):
    def once(gradient):
        hook.remove()
        return gradient * math.nan

    hook = model.lm_head.weight.register_hook(once)


@pytest.mark.parametrize("at", [{60: scramble}, {60: spoil_gradient}])
def test_a_save_that_falls_inside_an_incident_is_good(at):
    saving = BEST | {"save_steps": 30, "eval_steps": 30, "save_total_limit": 1}
    trainer = train(at=at, max_steps=70, **saving)
    assert len(trainer.saves) == 3 and len(hitl.decisions()) == 1
    for saved in trainer.saves.values():
        assert is_sound(saved) and saved["transformer.wte.weight"].std() < 1


def test_a_hard_batch_does_not_cost_the_best_model():
    arguments = {"poison": {40: 3}, "max_steps": 45, **BEST}
    watched, plain = train(**arguments), train(False, **arguments)
    assert_same(watched.saves, plain.saves)
    assert not hitl.decisions()


def test_loading_the_best_model_does_not_delete_what_a_stop_saved():
    trainer = train(at={25: lambda _: order("stop")}, save_total_limit=1, **BEST)
    assert Path("out/checkpoint-25").is_dir() and trainer.args.save_total_limit == 1


def test_the_scale_holds_and_a_stop_leaves_a_checkpoint_that_resumes():
    arguments = {"max_steps": 60, "logging_steps": 1, "save_strategy": "steps", "save_steps": 10}
    plain = logged(train(False, **arguments | {"save_strategy": "no"}), "learning_rate")
    halve = {15: lambda _: order("set", "lr_scale 0.5")}
    whole = train(at=halve, **arguments)
    expected = {step: rate / (1 + (step > 15)) for step, rate in plain.items()}
    assert logged(whole, "learning_rate") == expected

    rates = logged(train(resume="out/checkpoint-10", **arguments), "learning_rate")
    assert all(rates[step] == plain[step] / 2 for step in range(11, 61))

    stopped = train(at=halve | {33: lambda _: order("stop")}, **arguments)
    assert stopped.state.global_step == 33
    hitl._app.close()
    resumed = train(resume="out/checkpoint-33", **arguments)
    assert all(logged(resumed, "learning_rate")[step] == expected[step] for step in range(34, 61))
    assert_same(weights(resumed.model), weights(whole.model))


def test_a_run_that_keeps_diverging_stops_with_its_good_state_saved():
    good = {}
    at = {51: lambda model: good.update(weights(model))}
    trainer = train(poison=dict.fromkeys(range(60, STEPS, 5), math.nan), at=at)
    assert [d.status for d in hitl.decisions()] == ["provisional"] * 3 + ["blocked"]
    assert list(trainer.saves) == [trainer.state.global_step] == [75]
    assert_same(trainer.saves[75], {name: good[name] for name in trainer.saves[75]})
