"""A series of labels: each step in a real JupyterLab, and the start of a long one."""

import shutil
import subprocess
import sys
from pathlib import Path

from figures import Row, in_turn
from in_kernels import PEERS
from PIL import Image
from playwright.sync_api import sync_playwright
from support.chromium import launch
from support.lab import Notebook, Server
from support.processes import Processes

STEPS = 200
ITEMS = f"""
from pathlib import Path
from PIL import Image
paths = [Path(f"items/{{n}}.png") for n in range({STEPS + 1})]
"""
OURS = """
import hitl_jupyter as hitl
hitl.label("What is it?", paths, ["cat", "dog"], show=Image.open)
"""
PIGEON = f"""
import sys
sys.path.append({str(PEERS)!r})
import pigeon
_ = pigeon.annotate(paths, ["cat", "dog"], display_fn=lambda path: display(Image.open(path)))
"""
# From the page's own event to the next picture being in the page and decoded.
STOPWATCH = """() => {
  const picture = () => document.querySelector(".jp-OutputArea img");
  const time = () => {
    const [start, before] = [performance.now(), picture().src];
    window.taken = new Promise((resolve) => new MutationObserver((_, observer) => {
      if (!picture() || picture().src === before) return;
      observer.disconnect();
      picture().decode().then(() => resolve((performance.now() - start) / 1000));
    }).observe(document.body, { childList: true, subtree: true, attributes: true }));
  };
  for (const name of ["keydown", "click"]) window.addEventListener(name, time, true);
}"""
LONG = """
import sys, threading, time
import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._core.model import Reply
count, to_label, shown = int(sys.argv[1]), int(sys.argv[2]), []
def person():
    for number in range(to_label + 1):
        while not ((desk := _app.current().run.started_desk) and desk.open_tickets):
            time.sleep(0.0005)
        action = "answer" if number < to_label else "stop"
        desk.hear(Reply(desk.open_tickets[0].id, "cli", action, picks=(0,))).result()
if to_label:
    threading.Thread(target=person).start()
items, label = [f"sample {n}" for n in range(count)], hitl.label
start = time.perf_counter()
try:
    show, wait = lambda item: shown.append(item) or item, "never" if to_label else 0
    label("What is it?", items, ["cat", "dog"], show=show, key="k", timeout=wait)
except hitl.Cancelled:
    pass
assert len(shown) == to_label + 1
print(time.perf_counter() - start)
"""


def labelling():
    if not (PEERS / "pigeon").exists():
        uv = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--no-deps"]
        place = ["--python", sys.executable, "--target", PEERS, "--compile-bytecode"]
        subprocess.run([*uv, *place, "pigeon-jupyter==0.1.0"], check=True)
    (folder := Path("labelling").absolute()).mkdir()
    (folder / "items").mkdir()
    for number in range(STEPS + 1):
        Image.effect_mandelbrot((224, 224), (-2, -1.5, 1 - number / 200, 1.5), 50).save(
            folder / "items" / f"{number}.png"
        )
    with Processes() as processes, sync_playwright() as driver, launch(driver) as browser:
        server = Server(processes, folder, Path("scratch").absolute())

        def opened(name, code, act):
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            book = Notebook(page, server.url(server.write(name, ITEMS + code), "notebooks"))
            book.run_all()
            page.locator(".jp-OutputArea img").click()
            page.evaluate(STOPWATCH)

            def step():
                page.wait_for_timeout(100)  # for the last step's work to end
                act(page)
                return page.evaluate("window.taken")

            return step

        try:
            ours = opened("ours.ipynb", OURS, lambda page: page.keyboard.press("1"))
            cat = {"role": "button", "name": "cat", "exact": True}
            theirs = opened("theirs.ipynb", PIGEON, lambda page: page.get_by_role(**cat).click())
            times = in_turn(STEPS, ours, theirs)
        finally:
            server.close()
    yield Row(
        "A key press to the next item, the durable write included",
        "ms",
        *times,
        "pigeon-jupyter",
        1.5,
    )


def long_series():
    def call(folder, count, to_label=0):
        command = [sys.executable, "-c", LONG, str(count), str(to_label)]
        return float(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)

    def measure(count, labelled):
        (first := Path(f"series-{count}-{labelled}")).mkdir()
        if labelled:
            call(first, count, labelled)

        def sample():
            shutil.rmtree("series", ignore_errors=True)
            return call(
                shutil.copytree(
                    first, "series", ignore=shutil.ignore_patterns("claims", "context")
                ),
                count,
            )

        return sample

    for name, share in (("Starting", 0), ("Resuming, half labelled,", 0.5)):
        times = in_turn(5, *(measure(count, int(count * share)) for count in (10_000, 1000)))
        yield Row(f"{name} a series of 10,000 items", "ms", *times, "of 1,000", 11)
