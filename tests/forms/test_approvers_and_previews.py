"""Named approvers, previews, and files as context."""

import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl


def test_only_an_approver_approves_and_only_in_the_chat(phone, me, command, monkeypatch):
    colleague = phone.add_user()
    monkeypatch.setenv("FEISHU_TARGET", phone.group)
    monkeypatch.setenv("FEISHU_ALLOWED_USERS", f"{phone.user},{colleague}")
    approval = in_background(hitl.confirm, "Publish?", approvers=[colleague])
    card, name = phone.wait_card(colleague), open_question().id
    assert f"Only {colleague} can approve" in command("pending")
    assert "Only" in phone.press(card, "Approve").toast
    for channel in ("dialog", "terminal", "cli", "inbox"):
        assert me.says("yes", channel, responder=colleague).kind == "refused"
    with pytest.raises(hitl.UsageError, match="can approve"):
        command("answer", name, "yes")
    phone.press(card, "Approve", colleague)
    assert approval.result(30) is True
    until(lambda: f"Approved (by {colleague} in Feishu)" in card.text)
    assert f"By {colleague} in Feishu" in command("review")

    withdrawn = in_background(hitl.confirm, "Publish again?", approvers=[colleague])
    command("answer", open_question().id, "--stop")
    assert isinstance(withdrawn.exception(30), hitl.Cancelled)
    with pytest.raises(hitl.UsageError, match="'ou_nobody' is not on the allowlist"):
        hitl.confirm("Publish?", approvers=["ou_nobody"])


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"approvers": ["ou_a"]}, "needs a chat that proves who replies"),
        ({"approvers": []}, "a list of chat ids"),
        ({"approvers": ["ou_a"], "default": True, "reversible": True}, "silence cannot approve"),
    ],
)
def test_approvers_that_cannot_work_are_refused(terms, cause):
    with pytest.raises(hitl.UsageError, match=cause):
        hitl.confirm("Publish?", **terms)
    assert not hitl.decisions()


def test_previews_reach_the_card_and_a_figure_is_its_own(phone):
    figures = [Figure((1, 1)) for _ in range(2)]
    arrays = [hitl.Option(n, preview=np.full((3, 8, 8), n / 9)) for n in range(4)]
    best = in_background(hitl.ask, "Which run?", [*figures, *arrays])
    card = phone.wait_card("Which run?")
    assert json.dumps(card.card).count("img_key") == 6
    phone.press(card, "Figure 2")
    assert best.result(30) is figures[1]


def test_a_path_in_a_context_is_shown_as_its_content(me):
    Image.new("L", (4, 4)).save("a.png")
    Path("b.csv").write_text("步,loss\n1,0.5\n", encoding="gb18030")
    Path("c.log").write_text("password=hunter2hunter2\nall well")
    Path("large.txt").write_text("x" * 100_001)
    paths = {name: Path(name) for name in ("a.png", "b.csv", "c.log", "large.txt", "gone.png")}
    hitl.submit("Go on?", context=paths)
    rest, image, table, text = me.sees().context
    assert rest.rows == (("large.txt", "large.txt"), ("gone.png", "gone.png"))
    assert (image.kind, table.rows) == ("image", (("步", "loss"), ("1", "0.5")))
    assert "all well" in text.text
    assert "hunter2" not in text.text
