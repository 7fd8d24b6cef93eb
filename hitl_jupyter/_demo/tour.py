"""Runs the simulator and JupyterLab side by side."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

import psutil

from .. import _transports
from .._util.shipped import shipped
from .simulator import Simulator

_HOST = "127.0.0.1"
_STARTUP = 120.0
_MARKS = ("FEISHU_DOMAIN", "HITL_RUN_DIR")  # only this demo's processes have its phone and its log
_LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
}


def serve(
    folder: Path, port: int, phone_port: int, idle_after: float, *, open_browser: bool
) -> int:
    _prepare(folder)
    port, token, log = _free_port(port), secrets.token_hex(16), folder / ".demo" / "jupyter.log"
    _free_port(phone_port)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *(f"--ip={_HOST}", f"--port={port}", "--ServerApp.port_retries=0"),
        f"--ServerApp.root_dir={folder}",
    ]
    with Simulator(port=phone_port) as phone, log.open("w") as output:
        environment = _environment(folder, phone, idle_after) | {"JUPYTER_TOKEN": token}
        # In its own session, so that Ctrl-C reaches only this process, which then ends it.
        lab = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            # Or a closed terminal would leave JupyterLab and the watcher running.
            for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
                signal.signal(getattr(signal, name), signal.default_int_handler)
            _await_port(lab, port, log)
            notebook = f"http://{_HOST}:{port}/lab/tree/tour.ipynb?token={token}"
            print(f"Notebook: {notebook}\nPhone:    {phone.phone_url}\nFolder:   {folder}")
            print("The phone is a simulator: nothing leaves this machine. Ctrl-C ends the demo.")
            sys.stdout.flush()
            # With no display, webbrowser would start a text browser in this terminal.
            if open_browser and (sys.platform != "linux" or _has_display()):
                webbrowser.open(phone.phone_url)
                webbrowser.open(notebook)
            return lab.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            lab.terminate()
            try:
                lab.wait(15)
            except subprocess.TimeoutExpired:
                lab.kill()
            _end_watchers(environment)


def _end_watchers(environment: dict[str, str]) -> None:
    """One would keep a provisional card open for a day, on a phone that is about to go."""

    def is_ours(process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error):
            if "hitl_jupyter._watcher" in process.cmdline():
                inherited = process.environ()
                return all(inherited.get(name) == environment[name] for name in _MARKS)
        return False

    while found := list(filter(is_ours, psutil.process_iter())):  # one that is starting forks once
        for process in found:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        time.sleep(0.02)


def _prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in shipped("notebooks").glob("*.ipynb"):
        if not (folder / notebook.name).exists():  # a second visit keeps the first one's work
            shutil.copyfile(notebook, folder / notebook.name)
    # The user's own "python3" kernel may be an environment without this package.
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": argv, "display_name": "Python 3", "language": "python"}
    files: dict[str, object] = {"jupyter/kernels/python3/kernel.json": kernel}
    for plugin, settings in _LAB_SETTINGS.items():
        files[f"lab/@jupyterlab/{plugin}.jupyterlab-settings"] = settings
    for name, content in files.items():
        path = folder / ".demo" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))


def _environment(folder: Path, phone: Simulator, idle_after: float) -> dict[str, str]:
    """None of the user's own settings or credentials, so no real chat can be reached."""
    ours, home = _transports.table().by_variable, folder / ".demo"
    return {
        **{name: value for name, value in os.environ.items() if name not in ours},
        **phone.env(),
        "FEISHU_ALLOWED_USERS": phone.user,
        "HITL_TRANSPORT": "feishu",
        "HITL_RUN_DIR": str(folder / ".hitl"),
        "HITL_IDLE_AFTER": str(idle_after),
        "EXPERIMENT_GRILL_NORMAL_WAIT": "180",
        "EXPERIMENT_GRILL_CRITICAL_WAIT": "120",
        "XDG_CONFIG_HOME": str(home / "config"),
        "JUPYTER_CONFIG_DIR": str(home / "config" / "jupyter"),
        "JUPYTER_PATH": str(home / "jupyter"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "lab"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "no_proxy": f"{_HOST},{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}",
    }


def _has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _free_port(wanted: int) -> int:
    with socket.create_server((_HOST, wanted)) as probe:
        return int(probe.getsockname()[1])


def _await_port(lab: "subprocess.Popen[bytes]", port: int, log: Path) -> None:
    end = time.monotonic() + _STARTUP
    while lab.poll() is None and time.monotonic() < end:
        with socket.socket() as probe:
            if probe.connect_ex((_HOST, port)) == 0:
                return
        time.sleep(0.1)
    raise OSError(f"JupyterLab did not come up. Its output is in {log}")
