"""The real Apprise, delivering to a server on loopback."""

import base64
import logging
import subprocess
import sys
import time

from support.waiting import until
from transports import rigs
from transports.asking import arrival, ask, failure, on, row, start
from transports.test_slack import PNG, Plot

import hitl_jupyter as hitl
from hitl_jupyter._config import places
from hitl_jupyter._transports.apprise.chat import Apprise


@on(rigs.Apprise)
def test_its_message_says_how_to_answer_and_has_the_figure_and_no_mention(rig, run, use):
    use({"HITL_LANGUAGE": "zh"})
    answer, name = ask("<!here> @all [a](b) ann@lab?", default="adam", context=Plot())
    (post,) = rig.server.posts
    assert "‹!here› ＠all [a] (b) ann@lab?" in post["message"]
    assert base64.b64decode(post["attachments"][0]["base64"])[:4] == PNG[:4]

    command = post["message"].partition("或运行：hitl ")[2].splitlines()[0]
    assert command.startswith(f"answer {name}") and run.hitl(*command.split()).returncode == 0
    assert answer.result(45) == "adam"
    until(lambda: len(rig.server.posts) == 2)


@on(rigs.Apprise)
def test_a_url_that_fails_is_told_by_number_and_no_url_is_shown(rig, use, caplog, project):
    caplog.set_level(logging.DEBUG)
    ntfy = rig.server.url.replace("http://", "ntfy://") + "/t0pic-of-the-lab"
    broken = rig.url.replace("hook", "broken")
    use({"HITL_APPRISE_URLS": f"{rig.url}, {ntfy} {broken}"})
    ask("Optimiser?", context=f"posting to {ntfy}")

    assert "could not send to URL 3 (JSON)" in failure("Optimiser?")
    assert [post.get("topic") for post in rig.server.posts] == [None, "t0pic-of-the-lab"]
    journals = [path.read_text() for path in project.rglob("*.jsonl")]
    assert not any("the-lab" in text for text in (caplog.text, *rig.arrived(), *journals))


@on(rigs.Apprise)
def test_a_bad_url_or_a_missing_package_names_the_fix(rig, use, monkeypatch):
    use({"HITL_APPRISE_URLS": f"{rig.url} nosuch://s3cret"})
    start("First?")
    assert failure("First?").startswith("Apprise refuses URL 2 in HITL_APPRISE_URLS. Check")
    use(rig.env())
    monkeypatch.setitem(sys.modules, "apprise", None)
    start("Second?")
    assert failure("Second?").endswith("-m pip install apprise")


@on(rigs.Apprise)
def test_it_stands_by_for_a_chat_that_fails(rig, bot, use):
    use(bot.env())
    ask("First?")
    bot.faults["*"] = 502, "Bad Gateway"
    start("Second?")
    hitl.notify("Epoch 10 done")
    assert arrival(rig, "Second?") and arrival(rig, "Epoch 10 done")
    assert [each["channel"] for each in row("First?").deliveries] == ["telegram"]


@on(rigs.Apprise)
def test_a_chat_is_told_which_posts_should_make_no_sound(rig, use, monkeypatch):
    hour, posts, send = time.localtime().tm_hour, [], Apprise.send
    use({"HITL_QUIET_HOURS": f"{(hour - 1) % 24:02}:00-{(hour + 2) % 24:02}:00"})
    monkeypatch.setattr(Apprise, "send", lambda chat, post: posts.append(post) or send(chat, post))
    ask("Routine?", default="adam")
    ask("Urgent?", default="adam", severity="critical")
    assert [post.is_silent for post in posts] == [True, False]


@on(rigs.Apprise)
def test_setup_adds_it_beside_a_chat_and_saves_its_urls_as_a_secret(rig, bot, use, run):
    use(bot.env() | {"HITL_APPRISE_URLS": ""})
    setup = run.start_hitl("setup", "apprise", "--yes", "--secret-stdin", stdin=subprocess.PIPE)
    print(rig.url, file=setup.stdin, flush=True)
    done = run.finish(setup)
    assert "apprise stands by for when telegram fails" in done.stdout, done.stderr
    assert rig.url in places.credentials().read_text() and "the-lab" not in done.stdout
