import contextlib
import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from support.lab import contrast, screenshot
from support.waiting import in_background, open_question

import hitl_jupyter as hitl

MARKUP = "=cmd|' /C calc'!A0 <script>alert(1)</script> [x](http://127.0.0.1:9) 学习率"


@pytest.fixture
def night(run):
    figure = Figure(figsize=(4, 1.5))
    figure.subplots().plot([3, 1, 2])
    hitl.ask(MARKUP, ["@a", -1], default="@a", timeout=0, key="odd/one", context=[figure, MARKUP])
    question = hitl.submit("Shift?", [-1, 1], key="odd/two")
    run.hitl("answer", question.id, "-1", "--reason", "+1 drifts")
    question.result()
    with contextlib.suppress(hitl.Unanswered):
        hitl.confirm("Delete?", timeout=0)
    return hitl.decisions()


def test_markdown_tells_who_decided_and_keeps_text_as_text(night, run):
    text = run.hitl("report", "--artifact", "model.pt").stdout
    for part in ("1 provisional, by default", "1 decided by a person", "Artifact (missing)"):
        assert part in text
    assert f"- **blocked** {night[2].id}: Delete?" in text
    assert "<script>" not in text
    assert "[x](" not in text
    assert {
        len(re.findall(r"(?<!\\)\|", line)) for line in text.splitlines() if line[:1] == "|"
    } == {7}


def test_csv_has_no_formulas(night, run):
    run.hitl("report", "-o", "night.csv")
    with Path("night.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second, _ = csv.DictReader(file)
    assert (first["question"], first["value"]) == (f"'{MARKUP}", "'@a")
    assert (second["value"], second["reasoning"]) == ("-1", "'+1 drifts")


def test_html_is_one_page_that_loads_and_runs_nothing(night, run, browser, project):
    run.hitl("report", "-o", "night.html")
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((project / "night.html").as_uri())
        assert page.get_by_role("img").evaluate("image => image.naturalWidth") > 100
        assert MARKUP in page.inner_text("article.provisional")
        assert (page.locator("script, a").count(), len(requests)) == (0, 1)
        screenshot(page, "report")


@pytest.fixture
def judged(run):
    """An approval, a denial, a default that stands, and one that was overturned."""
    for text, reply in (("Ship?", "yes"), ("Wipe?", "no")):
        asking = in_background(hitl.confirm, text)
        run.hitl("answer", open_question().id, reply)
        asking.result()
    for text in ("Stands?", "Fell?"):
        hitl.ask(text, ["64", "128"], default="64", timeout=0)
    run.hitl("review", hitl.decisions()[-1].id, "--overturn", "128")


def test_a_denial_and_an_overturn_look_like_what_they_are(judged, run, browser, project):
    text = run.hitl("report").stdout
    for row in (r"Ship.*\*\*Approved", r"Wipe.*\*\*Denied", "Fell.* ~~64~~ → 128 .*Overturned"):
        assert re.search(row, text)
    run.hitl("report", "-o", "night.html")
    with browser.new_page() as page:
        page.goto((project / "night.html").as_uri())
        colours = "all => all.map(each => getComputedStyle(each).borderLeftColor)"
        assert len(set(page.locator("article").evaluate_all(colours))) == 4
        assert page.locator("h3 del").all_inner_texts() == ["64"]
        assert page.locator("h3").last.inner_text() == "Fell? → 64 128"
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            screenshot(page, f"report-{scheme}", full_page=True)

        page.set_content(
            f'<body style="background:#111;color:#fff">{hitl.decisions()._repr_html_()}'
        )
        assert contrast(page.get_by_text("provisional").first) >= 4.5


def test_the_report_and_the_log_are_in_the_readers_language(night, run, monkeypatch):
    run.hitl("review", night[0].id, "--overturn", "-1")
    for_machines = [("report", "--format", "csv"), ("log", "--json")]
    in_english = [run.hitl(*words).stdout for words in for_machines]
    monkeypatch.setenv("HITL_LANGUAGE", "zh")
    page = run.hitl("report", "--format", "html", "--artifact", "model.pt").stdout
    assert '<html lang="zh">' in page
    ours = r"(?i)\b(run|decisions?|blocked|provisional|overturned|default|human|status|files|log)\b"
    for text in (
        re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", page),
        run.hitl("report").stdout,
        run.hitl("log").stdout,
        re.sub("<[^>]*>", " ", hitl.decisions()[:2]._repr_html_()),
    ):
        assert "暂定" in text
        assert re.findall(ours, re.sub(r".*HITL_REPLAY.*|\S*/\S*", "", text)) == []
    assert [run.hitl(*words).stdout for words in for_machines] == in_english


def test_the_command_in_the_report_reproduces_the_run(run, project):
    (project / "my train.py").write_text(
        "import sys, hitl_jupyter as hitl\n"
        "print(sys.argv[1], hitl.ask('N?', [1, 2], default=int(open('n').read()), timeout=0))"
    )
    (project / "n").write_text("2")
    run.finish(run.start(sys.executable, "my train.py", "two words", "--token", "hunter2"))
    (project / "n").write_text("1")
    command = run.hitl("report").stdout.splitlines()[-1]
    assert "hunter2" not in command
    path = f"PATH={Path(sys.executable).parent} "
    assert subprocess.check_output(path + command, shell=True, text=True) == "two words 2\n"


def test_log_filters(night, run):
    run.hitl("ask", "Later?", "--default", "no", "--timeout", "0")
    for words, expected in [
        (["--status", "blocked,answered"], ["odd/two", "Delete?"]),
        (["--key", "odd"], ["odd/one", "odd/two"]),
        (["--key", "*two"], ["odd/two"]),
        (["--run", "last"], ["Later?"]),
        (["--run", night[0].run[-5:], "--status", "provisional"], ["odd/one"]),
        (["--since", night[2].decided_at[:-1] + "999Z"], ["Later?"]),
        (["--until", "1h"], []),
    ]:
        assert [row["key"] for row in run.json("log", *words)] == expected
    assert "Did you mean 'blocked'?" in run.hitl("log", "--status", "blokked").stderr


def test_to_pandas(night):
    frame = night.to_pandas()
    assert list(frame["value"]) == ["@a", -1, None]
    assert (frame["decided_at"] >= frame["asked_at"]).all()
    assert list(frame.columns) == list(night[0])
    assert night[:0].to_pandas().empty
