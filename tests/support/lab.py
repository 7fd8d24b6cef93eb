"""Real JupyterLab and Notebook 7, in Chromium."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import httpx
import nbformat
import psutil
from playwright.sync_api import expect
from support.kernel import write_kernelspec
from support.waiting import until

expect.set_options(timeout=45_000)
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
}


def _kill(processes):
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class Server:
    """Serves a folder. Its kernels get the environment as it is now.

    Server and kernel share a Python, since a widget draws only with its own release's extension.
    """

    def __init__(self, run, folder, scratch, python=sys.executable):
        self.folder = self._root = folder
        self._scratch, self._python, self._inherited = scratch, python, dict(os.environ)
        write_kernelspec(scratch, python)
        for plugin, settings in _SETTINGS.items():
            path = scratch / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        (config := scratch / "config" / "labconfig").mkdir(parents=True, exist_ok=True)
        (config / "page_config.json").write_text('{"buildCheck": false}')  # which runs Node
        environment = {
            "JUPYTER_PATH": str(scratch),
            "JUPYTER_RUNTIME_DIR": str(scratch),
            "JUPYTER_CONFIG_DIR": str(scratch / "config"),
            "JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"),
            "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
        }
        self.process = run.start(
            *(str(python), "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0", "--ServerApp.port_retries=0"),
            f"--ServerApp.root_dir={folder}",
            # These would run npm to look for language servers, and ask PyPI about extensions.
            *("--LanguageServerManager.autodetect=False", "--LabApp.extension_manager=readonly"),
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        info = scratch / f"jpserver-{self.process.pid}.json"
        self._info = json.loads(until(lambda: info.exists() and info.read_text(), timeout=120))
        until(self._is_listening)  # it writes that file first

    def _is_listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self._info["port"])) == 0

    def work_in(self, folder):
        """Starts afresh in a folder below the root. Kernels get the environment as it is now."""
        self.folder = folder
        shutil.rmtree(self._scratch / "workspaces", ignore_errors=True)
        unset = [f"-u{name}" for name in self._inherited.keys() - os.environ.keys()]
        changed = [
            f"{name}={value}" for name, value in os.environ.items() - self._inherited.items()
        ]
        write_kernelspec(self._scratch, self._python, ["env", *unset, *changed])

    def end_kernels(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        token = {"Authorization": f"token {self._info['token']}"}
        options = {"headers": token, "timeout": 60, "trust_env": False}
        with httpx.Client(base_url=f"{self._info['url']}api", **options) as api:

            def ended():
                # The server can refuse this listing while a kernel is starting.
                listing = api.get("kernels")
                for kernel in listing.json() if listing.is_success else ():
                    api.delete(f"kernels/{kernel['id']}")
                return listing.is_success and not listing.json()

            until(ended)
        _kill(family)

    def close(self):
        """A server that is slow to end is killed, with the kernels that it started."""
        server = psutil.Process(self.process.pid)
        family = [server, *server.children(recursive=True)]
        server.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(10)
        _kill(family)

    def url(self, name, app="lab/tree"):
        path = (self.folder / name).relative_to(self._root)
        return f"{self._info['url']}{app}/{path}?token={self._info['token']}"

    def write(self, name, *sources):
        cells = [nbformat.v4.new_code_cell(textwrap.dedent(s).strip("\n")) for s in sources]
        spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec})
        nbformat.write(notebook, self.folder / name)
        return name


class Notebook:
    """A notebook in a page, used as a person would use it."""

    def __init__(self, page, url):
        self.page, self.errors = page, []
        page.set_default_timeout(60_000)
        page.on(
            "pageerror", lambda error: "hitl/" in str(error.stack) and self.errors.append(error)
        )
        page.on("dialog", lambda prompt: prompt.accept())  # "Leave this page?"
        self.inline = page.locator(".jp-Notebook .hitl-dialog")
        self.floating = page.locator(".hitl-tray .hitl-dialog")
        self.receipts = page.locator(".jp-Notebook .hitl-receipt:not(.hitl-pending)")
        self.cells = page.locator(".jp-Notebook .jp-CodeCell")
        page.goto(url)
        self.cells.first.wait_for()

    def await_kernel(self):
        """The indicator reads "idle" before there is a kernel too, and Run then does nothing."""
        # The server can refuse this listing while a kernel is starting.
        kernels = "fetch('/api/kernels').then(response => response.ok ? response.json() : [])"
        until(
            lambda: any(
                kernel["connections"] and kernel["execution_state"] == "idle"
                for kernel in self.page.evaluate(kernels)
            ),
            timeout=120,
        )
        ready = ".jp-Notebook-ExecutionIndicator[data-status=idle]"
        self.page.locator(ready).wait_for(state="attached")
        self.page.locator(".jp-Toolbar-kernelName", has_text="Python 3").wait_for(state="attached")
        return self

    def menu(self, name, item):
        self.page.get_by_role("menuitem", name=name, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def run_all(self):
        self.await_kernel().menu("Run", "Run All Cells")

    def output(self, index):
        return self.cells.nth(index).locator(".jp-OutputArea")

    def dialog(self, text):
        """The dialog that a person would use, inline or floating."""
        return self.page.locator(".hitl-dialog", has_text=text).last

    def stay_until(self, locator):
        """Keep moving the mouse, as someone who is watching does."""

        def arrived():
            for x in (600, 610):
                self.page.mouse.move(x, 14)
            return locator.is_visible()

        until(arrived, timeout=120)

    def run(self, index):
        self.cells.nth(index).locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")

    def restart(self):
        self.menu("Kernel", "Restart Kernel…")
        self.page.get_by_role("button", name=re.compile("Confirm Kernel Restart|^Restart$")).click()

    def reload(self):
        self.page.reload()
        self.cells.first.wait_for()

    @contextlib.contextmanager
    def time_stopped(self):
        """Holds the page's animation clock, so that "0.3 s later" does not depend on the load."""
        clock = self.page.context.new_cdp_session(self.page)
        self.page.wait_for_function(
            "!document.getAnimations().some(a => a.effect.target.closest('.hitl-dialog'))"
        )
        clock.send("Animation.setPlaybackRate", {"playbackRate": 0})
        yield
        clock.send("Animation.setPlaybackRate", {"playbackRate": 1})

    def stray_click(self, target):
        """Within `time_stopped`: a click where the target now is, 0.3 s after it came there."""
        target.scroll_into_view_if_needed()
        self.page.evaluate("""async () => {
            await new Promise(requestAnimationFrame);
            for (const animation of document.getAnimations()) animation.currentTime = 300;
        }""")
        box = target.bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def theme(self, scheme):
        self.page.emulate_media(color_scheme=scheme)
        light = json.dumps(scheme == "light")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-light", light)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def save(self, path, containing):
        def saved():
            self.page.keyboard.press("Control+s")
            return containing in path.read_text()

        until(saved)
        return nbformat.read(path, 4)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def contrast(text):
    """WCAG's ratio between a text's colour and the nearest solid colour behind it."""
    colours = text.evaluate("""element => {
        let behind = element;
        while (!getComputedStyle(behind).backgroundColor.startsWith("rgb("))
            behind = behind.parentElement;
        return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
    }""")

    def luminance(colour):
        parts = [((int(n) / 255 + 0.055) / 1.055) ** 2.4 for n in re.findall(r"\d+", colour)[:3]]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    darker, lighter = sorted(map(luminance, colours))
    return lighter / darker


def screenshot(target, name, **options):
    """Kept when SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        target.screenshot(path=Path(folder) / f"{name}.png", animations="disabled", **options)
