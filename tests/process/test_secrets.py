"""Secrets stay out of everything, and `hitl.secret` asks for one."""

import argparse
import sys

import pexpect
import pytest
from support.files import all_text
from support.waiting import until

import hitl_jupyter as hitl
from hitl_jupyter._core.redaction import Redactor, secrets_in

BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    "text",
    [
        *(f"key {prefix}{BODY}." for prefix in ("sk-", "sk-ant-", "hf_", "ghp_", "xoxb-", "t-")),
        f"密钥是sk-{BODY}",
        f"postgres://me:{BODY}@db/prod",
        f"Authorization: Bearer {BODY}",
        f"postgres://me:p@{BODY}@db/prod",
        f"train.py --hub-token {BODY}",
        f"Config(wandb_key='{BODY}')",
        f"password={BODY}",
        f'{{"api_key": "{BODY}"}}',
        f"https://open.example/open-apis/bot/v2/hook/{BODY}",
        f"bot123456789:{BODY[:35]}/getMe",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}",
    ],
)
def test_known_formats_are_masked_once(text):
    masked = Redactor()(text)
    assert BODY[:20] not in masked
    assert Redactor()(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "task-specific-learning-rate-schedule",
        "u-net_resnet34_batch16_lr0.001_augmented",
        "sk-learn-baseline-with-scaling",
        "max_tokens=4096",
        "api_key = os.environ['KEY']",
        BODY,
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Redactor()(text) == text


def test_which_variables_hold_secrets():
    harmless = ["TOKENIZERS_PARALLELISM", "HF_TOKEN_PATH", "PWD", "SSH_AUTH_SOCK", "KEYBOARD"]
    secret = ["HF_TOKEN", "WANDB_API_KEY", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "DB_PASS"]
    assert secrets_in({name: f"value of {name}" for name in harmless + secret}) == [
        f"value of {name}" for name in secret
    ]


def test_a_key_pasted_into_the_chat_reaches_the_code_but_not_the_log(phone, tmp_path):
    question = hitl.submit("What next?", type=str)
    card = phone.wait_card("What next?")
    phone.say(f"use hf_{BODY}", quote=card)
    assert question.result() == f"use hf_{BODY}"
    phone.wait_for(lambda: "held a secret" in card.text)
    assert hitl.decisions()[0].value == "use [redacted]"
    assert BODY not in all_text(tmp_path) + card.text


def test_secret_takes_the_environment_and_is_then_redacted(monkeypatch):
    monkeypatch.setenv("LICENCE", "open sesame")
    value = hitl.secret("LICENCE")
    assert (value, repr([value])) == ("open sesame", "[<secret>]")
    hitl.ask(f"Is {value} right?", [1], default=1, timeout=0)
    assert [d.question for d in hitl.decisions()] == ["Is [redacted] right?"]


def test_headless_the_phone_is_only_told_that_it_is_needed(phone):
    with pytest.raises(hitl.Unanswered, match="LICENCE is needed"):
        hitl.secret("LICENCE")
    card = phone.wait_card("LICENCE is needed")
    assert (card.buttons, "Never send it in a chat" in card.text) == ([], True)


def test_a_terminal_masks_it_and_no_other_way_in_is_taken(run, tmp_path):
    code = (
        "import hitl_jupyter as h; print('got', len(h.secret('LICENCE')), len(h.secret('LICENCE')))"
    )
    with pexpect.spawn(sys.executable, ["-c", code], encoding="utf-8", timeout=60) as terminal:
        terminal.expect_exact("> ")
        (question,) = until(lambda: run.json("pending"))
        assert run.hitl("answer", question["id"], "sneaked in").returncode == 2
        terminal.sendline("open sesame")
        terminal.expect_exact("got 11 11")
        assert "sesame" not in terminal.before
        assert terminal.getecho()
    assert "sesame" not in all_text(tmp_path)


def test_context_and_errors_give_no_secret_away(monkeypatch, tmp_path):
    monkeypatch.setenv("DB_PASSWORD", "back\\slash-hidden")
    arguments = argparse.Namespace(token="hidden-1", lr=0.1, argv=["--password", "hidden-2"])
    context = [arguments, {"nested": arguments, "argv": ("--db", "back\\slash-hidden")}]
    hitl.ask("Go?", [1], default=1, timeout=0, context=context)
    assert "hidden" not in all_text(tmp_path)
    assert "0.1" in all_text(tmp_path)
    monkeypatch.setenv("LAB_TOKEN", "hidden-3")
    with pytest.raises(hitl.UsageError, match=r"default '\[redacted\]'"):
        hitl.ask("Go?", [1], default="hidden-3")
