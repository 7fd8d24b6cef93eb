"""A program run in our place: its output, input, signals and status, with real processes."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path
from subprocess import PIPE, STDOUT

import pexpect
import psutil
import pyte
import pytest
from support.waiting import until

from hitl_jupyter._util.foreground import Foreground, Tail

WRAPPER = """
import json, os, sys
from hitl_jupyter._util.foreground import Foreground, Tail, leave_as
tail = Tail()
def on_output(data):
    tail.add(data)
    raise RuntimeError("no test may notice this")
program = Foreground(sys.argv[1:], os.environ, on_output)
status = program.wait()
with open("seen.json", "w") as file:
    json.dump({"status": status, "signals": program.signals, "tail": tail.text()}, file)
sys.exit(leave_as(status))
"""
# The wake-up pipe gets a byte for each delivery, where Python's handlers would merge two.
ECHO_SIGNALS = """
import os, signal
caught, wake = os.pipe()
os.set_blocking(wake, False)
signal.set_wakeup_fd(wake)
for name in "TERM INT HUP QUIT USR1 USR2".split():
    signal.signal(signal.Signals["SIG" + name], lambda *_: None)
print("ready")
while True:
    print(signal.Signals(os.read(caught, 1)[0]).name)
"""
SIGNALS = [signal.Signals["SIG" + name] for name in ("TERM", "INT", "HUP", "QUIT", "USR1", "USR2")]


def wrapped(*command):
    return [sys.executable, "-W", "error", "wrapper.py", *command]


def python(code):
    Path("program.py").write_text(code)
    return wrapped(sys.executable, "program.py")


def shell(code):
    return wrapped("sh", "-c", code)


def seen():
    return json.loads(Path("seen.json").read_text())


def in_session(leader):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == leader and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def end_session(leader):
    for process in in_session(leader):
        with contextlib.suppress(psutil.Error):
            process.kill()


@pytest.fixture(autouse=True)
def cleanup(project, monkeypatch):
    Path("wrapper.py").write_text(WRAPPER)
    for name in ("PYTHONUNBUFFERED", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    with contextlib.ExitStack() as stack:
        for number in SIGNALS:  # the tests may have been started with some of them ignored
            if signal.getsignal(number) == signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        yield stack


@pytest.fixture
def start(cleanup):
    def start(command, **options):
        options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **options}
        process = subprocess.Popen(command, start_new_session=True, **options)
        cleanup.enter_context(process)
        cleanup.callback(end_session, process.pid)
        return process

    return start


@pytest.fixture
def terminal(cleanup):
    def terminal(command):
        child = pexpect.spawn(command[0], command[1:], dimensions=(24, 60), timeout=20)
        child.delaybeforesend = None
        child.ptyproc.delayafterclose = 0.01
        cleanup.callback(child.close)
        cleanup.callback(end_session, child.pid)
        return child

    return terminal


def test_streams_stay_apart_byte_for_byte_and_nothing_is_left_running(start):
    data = bytes(range(256)) * 4000
    process = start(shell(r"cat; printf 'a\nb\r\n' >&2; exit 3"))
    assert process.communicate(data) == (data, b"a\nb\r\n")
    assert (process.returncode, in_session(process.pid)) == (3, [])


def test_order_is_kept_in_one_file_and_other_descriptors_are_passed(start):
    Path("in").write_text("input\n")
    program = shell("cat >&7; for i in $(seq 300); do echo $i; echo e$i >&2; done")
    assert start(["sh", "-c", shlex.join(program) + " <in >log 2>&1 7>other"]).wait() == 0
    assert Path("log").read_text() == "".join(f"{i}\ne{i}\n" for i in range(1, 301))
    assert Path("other").read_text() == "input\n"
    assert seen()["tail"].endswith("\n300\ne300")


def test_python_is_unbuffered_unless_the_user_chose(start):
    process = start(python("print('alive'); input()"))
    assert process.stdout.readline() == b"alive\n"
    chosen = start(shell('echo "[$PYTHONUNBUFFERED]"'), env={**os.environ, "PYTHONUNBUFFERED": ""})
    assert chosen.communicate()[0] == b"[]\n"


def test_a_closed_or_non_blocking_stream_is_no_trouble(start):
    closed = start(["sh", "-c", shlex.join(shell("echo out || echo failed >&2")) + " >&-"])
    assert closed.communicate()[1].endswith(b"failed\n")
    process = start(shell("head -c 2000000 /dev/zero"), preexec_fn=lambda: os.set_blocking(1, 0))
    assert len(process.communicate()[0]) == 2_000_000


def test_a_closed_reader_ends_the_program(start):
    process = start(wrapped("yes"))
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (128 + signal.SIGPIPE, b"")


def test_a_background_child_is_not_waited_for_and_can_still_write(start):
    process = start(shell("exec 3<&0; (read line <&3; echo $line) & seq 5000"), stderr=STDOUT)
    assert process.wait() == 0
    assert process.communicate(b"late\n")[0].endswith(b"\n4999\n5000\nlate\n")
    until(lambda: not in_session(process.pid))


def test_a_background_child_that_never_stops_writing_is_not_waited_for(start):
    assert start(shell("yes & seq 50000"), stdout=subprocess.DEVNULL).wait() == 0


def test_a_reader_that_takes_nothing_does_not_hold_up_signals(start):
    # One signal too many must not end the wrapper before it has written what it saw.
    handler = "import signal\nsignal.signal(signal.SIGTERM, lambda *_: None)"
    Path("wrapper.py").write_text(handler + WRAPPER)
    process = start(shell("head -c 100000 /dev/zero; echo full >&2; exec yes"))
    assert process.stderr.readline() == b"full\n"
    until(lambda: process.terminate() or process.poll() is not None)
    assert seen()["status"] == -signal.SIGTERM


def test_a_program_that_cannot_start_leaves_nothing_changed():
    def state():
        return [signal.getsignal(number) for number in SIGNALS], psutil.Process().num_fds()

    before = state()
    with pytest.raises(FileNotFoundError):
        Foreground(["./missing"], {}, print)
    assert state() == before


def as_timeout_does(pid, number):
    os.kill(pid, number)
    os.killpg(pid, number)


@pytest.mark.parametrize("send", [os.kill, os.killpg, as_timeout_does])
def test_each_signal_arrives_once(start, send):
    process = start(python(ECHO_SIGNALS))
    assert process.stdout.readline() == b"ready\n"
    for number in SIGNALS[:-1]:
        send(process.pid, number)
        assert process.stdout.readline().decode().strip() == number.name
    # The first would follow any second copies. The second is not mistaken for the earlier one.
    for number in (signal.SIGUSR2, signal.SIGTERM):
        process.send_signal(number)
        assert process.stdout.readline().decode().strip() == number.name


def test_a_program_that_left_the_group_still_gets_its_signals(start):
    process = start(python("import os; os.setpgid(0, 0); print('ready'); input()"))
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGTERM)
    assert process.wait() == 128 + signal.SIGTERM
    assert seen() == {"status": -signal.SIGTERM, "signals": [signal.SIGTERM], "tail": "ready"}


def test_an_ignored_signal_stays_ignored(start):
    process = start(["nohup", *shell("echo ready; read line; echo $line")])
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGHUP)
    assert process.communicate(b"alive\n")[0] == b"alive\n"
    assert seen()["signals"] == []


def test_ctrl_c_arrives_once(terminal):
    child = terminal(python(ECHO_SIGNALS))
    child.expect("ready")
    child.sendintr()
    child.expect("SIGINT")
    child.kill(signal.SIGUSR1)
    child.expect("SIGUSR1")
    assert b"SIGINT" not in child.before


def test_we_die_of_the_ctrl_c_that_ended_the_program(terminal):
    child = terminal(python("print('ready'); input()"))
    child.expect("ready")
    child.sendintr()
    child.expect(pexpect.EOF)
    child.wait()
    assert (child.signalstatus, seen()["signals"]) == (signal.SIGINT, [signal.SIGINT])
    assert seen()["tail"].endswith("KeyboardInterrupt")


def test_progress_bars_draw_on_a_terminal(terminal):
    code = """
