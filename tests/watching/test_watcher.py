"""The watcher itself: an ended run's cards, its own death, and the loss of a host."""

import http.server
import os
import threading
import time
from pathlib import Path

import psutil
import pytest
from support import deadlines
from support.files import found
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter._log import lease
from hitl_jupyter._runs import control, folders, registry
from hitl_jupyter._util import files
from hitl_jupyter.testing._questions import delivered

ASK = "print(hitl.ask({!r}, ['adam', 'sgd', 'lion'], default='adam', timeout={}), flush=True)\n"


def test_a_killed_runs_open_card_closes_and_its_provisional_one_takes_a_review(phone, runs, run):
    code = deadlines.ON_CUE + ASK.format("First?", 600) + ASK.format("Second?", 600)
    process = runs.start("night", code)
    delivered("First?")
    deadlines.cue("First?")
    second = phone.wait_card("Second?")
    assert "Second?" in run.hitl("pending", "--all", cwd="/").stdout
    process.kill()
    assert "night died" in phone.wait_card("SIGKILL").text
    phone.wait_for(lambda: not second.buttons)
    assert "ended" in second.text

    first = phone.wait_card("First?")
    assert phone.press(first, "sgd").toast_type == "success"
    phone.wait_for(lambda: first.text.startswith("Overturned"))
    assert [(d.status, d.review and d.review["value"]) for d in hitl.decisions()] == [
        ("provisional", "sgd"),
        ("abandoned", None),
    ]
    assert "SIGKILL" in run.hitl("review").stdout


def test_a_finished_runs_provisional_card_outlasts_it_and_the_watcher_then_leaves(phone, runs, run):
    process = runs.start("night", deadlines.ON_CUE + ASK.format("Which?", 600))
    delivered("Which?")
    deadlines.cue("Which?")
    process.wait()
    card = phone.wait_card("Provisional")
    until(lambda: [row for row in run.json("watcher") if row["cards"]])
    phone.wait_for(lambda: card.buttons)
    phone.say("lion", quote=card)
    phone.wait_for(lambda: card.text.startswith("Overturned"))
    until(lambda: not runs.watchers())
    assert len(phone.cards()) == 1 and runs.all() == []


def test_watch_off_starts_none_for_a_card(phone, runs):
    runs.start("night", ASK.format("Which?", 600), env={"HITL_WATCH": "off"})
    phone.wait_card("Which?")
    assert not runs.watchers() and not runs.all()


def test_three_processes_on_one_app_each_get_their_own_taps_through_the_watcher(
    phone, runs, monkeypatch
):
    runs.start("idle", "hitl.watch()\nsys.stdin.read()")
    phone.wait_for(lambda: phone.connections)
    hub = phone._service.hub
    monkeypatch.setattr(hub, "of", lambda app, watchers=hub.connections[:1]: watchers)
    options = "adam", "sgd", "lion"
    started = {each: runs.start(each, 2 * ASK.format(f"For {each}?", 600)) for each in options}
    phone.wait_for(lambda: phone.connections == 4 and len(phone.cards()) == 3)
    for option, process in started.items():
        assert phone.press(phone.wait_card(f"For {option}?"), option).toast_type == "success"
        assert process.stdout.readline() == f"{option}\n"
    phone.wait_for(lambda: len(phone.cards()) == 6)
    for option, process in started.items():
        phone.say(option, quote=phone.wait_card(f"For {option}?"))
        assert process.stdout.readline() == f"{option}\n"


def test_a_run_starts_another_watcher_and_a_death_waits_out_an_outage(phone, runs, run):
    process = runs.start("night", "hitl.progress(1)\nsys.stdin.read()")
    [first] = until(lambda: run.json("watcher"))
    assert first["runs"] == ["night"]
    assert f"Stopped the watcher {first['pid']}" in run.hitl("watcher", "stop").stdout
    [second] = until(lambda: run.json("watcher"))
    phone.fail("*", 503, times=None)
    process.kill()
    until(lambda: found("..", "**/sending/*"))
    psutil.Process(second["pid"]).kill()
    phone.heal()
    runs.start("next", "hitl.watch()").wait()
    runs.settle()
    assert ["night died" in card.text for card in phone.cards()] == [True]


