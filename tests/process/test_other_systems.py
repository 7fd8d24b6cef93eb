"""How Windows and macOS differ, imitated on this system."""

import _thread
import os
import signal
import socket
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter import _app, _cli
from hitl_jupyter._asking.cluster.host import WorkerSocket
from hitl_jupyter._config import parsers
from hitl_jupyter._log import lease
from hitl_jupyter._runs import launcher, wrapper
from hitl_jupyter._setup.trial import trial
from hitl_jupyter._util import files


def pretend(monkeypatch, system, *modules):
    """Only for these modules, since the standard library must still work here."""
    for module in modules:
        monkeypatch.setattr(module, "sys", type("sys", (), {"platform": system}), raising=False)


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_a_step_of_the_clock_does_not_end_a_live_process(system, monkeypatch):
    pretend(monkeypatch, system, lease)
    booted, created = psutil.boot_time(), psutil.Process().create_time()
    monkeypatch.setattr(psutil.Process, "_get_ident", lambda self: (self.pid, created))
    owner = lease.holder.__wrapped__(os.getpid())
    assert lease.is_running(owner | {"birth": created - booted})  # of an earlier release

    monkeypatch.setattr(psutil, "boot_time", lambda: booted + 3)
    shift = 3 if system == "darwin" else 0  # see psutil's adjust_proc_create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda self: created + 2 * shift)
    assert lease.is_running(owner)
    assert not lease.is_running(owner | {"birth": owner["birth"] - 1})  # its id was reused


def test_a_command_keeps_its_backslashes_on_windows(monkeypatch):
    assert parsers.command(r"my\ tool #1", "x") == ("my tool", "#1")
    pretend(monkeypatch, "win32", parsers)
    given = r'C:\tools\run.exe "C:\My Files\" \\host\share'
    assert parsers.command(given, "x") == (r"C:\tools\run.exe", "C:\\My Files\\", r"\\host\share")


def test_a_redirected_report_is_utf_8_in_any_locale(monkeypatch):
    hitl.ask("学习率 é?", [1], default=1, timeout=0)
    monkeypatch.setattr(signal, "signal", lambda *given: None)
    with Path("night.html").open("w", encoding="cp1252") as page:
        monkeypatch.setattr(sys, "stdout", page)
        assert _cli.main(["report", "--format", "html"]) == 0
    assert "学习率 é?" in Path("night.html").read_text("utf-8")


def test_no_folder_is_left_where_workers_can_have_no_socket(project, monkeypatch):
    (folder := project / ("long" * 30)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(OSError, match="too long"):
        WorkerSocket(print)
    monkeypatch.delattr(socket, "AF_UNIX")
    with pytest.raises(OSError, match="no such sockets"):
        WorkerSocket(print)
    assert not list(folder.iterdir())


def test_a_wrapped_program_ends_where_there_is_no_sigpipe(monkeypatch):
    monkeypatch.setattr(launcher.Launcher, "keep_alive", lambda self: None)
    monkeypatch.setattr(launcher, "_BRIEFLY", 0)
    pretend(monkeypatch, "win32", wrapper)
    monkeypatch.delattr(signal, "SIGPIPE")
    assert wrapper.run(_app.current().watch, ["sh", "-c", "exit 3"], None, None) == 3


def test_a_file_is_replaced_once_its_reader_has_closed_it(monkeypatch):
    pretend(monkeypatch, "win32", files)
    refusals, replace = [PermissionError()] * 2, Path.replace

    def refuse_at_first(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse_at_first)
    files.write_json(Path("state"), 1)
    assert files.read(Path("state")) == 1


def test_an_interrupt_with_no_signal_ends_the_wait_for_a_test_question(phone):
    env, main = _app.current().env, threading.main_thread().ident

    def interrupt():
        until(lambda: sys._current_frames()[main].f_back.f_code.co_name == "result")
        _thread.interrupt_main()

    checks = trial(env, env.settings(), 30, lambda _: threading.Timer(0, interrupt).start(), set())
    with pytest.raises(KeyboardInterrupt):
        list(checks)
    assert "cancelled" in phone.cards()[0].text.lower()