from tqdm import trange
print("start")
for _ in trange(3, colour="green", mininterval=0):
    for _ in trange(5, leave=False, mininterval=0): pass
print("done")
"""
    output, screen = terminal(python(code)).read(), pyte.Screen(60, 24)
    pyte.ByteStream(screen).feed(output)
    rows = [row.rstrip() for row in screen.display if row.strip()]
    assert (rows[0], rows[1][:6], len(rows[1]), rows[2:]) == ("start", "100%|█", 59, ["done"])
    assert screen.buffer[1][6].fg == "green"
    assert output.startswith(b"start\r\n")
    assert seen()["tail"].splitlines() == rows


def test_prompts_resizes_and_job_control_work_on_a_terminal(terminal):
    code = """
import getpass, os, signal, threading
def tell_sizes():  # not a handler, which would miss a signal that comes just before a read
    while signal.sigwait([signal.SIGWINCH]):
        os.write(1, b"%dx%d" % tuple(os.get_terminal_size()))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
threading.Thread(target=tell_sizes, daemon=True).start()
print("got", input("name? "), len(getpass.getpass("secret? ")))
breakpoint()
"""
    child = terminal(["env", "PS1=shell>", "HISTFILE=", "bash", "--norc", "-i"])
    child.sendline(shlex.join(python(code + "pass")))
    child.expect_exact("name? ")
    child.setwinsize(30, 100)
    child.expect_exact("100x30")
    child.sendcontrol("z")
    child.expect("Stopped.*shell>")
    child.setwinsize(40, 120)
    child.sendline("fg")
    child.expect_exact("120x40")
    child.sendline("Ada")
    child.expect_exact("secret? ")
    child.sendline("hunter2")
    child.expect_exact("got Ada 7")
    assert b"hunter2" not in child.before
    child.expect_exact("(Pdb) ")
    child.sendline("p 6 * 7000")
    child.expect_exact("42000")


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("one\r\n\n  \n\x1b[1;31m二\x1b[0m\x1b(B\n", "one\n二"),
        ("a long state\rshort\r", "short"),
        ("10%\b\b\b20%", "20%"),
        ("a 1\nb 1\r\x1b[2K\x1b[1A\x1b[2Ka 2\nb 2", "a 2\nb 2"),
        ("\x1b]0;title\x07\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\x1b[3", "link"),
        ("x" * 990 + " token=" + "s" * 40 + "\nnext", "x" * 990 + " …\nnext"),
        ("".join(f"{n}\n" for n in range(300)) + "\n" * 300, "\n".join(map(str, range(280, 300)))),
        (("y" * 900 + "\n") * 5, "\n".join(["y" * 900] * 3)),
    ],
    ids=["colour", "redrawn", "backspace", "cursor up", "links", "wide", "many", "long"],
)
def test_the_tail_is_the_same_however_the_stream_is_cut(written, left):
    whole, bytewise = Tail(), Tail()
    whole.add(written.encode())
    for byte in written.encode():
        bytewise.add(bytes([byte]))
        bytewise.text()
    assert whole.text() == bytewise.text() == left


def test_the_tail_stays_small_and_a_bar_pushes_nothing_out():
    tail = Tail()
    tail.add(b"first\n")
    tracemalloc.start()
    for chunk in [b"\r" + b"#" * 900] * 3000 + [b"z" * 9000] * 300:
        tail.add(chunk)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    tail.add(b"\rlast")
    assert (tail.text(), peak < 1_000_000) == ("first\nlast", True)
