"""Scores SpikeDetector on a folder of labelled loss curves.

usage: python tests/bench/spikes.py FOLDER

Each curve is a CSV of `step,loss`. The folder's index.csv gives its `file`, its `label` (healthy or
diverged) and, if it diverged, its `onset_step`.
"""

import argparse
import csv
import statistics
import time
from pathlib import Path

from hitl_jupyter.integrations import SpikeDetector

IN_TIME = 20  # points after the onset


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def first_alarm(losses: list[float]) -> int | None:
    detector = SpikeDetector()
    return next((at for at, loss in enumerate(losses) if detector.update(loss)), None)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score SpikeDetector on labelled loss curves.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not (folder / "index.csv").is_file():
        parser.error(f"{folder} has no index.csv")

    delays = []
    diverged = healthy = alarmed = updates = 0
    seconds = 0.0
    for entry in rows(folder / "index.csv"):
        points = rows(folder / entry["file"])
        losses = [float(point["loss"] or "nan") for point in points]
        started = time.process_time()
        alarm = first_alarm(losses)
        seconds += time.process_time() - started
        updates += len(losses) if alarm is None else alarm + 1
        if entry["label"] == "healthy":
            healthy += 1
            if alarm is not None:
                alarmed += 1
                print(f"{entry['file']}: false alarm at point {alarm}")
            continue
        diverged += 1
        onset = sum(float(point["step"]) < float(entry["onset_step"]) for point in points)
        if alarm is not None and 0 <= alarm - onset <= IN_TIME:
            delays.append(alarm - onset)
        else:
            print(f"{entry['file']}: onset at point {onset}, first alarm at {alarm}")

    print(f"Caught within {IN_TIME} points, with no earlier alarm: {len(delays)} of {diverged}")
    if delays:
        print(f"Delay in points: median {statistics.median(delays):g}, longest {max(delays)}")
    print(f"Healthy with any alarm: {alarmed} of {healthy}")
    if updates:
        print(f"Processor time for an update: {seconds / updates * 1e6:.1f} µs")


if __name__ == "__main__":
    main()
