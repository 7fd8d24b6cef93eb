"""What LossMonitor adds to a step. The measuring is done by this file, in torch's environment."""

import json
import subprocess
import sys
import time

STEPS, WIDTH, LAYERS, ROWS = 150, 1024, 10, 64


def monitoring():
    from figures import Row
    from support.frameworks import install

    done = subprocess.run([install(), __file__], check=True, stdout=subprocess.PIPE)
    alone, watched, loop, whole = (total / STEPS for total in json.loads(done.stdout))
    measure = "A step of 10 million parameters under `LossMonitor`"
    yield Row(measure, "ms", watched, alone, "a twin with no monitor", 1.02)
    yield Row("The same, CPU of all threads", "ms", whole, loop, "outside `step()`", 1.02)


def _loop():
    import torch

    torch.manual_seed(0)
    layers = [(torch.nn.Linear(WIDTH, WIDTH), torch.nn.LayerNorm(WIDTH)) for _ in range(LAYERS)]
    model = torch.nn.Sequential(*(part for layer in layers for part in layer))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, STEPS)

    def step():
        x = torch.randn(ROWS, WIDTH)
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(x), x)
        loss.backward()
        optimizer.step()
        scheduler.step()
        return loss

    return step, (model, optimizer, scheduler)


def _measure():
    """The twins take turns at each step, and turns at going first, so that noise is shared."""
    import torch

    from hitl_jupyter.integrations.torch import LossMonitor

    torch.set_num_threads(1)
    (plain, _), (watched, parts) = _loop(), _loop()
    monitor = LossMonitor(*parts, timeout=0)
    plain()
    loss = watched()
    for _ in range(3 * STEPS):  # the snapshots' memory is taken once, early in a run
        monitor.step(loss)
    wall, cpu = {plain: 0.0, watched: 0.0}, {plain: 0.0, watched: 0.0, monitor: 0.0}
    in_other_threads = time.thread_time() - time.process_time()
    for number in range(STEPS):
        for step in (plain, watched)[:: -1 if number % 2 else 1]:
            began, used = time.perf_counter(), time.thread_time()
            loss = step()
            cpu[step] += time.thread_time() - used
            if step is watched:
                used = time.thread_time()
                monitor.step(loss)
                cpu[monitor] += time.thread_time() - used
            wall[step] += time.perf_counter() - began
    in_other_threads += time.process_time() - time.thread_time()
    # They also run during the twin's turns.
    whole = cpu[watched] + cpu[monitor] + in_other_threads * wall[watched] / sum(wall.values())
    assert monitor.rollbacks == 0 and len(monitor._monitor._history._snapshots.kept) >= 3
    return [wall[plain], wall[watched], cpu[watched], whole]


if __name__ == "__main__":
    json.dump(_measure(), sys.stdout)
