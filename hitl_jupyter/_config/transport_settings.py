"""The settings that say how questions reach a phone."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class TransportSettings:
    transport: str | None = setting(
        None,
        Spec(
            "How questions reach you. Unset, it follows from the credentials present.",
            parsers.choice(*TRANSPORTS, off="none", false="none", lark="feishu"),
            "transport.tier",
            "HITL_TRANSPORT",
        ),
    )
    harness: str = setting(
        "openclaw",
        Spec(
            "Which agent harness the transport 'harness' means.",
            parsers.choice("openclaw", "hermes", "auto-detect"),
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
            "Who gets the questions: a person (ou_…) or a group (oc_…).",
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
