"""A small regression whose batches can be poisoned, and ways to steer and compare runs of it."""

import math
import random

import numpy as np
import torch
from support.waiting import until

from hitl_jupyter import _app
from hitl_jupyter._runs import control, registry

NAN = {130: math.nan}
# The loss stays finite, and Adam's second moments are ruined for thousands of steps.
BLOW_UP = dict.fromkeys(range(60, 66), 1e12)
STEPS, ROWS = 400, 32


def network():
    for seed in (torch.manual_seed, np.random.seed, random.seed):
        seed(0)
    layers = torch.nn.Linear(8, 32), torch.nn.BatchNorm1d(32), torch.nn.Tanh()
    return torch.nn.Sequential(*layers, torch.nn.Dropout(0.02), torch.nn.Linear(32, 1))


def batch(step, poison=None, rows=ROWS):
    own = torch.Generator().manual_seed(step)
    x = torch.randn(rows, 8, generator=own)
    y = x.sum(1, keepdim=True) + torch.randn(rows, 1, generator=own)
    factor = (poison or {}).get(step, 1)
    return (x * factor, y) if math.isnan(factor) else (x, y.abs() * factor if factor > 1 else y)


def loss_of(model, x, y):
    return torch.nn.functional.mse_loss(model(x), y)


def final_loss(model):
    with torch.no_grad():
        return loss_of(model.eval(), *batch(0, rows=8192)).item()


def assert_recovered(clean, unwatched, watched):
    clean, unwatched, watched = map(final_loss, (clean, unwatched, watched))
    print(f"clean {clean:.4g}, unwatched {unwatched:.4g}, watched {watched:.4g}")
    assert not unwatched < 2 * clean and watched < 1.1 * clean


def weights(model):
    return {name: value.clone() for name, value in model.state_dict().items()}


def streams():
    return torch.rand(1).item(), np.random.random(), random.random()


def assert_same(one, other):
    torch.testing.assert_close(one, other, rtol=0, atol=0)


def is_sound(state):
    return all(value.isfinite().all() and value.abs().max() < 1e4 for value in state.values())


def order(kind, setting=""):
    """Send what `hitl set` or `hitl stop` would, and wait until it is to land at the next step."""

    def as_recorded():
        [run] = registry.runs()
        return run if run.knobs and run.reporter.process.checks_stop else None

    run = until(as_recorded)
    control.give(run, control.order_for(run, kind, setting, "tester", "cli"))
    until(lambda: _app.current().watch.steering._waiting)
