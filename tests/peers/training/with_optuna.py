"""Optuna."""

import math
import time

import optuna
import pytest
import torch
from peers.training.parts import batch, final_loss, loss_of, network
from support.waiting import in_background, until

import hitl_jupyter as hitl
from hitl_jupyter.integrations.optuna import HitlCallback


def test_trials_with_a_nan_or_a_blow_up_are_pruned_and_the_study_finishes(runs):
    callback, study = HitlCallback(total=3), optuna.create_study()
    troubles = [{30: math.nan}, dict.fromkeys(range(30, 99), 1e3), {}]

    def objective(trial):
        optimizer = torch.optim.Adam((model := network()).parameters(), 0.02)
        for step in range(1, 99):
            optimizer.zero_grad()
            (loss := loss_of(model, *batch(step, troubles[trial.number]))).backward()
            optimizer.step()
            callback.check(trial, loss)
        return final_loss(model)

    study.optimize(objective, 3, callbacks=[callback])
    assert [trial.state.name for trial in study.trials] == ["PRUNED", "PRUNED", "COMPLETE"]
    reasons = [trial.user_attrs["hitl_diverged"] for trial in study.trials[:2]]
    assert "NaN" in reasons[0] and "jumped" in reasons[1] and study.best_value < 2
    until(lambda: runs.all()[0]["metrics"].get("best") == study.best_value)
    assert (runs.all()[0]["step"], runs.all()[0]["total"]) == (3, 3) and not hitl.decisions()


def test_a_clean_study_is_untouched():
    def values(callbacks):
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
        study.optimize(lambda trial: trial.suggest_float("x", -1, 1) ** 2, 20, callbacks=callbacks)
        return [trial.value for trial in study.trials]

    assert values([HitlCallback()]) == values([])


@pytest.mark.parametrize(("answer", "trials"), [("continue", 20), ("stop", 5)])
def test_a_row_of_failures_is_one_question(answer, trials):
    study = optuna.create_study()
    with hitl.testing.answers({"trials/4": answer}, strict=True):
        study.optimize(lambda trial: math.nan, 20, callbacks=[HitlCallback()])
    assert len(study.trials) == trials


def test_pause_and_stop_with_several_jobs_and_objectives(run, runs):
    study = optuna.create_study(directions=["minimize", "maximize"])

    def objective(trial):
        time.sleep(0.02)  # its work
        return trial.suggest_float("x", 0, 1), 1.0

    done = in_background(study.optimize, objective, 10**5, n_jobs=3, callbacks=[HitlCallback()])
    until(lambda: runs.all()[0]["step"])
    assert run.hitl("pause").returncode == 0
    until(lambda: runs.all()[0]["state"] == "paused")
    [row] = run.json("runs")
    assert len(study.trials) <= row["step"] + 3 and "value_1" in row["metrics"]
    assert run.hitl("resume").returncode == 0
    until(lambda: len(study.trials) > row["step"] + 3)
    assert run.hitl("stop").returncode == 0
    done.result(30)
    assert {trial.state.name for trial in study.trials} == {"COMPLETE"}
