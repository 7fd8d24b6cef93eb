"""The settings that say how questions reach a phone."""

import re
from dataclasses import dataclass
from typing import Any

from .._core.errors import UsageError
from . import parsers
from .spec import Spec, secret, setting

TRANSPORTS = (
    "feishu",
    "webhook",
    "larksuite",
    "telegram",
    "harness",
    "openclaw",
    "hermes",
    "stdio",
    "relay",
    "none",
)


def _words(value: object, name: str) -> tuple[str, ...]:
    words = parsers.words(value, name)
    if not (words and words[0]) or {"|", "||", "&&", ";", "<", ">"} & set(words):
        raise UsageError(f"{name} must be one program and its arguments. It gets no shell.")
    return words


def _command(program: str) -> Any:
    key = program.replace("-", "_")
    variable = f"HITL_{key.upper()}_COMMAND"
    spec = Spec(f"How to run {program}.", _words, f"transport.{key}_command", variable, "user")
    return setting((program,), spec)


def _url(value: object, name: str) -> str:
    if not re.fullmatch(r"https?://\S+", url := parsers.text(value, name)):
        raise UsageError(f"{name} must be an address that starts with https:// or http://.")
    return url.rstrip("/")


@dataclass(init=False, repr=False, eq=False)
class TransportSettings:
    """A part of `Settings`."""

    transport: str | None = setting(
        None,
        Spec(
            "How questions reach you. Unset, it follows from the credentials present.",
            parsers.choice(
                *TRANSPORTS, off="none", false="none", lark="feishu", lark_cli="larksuite"
            ),
            "transport.tier",
            "HITL_TRANSPORT",
        ),
    )
    harness: str = setting(
        "openclaw",
        Spec(
            "Which agent harness the transport 'harness' means.",
            parsers.choice(
                "openclaw", "hermes", "auto-detect", auto_detect="auto-detect", auto="auto-detect"
            ),
            "transport.harness",
        ),
    )
    target_type: str | None = setting(
        None,
        Spec(
            "The kind of target. Unset, its prefix tells.",
            parsers.choice("open_id", "chat_id", "hermes"),
            "target.type",
        ),
    )
    target: str | None = setting(
        None,
        Spec(
            "Who gets the questions: a person (ou_…), a group (oc_…) or a harness's chat.",
            parsers.one_name,
            yaml="target.id",
            env="FEISHU_TARGET",
            trust="recipient",
        ),
    )
    allowed_users: tuple[str, ...] = setting(
        (),
        Spec(
            "Whose answers count.",
            parsers.names,
            "target.allowed_users",
            "FEISHU_ALLOWED_USERS",
            "recipient",
        ),
    )
    feishu_domain: str = setting(
        "feishu",
        Spec(
            "feishu, lark or a base URL.", parsers.domain, "feishu.domain", "FEISHU_DOMAIN", "user"
        ),
    )
    feishu_app_id: str | None = setting(
        None, Spec("The app's id.", yaml="feishu.app_id", env="FEISHU_APP_ID", trust="user")
    )
    feishu_app_secret: str | None = secret("FEISHU_APP_SECRET")
    feishu_token: str | None = secret("FEISHU_TENANT_ACCESS_TOKEN")
    feishu_webhook_url: str | None = secret("FEISHU_WEBHOOK_URL")
    feishu_webhook_secret: str | None = secret("FEISHU_WEBHOOK_SECRET")
    telegram_token: str | None = secret("TELEGRAM_BOT_TOKEN")
    telegram_chat_id: str | None = setting(
        None,
        Spec(
            "The Telegram chat's number, or CHAT/TOPIC in a forum.",
            parsers.one_name,
            yaml="telegram.chat_id",
            env="TELEGRAM_CHAT_ID",
            trust="recipient",
        ),
    )
    telegram_allowed_users: tuple[str, ...] = setting(
        (),
        Spec(
            "Whose answers count on Telegram, by user number.",
            parsers.names,
            "telegram.allowed_users",
            "TELEGRAM_ALLOWED_USERS",
            "recipient",
        ),
    )
    telegram_api_url: str = setting(
        "https://api.telegram.org",
        Spec("The Bot API's address.", _url, "telegram.api_url", "TELEGRAM_API_URL", "user"),
    )
    openclaw_command: tuple[str, ...] = _command("openclaw")
    hermes_command: tuple[str, ...] = _command("hermes")
    lark_cli_command: tuple[str, ...] = _command("lark-cli")
