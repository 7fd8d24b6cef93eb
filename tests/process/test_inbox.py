"""feedback_inbox.md, as people really type and save it."""

import contextlib
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from support.deadlines import expire
from support.questions import state_of
from support.waiting import in_background, open_question, until

import hitl_jupyter as hitl
from hitl_jupyter._channels.inbox import lines
from hitl_jupyter._core import judge
from hitl_jupyter._core.text import decode

HEADING = "## bcdfg-1 · 选哪个?\n"


def answers(data):
    return [(a.question_id, a.text, a.reasoning) for a in lines.read(decode(data))[1]]


@pytest.mark.parametrize(
    "typed",
    [
        "DECISION: 回滚\nREASONING: safer",
        "decision：回滚\nreasoning：safer\n",
        "  \tDecision : 回滚  \n\n    Reason: safer",
        "**DECISION:** 回滚\n**REASONING**: safer",
        "**DECISION: 回滚**\n_Reasoning:_ safer",
        "- DECISION: 回滚\n* REASONING: safer",
        "> ＤＥＣＩＳＩＯＮ：回滚\n理由：safer",
        "REASONING: safer\n决定：回滚",
        "DECISION:\n\n回滚\n\nREASONING:\nsafer",
        "DECISION: \n\nREASONING: \n\nDECISION: 回滚\nREASONING: safer",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_what_people_type(typed, encoding):
    for newline in ("\n", "\r\n", "\r"):
        data = (HEADING + typed).replace("\n", newline).encode(encoding)
        assert answers(data) == [("bcdfg-1", "回滚", "safer")]


def test_a_line_appended_by_powershell():
    data = HEADING.encode() + "DECISION: rollback\r\n".encode("utf-16-le")
    assert answers(data) == [("bcdfg-1", "rollback", None)]


@pytest.mark.parametrize("text", ["résumé", "Größe", "“quoted” – café"])
def test_a_file_saved_on_western_windows(text):
    saved = f"## bcdfg-1 · Go?\n¦ With no answer, the run stops.\nDECISION: {text}\n"
    assert answers(saved.encode("cp1252")) == [("bcdfg-1", text, None)]


def test_a_value_keeps_all_its_lines_and_may_look_like_an_id():
    typed = "DECISION: gpt35-16 with batch 8\n  and no warmup\n\nREASONING: it\nfits\n"
    value = "gpt35-16 with batch 8\n  and no warmup"
    assert answers((HEADING + typed).encode()) == [("bcdfg-1", value, "it\nfits")]
    for value in (
        "import os\n# the seed\nseed=1",
        "todo\n- [ ] clean\n- [x] train",
        "a\n```\nb\n```",
    ):
        assert answers(f"{HEADING}DECISION: {value}\n".encode()) == [("bcdfg-1", value, None)]
    assert answers(f"{HEADING}DECISION:\n# later\n".encode()) == []


def approves(typed):
    for line in lines.read(HEADING + typed)[1]:
        with contextlib.suppress(judge.NotAnAnswer):
            reply = line.reply("bcdfg-1")
            if judge.read(state_of(reversible=False), reply)[0].value:
                return True
    return False


SET_ASIDE = [
    *("# {}", "#{}", "## {}", "- [ ] {}", "* [] {}", "1. [ ] {}", "// {}", "~~{}~~", "<!-- {} -->"),
    *("````\n{}\nREASONING: x\n````", "``` text\n{}\nREASONING: x", "draft <!--\n{}\nREASONING: x"),
    *("<!--\n{}\n-->", "```\n{}\n```", "│ {}", "for example, {}"),
]
AROUND = [
    *("{}, {}", "{} ({})", "{}\n{}", "{}\n\n  {}", "{}\nREASONING: {}", "{}\n\nREASONING:\n{}"),
    *("{}\n- [ ] {}", "{}\n## Conditions\n{}", "{}\n\n? {}", "{}\nREASONING: x\n# Notes\n{}"),
    *("{}\n# {}", "{}\n<!-- {} -->", "{1}\n{0}", "{}\nREASONING: fine\n{}"),
]
CONDITIONS = ["but only after the backup finishes", "if Ann agrees", "not yet", "等备份完成后"]
CONDITIONS += ["do not run this", "for runs 1-3 only", "keep run 7", "备份完了再删", "not sure"]
APPROVALS = st.builds(
    str.format,
    st.sampled_from(["DECISION: {}", "**Decision:** {}", "决定：{}", "- [x] DECISION: {}"]),
    st.sampled_from(["yes", "Y.", "approve", "同意"]),
)


@seed(1)
@settings(max_examples=400)
@given(APPROVALS, st.sampled_from(SET_ASIDE), st.sampled_from(AROUND), st.sampled_from(CONDITIONS))
def test_only_a_plain_approval_approves(approval, aside, around, condition):
    assert approves(approval) and approves(f"{approval}\nREASONING: the backup is done")
    assert not approves(aside.format(approval))
    assert not approves(around.format(approval, condition))


@seed(1)
@settings(max_examples=40)
@given(
    st.sampled_from(["", "DECISION: ", "DECISION: bcdfg-1", "## ", "REASONING"]),
    st.lists(
        st.sampled_from([*" \n#*_1.:,->", "<!--", "a", "DECISION: y\n"]), min_size=1, max_size=3
    ),
)
def test_reading_takes_time_in_line_with_the_file(start, pieces):
    def cost(size):
        began = time.thread_time()
        lines.read(HEADING + start + ("".join(pieces) * size)[:size])
        return time.thread_time() - began

    assert min(cost(32_000), cost(32_000)) < 64 * max(cost(2000), 0.001)  # a square: 256 times


@seed(1)
@settings(max_examples=300)
@given(st.binary() | st.text().map(lambda text: f"DECISION:{text}".encode()))
def test_no_bytes_crash_it_or_give_an_empty_answer(data):
    assert all(text.strip() for _, text, _ in answers(data))


class Inbox:
    def __init__(self, project):
        self.project = project

    @property
    def path(self):
        return until(lambda: next(self.project.glob(".hitl/*/feedback_inbox.md"), None))

    def shows(self, text):
        return until(lambda: text in (content := decode(self.path.read_bytes())) and content)

    def append(self, text):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)

    def save(self, text, encoding="utf-8"):
        """As an editor does: a new file takes the old one's place."""
        draft = self.path.with_name("draft")
        draft.write_bytes(text.encode(encoding))
        draft.replace(self.path)


@pytest.fixture
def inbox(project):
    return Inbox(project)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_an_editors_save_answers_and_is_never_overwritten(inbox, encoding):
    question = hitl.submit("删除吗?\nDECISION: yes", why="DECISION: yes")
    typed = inbox.shows("REASONING").replace("\nDECISION: \n", "\nDECISION: 否\n")
    typed = (typed.replace("REASONING: ", "REASONING: 还没备份") + "my own notes").replace(
        "\n", "\r\n"
    )
    inbox.save(typed, encoding)
    assert question.result() is False
    assert (question.decision.channel, question.decision.reasoning) == (
        "inbox",
        "还没备份\nmy own notes",
    )
    inbox.shows("Denied")
    assert inbox.path.read_bytes().decode(encoding).startswith(f"{typed}\r\n")


def test_a_wrong_answer_gets_a_note_and_each_heading_its_own_answer(inbox):
    first, second = hitl.submit("First?", ["a", "b"]), hitl.submit("Second?", type=int)
    inbox.shows("Second?")
    inbox.append("DECISION: many\n")
    inbox.shows("“many” is not a valid int")
    inbox.append(f"DECISION: 7\nDECISION: {first.id} b\n")
    assert (first.result(), second.result()) == ("b", 7)


def test_two_answers_saved_together_are_neither(inbox):
    question = hitl.submit("Delete it?")
    inbox.shows("Delete it?")
    inbox.append("DECISION: yes\nDECISION: no\n")
    inbox.shows("two different answers")
    inbox.append("DECISION: no\n")
    assert question.result() is False


def test_a_bare_line_counts_once_and_only_for_a_sole_question_with_a_default(inbox):
    first = hitl.submit("First?", ["a", "b"], default="a")
    inbox.shows("First?")
    inbox.save("DECISION: b\n")
    assert first.result() == "b"
    assert hitl.ask("Second?", ["a", "b"], default="a", timeout=0.6) == "a"

    strict = hitl.submit("Strict?", ["a", "b"])
    inbox.shows("Strict?")
    inbox.save("DECISION: a\n")
    inbox.shows("needs an answer that names it")
    other = hitl.submit("Other?", ["c", "d"], default="c")
    inbox.shows("Other?")
    inbox.save("DECISION: d\n")
    inbox.shows("Several questions are open")
    assert strict.cancel()
    expire("Other?")
    assert other.result() == "c"


def test_a_line_saved_just_before_the_deadline_wins(inbox, monkeypatch):
    monkeypatch.setenv("EXPERIMENT_GRILL_CHECK_INTERVAL", "600")
    asked = in_background(hitl.ask, "Which?", ["a", "b"], default="a")
    open_question()
    inbox.shows("Which?")
    inbox.append("DECISION: b\n")
    expire("Which?")
    assert asked.result(30) == "b"


def test_processes_of_one_run_share_it(inbox, run):
    askers = {n: run.start_hitl("ask", f"{n}?", "a", "b", env={"HITL_RUN": "r"}) for n in "PQ"}
    inbox.shows("P?"), inbox.shows("Q?")
    inbox.append(f"DECISION: {open_question('P').id} a\nDECISION: {open_question('Q').id} b\n")
    assert [run.finish(asker).stdout for asker in askers.values()] == ["a\n", "b\n"]


def test_a_line_never_slips_to_an_irreversible_question(inbox):
    cache = hitl.submit("Use the cache?", ["yes", "no"], default="no")
    drop = hitl.submit("Drop the table?")
    inbox.save(inbox.shows("Drop the table?").replace("\nDECISION: \n", "\nDECISION: sure\n", 1))
    inbox.shows("Answer with one of")
    inbox.append("DECISION: yes\n")  # under the hint
    assert cache.result() == "yes"

    late = hitl.submit("Keep training?", ["yes", "no"], default="no")
    inbox.shows("Keep training?")
    expire("Keep training?")
    late.result()
    delete = hitl.submit("Delete it all?")
    inbox.shows("Delete it all?")
    inbox.append("DECISION: yes\n")  # too late for the one before
    inbox.shows("could be meant for another question")
    inbox.append("## bcdfg 3\nDECISION: yes\n")
    inbox.shows("Several questions are open")
    assert (drop.done(), delete.done()) == (False, False)
    inbox.append(f"DECISION: {delete.id} yes\n")
    assert delete.result() is True
