"""A series of labels."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support.waiting import in_background, until

import hitl_jupyter as hitl
from hitl_jupyter import _app

PETS = ["cat", "dog"]


def start(items, options=PETS, **arguments):
    return in_background(hitl.label, "What is it?", items, options, **arguments)


def shown(question):
    return " ".join(block.text or str(block.rows) for block in question.context)


def test_back_skip_and_going_on_after_a_restart_and_a_shuffle(me):
    calls = []
    first = start(list("abcde"), key="pets", show=lambda item: calls.append(item) or item)
    assert me.says("/back").kind == "invalid"
    me.answers("cat", "cat", "/back", "dog", "/skip", "cat", "/back", "/stop")
    with pytest.raises(hitl.Cancelled):
        first.result(30)
    assert "".join(calls) == "abcbcded"
    _app.close()
    second = start(list("edcba"), PETS[::-1], key="pets")
    for item, label in ("e", "cat"), ("d", "dog"), ("c", "dog"):  # d was undone, and c skipped
        assert shown(me.sees()) == item
        me.answers(label)
    assert second.result(30) == ["cat", "dog", "dog", "dog", "cat"]
    assert hitl.label("What is it?", ["a"], PETS, key="pets") == ["cat"]
    # Other words, options or keys make another question.
    assert hitl.label("Is it ill?", ["a"], PETS, key="pets", timeout=0) == [None]
    assert hitl.label("What is it?", ["a"], [*PETS, "owl"], key="pets", timeout=0) == [None]
    assert hitl.label("What is it?", ["a"], PETS, key="other", timeout=0) == [None]


def test_what_is_left_takes_its_default_as_one_entry_that_replays(
    me, command, monkeypatch, project
):
    labelling = start(["a"], key="pets")
    me.answers("dog")
    labelling.result(30)
    _app.close()
    defaults = np.array(["cat", "cat", None, "dog"])
    got = hitl.label("What is it?", list("abcd"), PETS, default=defaults, key="pets", timeout=0)
    assert got == ["dog", "cat", None, "dog"]
    review = command("review")
    assert "1 decision awaits" in review
    assert review.count("What is it?") == 1 and "--overturn" not in review
    assert "1 of 4 labelled, 3 left to their defaults" in review
    with pytest.raises(hitl.UsageError, match="no single answer"):
        command("review", hitl.decisions()[-1].id, "--overturn", "cat")
    command("log", "--export", "night.json")
    _app.close()
    again = start(list("abcd"), key="pets")
    assert shown(me.sees()) == "b"  # a default is no person's label
    me.answers("/stop")
    assert isinstance(again.exception(30), hitl.Cancelled)
    _app.close()
    monkeypatch.setenv("HITL_REPLAY", str(project / "night.json"))
    assert hitl.label("What is it?", list("dcba"), PETS, key="pets") == got[::-1]
    with pytest.raises(hitl.UsageError, match="items"):
        hitl.label("What is it?", list("dcbx"), PETS, key="pets")


def test_items_are_known_by_content_or_id_and_a_review_corrects_a_label(me, command):
    frame = pd.DataFrame({"text": ["good " * 100, "bad"], "stars": [5, 1]})
    labelling = start(frame, key="rows")
    assert "good " * 100 in shown(me.sees())
    me.answers("cat", "dog")
    assert labelling.result(30) == PETS
    shuffled = frame[::-1].reset_index(drop=True)
    command("review", hitl.decisions()[1].id, "--overturn", "cat")
    assert hitl.label("What is it?", shuffled, PETS, key="rows") == ["cat", "cat"]

    Path("a.txt").write_text("one")
    labelling = start([Path("a.txt")])
    me.answers("cat")
    assert labelling.result(30) == ["cat"]
    Path("a.txt").write_text("two")
    assert hitl.label("What is it?", [Path("a.txt")], PETS, timeout=0) == [None]


def test_a_row_keeps_its_whole_numbers_and_a_missing_default_is_none():
    frame = pd.DataFrame({"id": [2**60, 2**60 + 1], "score": 0.5})
    by_id = hitl.label("Which?", frame, PETS, default=lambda row: PETS[row["id"] % 2], timeout=0)
    assert by_id == PETS
    column = pd.Series(["cat", np.nan])
    assert hitl.label("Which?", frame, PETS, default=column, timeout=0) == ["cat", None]


def test_deep_images_and_other_formats_keep_their_shades(me):
    shades = np.arange(64).reshape(8, 8)
    Image.fromarray((shades * 1000).astype("uint16")).save("scan.png")
    Image.fromarray(shades.astype("uint8")).save("scan.tif")
    floats = Image.fromarray((shades / 64).astype("float32"))
    items = [Path("scan.png"), Path("scan.tif"), floats, shades.astype(object)]
    labelling = start(items)
    for _ in items:
        image = Image.open(io.BytesIO(base64.b64decode(me.sees().context[0].text)))
        assert len(image.getcolors()) == 64
        me.answers("cat")
    labelling.result(30)


def test_an_item_that_cannot_be_shown_says_why_and_can_be_skipped(me):
    labelling = start([1, 0, 2], show=lambda n: np.eye(8) * (2 // n))
    image = Image.open(io.BytesIO(base64.b64decode(me.sees().context[0].text)))
    assert image.size == (224, 224)
    me.answers("cat")
    assert "ZeroDivisionError" in shown(me.sees())
    me.answers("/skip", "dog")
    assert labelling.result(30) == ["cat", None, "dog"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"default": ["cat"]}, "1 defaults for 2 items"),
        ({"default": ["cat", "owl"]}, "Item 1: The default 'owl' is not one of the options"),
        ({"default": "cat"}, "a list with one for each item"),
        ({"items": [np.zeros(3), np.zeros(3)]}, "Items 0 and 1 cannot be told apart"),
        ({"items": [object()]}, "Give id="),
        ({"id": len}, "id= gives both the same"),
        ({"items": range(100_001)}, "over 100,000 items"),
        ({"items": "ab"}, "must be a list"),
        ({"show": "image"}, "must be a function"),
        ({"options": [hitl.Option("rm", reversible=False)]}, "must be reversible"),
    ],
)
def test_bad_input_is_refused_before_anyone_is_asked(arguments, cause):
    with pytest.raises(hitl.UsageError, match=cause):
        hitl.label("What is it?", **{"items": ["a", "b"], "options": PETS} | arguments)
    assert not hitl.decisions()


def test_scripted_labels(project):
    for script in (["cat", None], iter(["cat", None]), {"a": "cat"}.get):
        with hitl.testing.answers({"pets": script}):
            assert hitl.label("What is it?", ["a", "b"], PETS, key="pets") == ["cat", None]
    with hitl.testing.answers({}):
        assert hitl.label("What is it?", [1, 2], PETS, default=lambda n: PETS[n % 2]) == PETS[::-1]
    assert not (project / ".hitl").exists()


def test_one_card_advances_past_a_flood_and_stale_replies_label_nothing(phone):
    phone.limits.throttling = False
    for number in range(16):
        hitl.submit(f"Flood {number}?", PETS, default="cat", key=f"flood/{number}")
    phone.wait_card("too often")
    labelling = start(["item a", "item b", "item c"])
    card = phone.wait_card("item a")
    phone.press(card, "cat")
    first = len(card.versions) - 1 if "item a" in card.text else -2
    phone.wait_card("item b")
    assert "Too late" in phone.press(card, "dog", version=first).toast
    phone.say("dog", quote=card)
    phone.wait_card("item c")
    phone.press(card, "Back")
    phone.wait_card("item b")
    _app.current().run.started_desk.flush()
    phone.press(card, "cat")  # and the "dog" above is not read again for it
    phone.wait_card("2 of 3 done")
    phone.press(card, "Skip")
    assert labelling.result(30) == ["cat", "cat", None]
    until(lambda: "2 of 3 labelled, 1 skipped" in card.text)
    assert [each for each in phone.cards() if "What is it?" in each.text] == [card]


def test_a_private_series_shows_the_phone_no_item(phone, project):
    labelling = start(["Zed"], ["benign", "grave"], private=True)
    phone.say("grave", quote=phone.wait_card("What is it?"))
    assert labelling.result(30) == ["grave"]
    _app.close()
    seen = json.dumps([card.versions for card in phone.cards()])
    seen += "".join(path.read_text() for path in project.rglob("*.jsonl"))
    assert not [word for word in ("Zed", "benign", "grave") if word in seen]
    assert hitl.label("What is it?", ["Zed"], ["benign", "grave"], private=True) == ["grave"]
