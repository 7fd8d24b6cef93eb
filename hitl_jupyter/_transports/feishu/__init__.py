"""Feishu and Lark, through an app that sends cards and hears answers."""

import re

from ..._config import Settings, parsers
from ..._config.spec import secret, setting
from ..._core.errors import UsageError
from ..entry import Entry
from ..webhook import WebhookSettings


def _domain(value: object, name: str) -> str:
    word = parsers.text(value, name)
    if re.match(r"https?://\S+$", word):
        return word.rstrip("/")
    if word.lower() not in ("feishu", "lark"):
        raise UsageError(f"{name} must be feishu, lark or a base URL, not {word!r}.")
    return word.lower()


class TargetSettings(Settings):
    """Shared with the transports that can reach Feishu through another program.

    target_type: The kind of target. Unset, its prefix tells.
    target: Who gets the questions: a person (ou_…), a group (oc_…) or a harness's chat.
    allowed_users: Whose answers count.
    """

    target_type: str | None = setting(
        None, parsers.choice("open_id", "chat_id", "hermes"), "target.type"
    )
    target: str | None = setting(None, parsers.one_name, "target.id", "FEISHU_TARGET", "recipient")
    allowed_users: tuple[str, ...] = setting(
        (), parsers.names, "target.allowed_users", "FEISHU_ALLOWED_USERS", "recipient"
    )


class FeishuSettings(WebhookSettings, TargetSettings):
    """
    feishu_domain: feishu, lark or a base URL.
    feishu_app_id: The app's id.
    """

    feishu_domain: str = setting("feishu", _domain, "feishu.domain", "FEISHU_DOMAIN", "user")
    # It is no secret, but it is saved with the credentials, since it is of no use without them.
    feishu_app_id: str | None = setting(
        None,
        parsers.text,
        "feishu.app_id",
        "FEISHU_APP_ID",
        "user",
        is_credential=True,
        mistaken_env="LARK_APP_ID",
    )
    feishu_app_secret: str | None = secret("FEISHU_APP_SECRET", "LARK_APP_SECRET")
    feishu_token: str | None = secret("FEISHU_TENANT_ACCESS_TOKEN")


ENTRY = Entry(
    ("Feishu", "飞书"),
    FeishuSettings,
    order=10,
    aliases=("lark",),
    has_credentials=lambda s: s.feishu_app_id or s.feishu_app_secret or s.feishu_token,
)