def test_a_run_is_listed_once_even_before_the_watcher_has_read_of_it(runs, run):
    code = "hitl.watch()\nprint(flush=True)\nsys.stdin.read()"
    runs.start("first", code).stdout.readline()
    watcher = runs.watcher()
    [folder] = folders.all_watchers()
    [name] = until(lambda: files.names(folder.members))
    watcher.suspend()
    files.append(folder.news / name, b"", sync=False)
    runs.start("second", code)
    until(lambda: len(files.names(folder.news)) == 2)
    assert [sorted(row["runs"]) for row in run.json("watcher")] == [["first", "second"]]


def test_a_process_that_was_given_a_runs_id_is_never_signalled(runs, run):
    runs.start("old", "hitl.watch()\nsys.stdin.read()")
    runs.one("old")
    innocent, [watched] = run.start("sleep", "600"), registry.runs()
    watched.lead.process.owner["pid"] = innocent.pid
    assert not control.request(watched, "kill") and not control.request(watched, "interrupt")
    assert innocent.poll() is None


def test_a_state_folder_that_cannot_be_written_costs_only_the_watch(phone, runs, run):
    Path("file").touch()
    code = "lr = hitl.knob('lr', 0.1)\nfor step in range(9): hitl.progress(step)\nprint(lr.value)"
    result = run.finish(runs.start("night", code, env={"XDG_STATE_HOME": "file"}))
    assert (result.returncode, result.stdout) == (0, "0.1\n")
    assert result.stderr.count("This run is not watched") == 1


@pytest.fixture
def healthchecks():
    pings = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            pings.append(self.path)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/abc?create=1", pings
        server.shutdown()


def test_the_heartbeat_gets_a_start_a_beat_and_the_failure(runs, run, healthchecks, monkeypatch):
    url, pings = healthchecks
    monkeypatch.setenv("HITL_HEARTBEAT_URL", url)
    process = runs.start("night", "hitl.watch()\nsys.stdin.read()")
    until(lambda: len(pings) == 2)
    process.kill()
    until(lambda: len(pings) == 3)
    assert pings == ["/abc/start?create=1", "/abc?create=1", "/abc/fail?create=1"]
    assert "/abc" not in run.hitl("doctor", "--no-send").stdout


def test_a_relay_tells_of_a_host_gone_silent_and_of_its_return(phone, runs, run):
    process = runs.start(
        "night", "hitl.progress(3)\nsys.stdin.read()", env={"HITL_TRANSPORT": "relay"}
    )
    [path] = until(lambda: list(Path(".hitl").glob(".writers/relay/leases/[a-z]*")))
    watcher = runs.watcher()
    for each in (watcher, psutil.Process(process.pid)):
        each.suspend()
    held = files.read(path)
    for owner in (held["watcher"], held["process"]["owner"]):
        owner["machine"] = "node7"
    files.write_json(path, held)
    os.utime(path, (time.time() - lease.EXPIRY,) * 2)

    run.start_hitl("relay")
    card = phone.wait_card("night died: its host has gone silent")
    assert "gone silent" in until(lambda: run.hitl("review").stdout)
    path.touch()
    phone.wait_for(lambda: "its host is back" in card.text)
    process.kill()
    watcher.resume()
    assert "SIGKILL" in phone.wait_card("night died").text
    assert len(phone.cards()) == 2


def test_a_watcher_whose_folder_was_removed_leaves_its_successors_alone(phone, runs, tmp_path):
    runs.start("night", "hitl.progress(1)\nsys.stdin.read()")
    first, log = runs.watcher(), "xdg_state_home/**/log/watcher"
    until(lambda: found(tmp_path, log))
    first.suspend()
    (tmp_path / "xdg_state_home").rename(tmp_path / "removed")
    until(lambda: found(tmp_path, log))
    second = runs.watcher()
    first.resume()
    until(lambda: runs.watchers() == [second])
    assert found(tmp_path, log)


def test_a_run_is_still_watched_after_the_state_folder_is_removed(phone, runs, tmp_path):
    process = runs.start("night", "hitl.progress(1)\nprint(flush=True)\nsys.stdin.read()")
    process.stdout.readline()
    first = runs.watcher()
    (tmp_path / "xdg_state_home").rename(tmp_path / "removed")
    until(lambda: found(tmp_path, "xdg_state_home/**/members/*") and runs.watcher() != first)
    process.kill()
    phone.wait_card("night died")
