"""The shared tools: files, records, programs, backoff and clipping."""

import os
import stat
import sys
from dataclasses import dataclass
from typing import ClassVar

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from hitl_jupyter._core.model import Block, Button, Notice
from hitl_jupyter._core.text import clip
from hitl_jupyter._util import files, programs, records
from hitl_jupyter._util.backoff import Backoff


def test_a_write_is_private_and_synced_unless_told_otherwise(project, monkeypatch):
    synced, path = [], project / "new" / "file"
    monkeypatch.setattr(os, "fsync", synced.append)
    files.write(path, b"one", sync=False)
    assert (stat.S_IMODE(path.stat().st_mode), synced) == (0o600, [])

    path.chmod(0o666)
    files.write(path, b"two", keep_mode=0o755)
    assert (stat.S_IMODE(path.stat().st_mode), len(synced)) == (0o644, 2)  # file and folder
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"two"]


def test_a_record_comes_back_equal(project):
    table = Block("table", rows=(("a", "b"),))
    notice = Notice("key", "text", 1.5, context=(table,), buttons=(Button("Stop", "/stop"),))
    records.write(project / "notice", notice)
    assert records.read(project / "notice", Notice) == notice
    assert files.read(project / "notice")["version"] == 1


@dataclass
class Job:
    VERSION: ClassVar[int] = 2
    name: str
    owner: tuple[str, int] | None = None


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ({"name": "a"}, Job("a")),
        ({"name": "a", "owner": ["b", 1], "version": 2, "added": 1}, Job("a", ("b", 1))),
        ({"name": "a", "version": 3}, None),
        ({"name": "a", "version": "2"}, None),
        ({"name": "a", "owner": ["b"]}, None),
        ({"name": 1}, None),
        ({}, None),
        ([], None),
    ],
)
def test_a_record_from_another_release(project, stored, expected):
    files.write_json(project / "job", stored)
    assert records.read(project / "job", Job) == expected


def test_a_long_output_is_cut_unless_it_is_wanted_whole():
    echo, text = [sys.executable, "-c", "print(input(), end='')"], "x" * 500_000
    assert programs.run(echo, 60, feed=text, whole=True).output == text
    assert len(programs.run(echo, 60, feed=text).output) == 200_000


def test_pauses_grow_to_a_limit_and_respect_the_service():
    backoff = Backoff.doubling(1, 15)
    assert [backoff.pause(failures) for failures in range(1, 7)] == [1, 2, 4, 8, 15, 15]
    assert backoff.pause(1, at_least=40) == 40


@seed(1)
@given(st.text(), st.integers(3, 40), st.booleans())
def test_clipped_text_fits_and_short_text_is_untouched(text, limit, middle):
    clipped = clip(text, limit, middle=middle, size=lambda part: len(part.encode()))
    assert len(clipped.encode()) <= limit
    assert clipped == text if len(text.encode()) <= limit else "…" in clipped


def test_clipping_keeps_the_start_or_both_ends():
    assert (clip("abcdefgh", 5), clip("abcdefgh", 5, middle=True)) == ("abcd…", "ab…gh")
