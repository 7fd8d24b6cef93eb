"""The races of the fault run that matter most, each played out in a fixed order."""

import errno
import os
import time
from dataclasses import replace

import pytest
from support.questions import state_of

from hitl_jupyter import HitlError
from hitl_jupyter._core.model import Reply, Resolution
from hitl_jupyter._core.redaction import Redactor
from hitl_jupyter._log import answering, layout, mail, reader
from hitl_jupyter._log.store import Store
from hitl_jupyter._util import files

BLOCKED = Resolution("blocked", 1_800_000_001.0)


class Rig:
    def __init__(self, root, monkeypatch):
        self.root, self.full = root, []
        self.store = Store(root, None, layout.spare_for(root), lambda _: None)
        self.roots = [root, layout.spare_for(root)]
        real = files._write

        def write(path, *args, **kwargs):
            if any(path.is_relative_to(folder) for folder in self.full):
                raise OSError(errno.ENOSPC, "No space left on device")
            real(path, *args, **kwargs)

        monkeypatch.setattr(files, "_write", write)

    def ask(self):
        question = state_of(["a", "b"]).question
        question = replace(question, id=self.store.new_id())
        self.store.post(question)
        return question.id

    def move(self):
        """The log's disk is full for a moment, just as the owner writes."""
        self.full = [self.root]
        name = self.ask()
        self.full = []
        assert self.store.root == self.roots[1]
        return name

    def reply(self, name, action="answer"):
        reply = Reply(name, "cli", action, text="b")
        return answering.deliver(layout.locate(name, self.root), reply, time.time(), Redactor())

    def statuses(self):
        return [entry.status for entry in reader.entries(self.roots, pytest.fail)]


@pytest.fixture
def rig(project, monkeypatch):
    return Rig(project / ".hitl", monkeypatch)


def test_a_claim_in_the_spare_folder_shuts_out_an_answer_in_the_old(rig):
    name = rig.ask()
    rig.move()
    assert rig.store.claim(name, BLOCKED) is BLOCKED
    assert rig.reply(name).kind == "late"
    assert rig.statuses() == ["blocked", "pending"]


def test_an_answer_from_before_a_move_still_wins(rig):
    name = rig.ask()
    assert rig.reply(name).kind == "accepted"
    rig.move()
    assert rig.store.claim(name, BLOCKED).answer.value == "b"


def test_a_move_in_the_middle_of_an_answer_leaves_one_winner(rig, monkeypatch):
    name, real = rig.ask(), os.link

    def overtaken(source, target):
        monkeypatch.setattr(os, "link", real)
        rig.move()
        assert rig.store.claim(name, BLOCKED) is BLOCKED
        real(source, target)

    monkeypatch.setattr(os, "link", overtaken)
    assert rig.reply(name).kind == "late"
    assert rig.statuses() == ["blocked", "pending"]


def test_after_a_move_questions_are_listed_once_and_can_be_reached(rig):
    before = rig.ask()
    rig.reply(before, "extend")
    after = rig.move()
    rig.reply(after, "extend")
    assert [entry.state.question.id for entry in reader.pending(rig.roots)] == [before, after]
    letters = mail.collect(rig.store.folder, rig.store.writer)
    assert [name for _, name, _ in letters] == [before, after]
    assert rig.reply(after).kind == "accepted"
    assert rig.store.claimed(after).answer.value == "b"


def test_a_question_given_up_on_a_full_disk_takes_no_answer_later(rig, tmp_path):
    name = rig.ask()
    rig.full = [tmp_path]
    with pytest.raises(HitlError):
        rig.store.claim(name, BLOCKED)
    rig.full = []
    assert rig.reply(name).kind == "late"
    assert rig.statuses() == ["cancelled"]


def test_an_answer_on_disk_reaches_the_code_though_the_disk_then_fills(rig, tmp_path):
    name = rig.ask()
    assert rig.reply(name).kind == "accepted"
    rig.full = [tmp_path]
    assert rig.store.claim(name, BLOCKED).answer.value == "b"


def test_a_question_that_could_not_be_logged_is_not_left_open(rig):
    for root in rig.roots:
        layout.RunFolder(root / rig.store.run).journal(rig.store.writer).mkdir(parents=True)
    with pytest.raises(HitlError):
        rig.ask()
    assert reader.pending(rig.roots) == []


@pytest.mark.parametrize("links_work", [True, False])
def test_a_claim_is_synced_before_it_has_its_name_and_its_folder_after(
    tmp_path, monkeypatch, links_work
):
    claim, synced = tmp_path / "claim.json", []

    def no_link(source, target):
        raise OSError(errno.EPERM, "no links here")

    monkeypatch.setattr(
        os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, claim.exists()))
    )
    monkeypatch.setattr(os, "link", os.link if links_work else no_link)
    assert files.create_once(claim, {})
    assert synced == [(claim.stat().st_ino, False), (tmp_path.stat().st_ino, True)]
