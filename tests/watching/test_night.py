"""Quiet hours, and the card that sums them up."""

import time

import pytest
from support.files import found
from support.telegram import Telegram
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter import _app
from hitl_jupyter._util import files


@pytest.fixture(autouse=True)
def quiet_now(monkeypatch):
    hour = time.localtime().tm_hour
    monkeypatch.setenv("HITL_QUIET_HOURS", f"{(hour - 2) % 24}:00-{(hour + 2) % 24}:00")


def test_only_a_critical_question_a_blocked_run_and_a_death_make_a_sound(runs, monkeypatch):
    code = """
        hitl.notify("Epoch 3")
        hitl.submit("Routine?", [1, 2], default=1)
        hitl.submit("Critical?", [1, 2], default=1, severity="critical")
        hitl.ask("Blocking?", [1, 2])
    """
    with Telegram() as bot:
        process = runs.start("night", code, env=bot.env())
        until(lambda: len(bot.sent()) == 4)
        process.kill()
        until(lambda: bot.sent("night died"))
        sent = [given for method, given in bot.calls if method == "sendMessage"]
    words = "Epoch 3", "Routine?", "Critical?", "Blocking?", "night died"
    loud = [w for w in words for m in sent if w in m["text"] and not m.get("disable_notification")]
    assert (len(sent), loud) == (5, ["Critical?", "Blocking?", "night died"])


def test_one_card_sums_up_the_night_with_a_button_for_each_review(phone, runs, run, tmp_path):
    code = """
        hitl.watch()
        wipe = hitl.Option("wipe", reversible=False)
        hitl.ask("Optimizer?", ["adam", "sgd", wipe], default="adam", timeout=0)
        hitl.ask("Dataset?", ["clinic-7", "other"], default="clinic-7", timeout=0, private=True)
        input()
        1 / 0
    """
    process = runs.start("night", code)
    [path] = until(lambda: found(tmp_path, "**/night.json"))
    process.communicate("\n")
    runs.settle()
    run.hitl("watcher", "stop")
    files.write_json(path, files.read(path) | {"ends": time.time()})  # morning comes
    runs.start("morning", "hitl.watch()").wait()

    card = phone.wait_card("Your night")
    assert "night: Failed, it raised ZeroDivisionError" in card.text and "clinic" not in card.text
    assert card.buttons == ["Keep 1", "Change 1…", "Keep 2", "Change 2…"]
    assert phone.press(card, "Keep 2", phone.stranger).toast_type == "error"
    assert phone.press(card, "Keep 2").toast_type == "success"
    phone.wait_for(lambda: len(card.buttons) == 2)
    phone.press(card, "Change 1…")
    options = phone.wait_card("For any other answer")
    assert options.buttons == ["Keep it", "sgd"]
    phone.press(options, "sgd")
    phone.wait_for(lambda: not card.buttons and not options.buttons)
    _app.close()
    reviews = [(d.review["verdict"], d.review["value"]) for d in hitl.decisions()]
    assert reviews == [("overturned", "sgd"), ("confirmed", "clinic-7")]
    assert sum("Your night" in each.text for each in phone.cards()) == 1
