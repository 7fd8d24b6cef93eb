"""The table of settings. `%config Hitl`, the environment and the YAML files all follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from .._core.policy import FALLBACKS
from .._core.times import seconds
from .._core.words import LANGUAGES
from . import parsers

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
class Spec:
    help: str
    parse: parsers.Parser = parsers.text
    yaml: str | None = None
    env: str | None = None
    # A project's file may have come with a clone. It can name a "recipient" only with the user's
    # consent, and never a host or a command, which are the "user"'s. No file holds a "secret".
    trust: Literal["project", "recipient", "user", "secret"] = "project"


def _setting(default: Any, spec: Spec) -> Any:
    return field(default=default, repr=spec.trust != "secret", metadata={"spec": spec})


def _secret(env: str) -> Any:
    return _setting(None, Spec("", env=env, trust="secret"))


def _wait(severity: str, default: float, env: str | None = None) -> Any:
    description = f"How long a {severity} question waits."
    return _setting(default, Spec(description, seconds, f"timing.{severity}_wait_sec", env))


def _fallback(severity: str, default: str, key: str) -> Any:
    description = f"What silence does to a {severity} question that has a default."
    return _setting(default, Spec(description, parsers.choice(*FALLBACKS), f"fallback.{key}"))


@dataclass(frozen=True)
class Settings:
    run_dir: Path = _setting(".hitl", Spec("The log's folder.", yaml="run_dir", env="HITL_RUN_DIR"))
    run: str | None = _setting(
        None, Spec("The run's id. Unset, each process is a run.", parsers.run_id, env="HITL_RUN")
    )
    language: str = _setting(
        "en",
        Spec(
            "The language of dialogs and cards.",
            parsers.choice(*LANGUAGES, english="en", chinese="zh", zh_cn="zh", 中文="zh"),
            "language",
            "HITL_LANGUAGE",
        ),
    )
    idle_after: float = _setting(
        120.0,
        Spec("No input for this long means away.", seconds, "timing.idle_after", "HITL_IDLE_AFTER"),
    )
    low_wait: float = _wait("low", 900.0)
    normal_wait: float = _wait("normal", 900.0, "EXPERIMENT_GRILL_NORMAL_WAIT")
    critical_wait: float = _wait("critical", 300.0, "EXPERIMENT_GRILL_CRITICAL_WAIT")
    check_interval: float = _setting(
        1.0,
        Spec(
            "How often the inbox file is read.",
            seconds,
            "timing.check_interval_sec",
            "EXPERIMENT_GRILL_CHECK_INTERVAL",
        ),
    )
    low_fallback: str = _fallback("low", "proceed", "low_risk")
    normal_fallback: str = _fallback("normal", "provisional", "normal")
    critical_fallback: str = _fallback("critical", "arena", "critical")
    irreversible_fallback: str = _setting(
        "block",
        Spec("Irreversible work always blocks.", parsers.choice("block"), "fallback.irreversible"),
    )
    max_provisional: int = _setting(
        5,
        Spec(
            "After this many provisional choices in a row for a key prefix, a person must answer.",
            parsers.count,
            "fallback.max_provisional",
        ),
    )
    notify: bool = _setting(
        True,
        Spec(
            "While you are away, tell your phone when a cell fails or a long run ends.",
            parsers.switch,
            "notify",
            "HITL_NOTIFY",
        ),
    )
    long_run: float = _setting(
        300.0, Spec("A run this long is worth a notice when it ends.", seconds, "timing.long_run")
    )
    transport: str | None = _setting(
        None,
        Spec(
            "How questions reach you. Unset, it follows from the credentials present.",
            parsers.choice(*TRANSPORTS, off="none", false="none", lark="feishu"),
            "transport.tier",
            "HITL_TRANSPORT",
        ),
    )
    harness: str = _setting(
        "openclaw",
        Spec(
            "Which agent harness the transport 'harness' means.",
            parsers.choice("openclaw", "hermes", "auto-detect"),
            "transport.harness",
        ),
    )
    target_type: str | None = _setting(
        None,
        Spec(
            "The kind of target. Unset, its prefix tells.",
            parsers.choice("open_id", "chat_id", "hermes"),
            "target.type",
        ),
    )
    target: str | None = _setting(
        None,
        Spec(
            "Who gets the questions: a person (ou_…) or a group (oc_…).",
            yaml="target.id",
            env="FEISHU_TARGET",
            trust="recipient",
        ),
    )
    allowed_users: tuple[str, ...] = _setting(
        (),
        Spec(
            "Whose answers count.",
            parsers.names,
            "target.allowed_users",
            "FEISHU_ALLOWED_USERS",
            "recipient",
        ),
    )
    feishu_domain: str = _setting(
        "feishu",
        Spec(
            "feishu, lark or a base URL.", parsers.domain, "feishu.domain", "FEISHU_DOMAIN", "user"
        ),
    )
    feishu_app_id: str | None = _setting(
        None, Spec("The app's id.", yaml="feishu.app_id", env="FEISHU_APP_ID", trust="user")
    )
    feishu_app_secret: str | None = _secret("FEISHU_APP_SECRET")
    feishu_token: str | None = _secret("FEISHU_TENANT_ACCESS_TOKEN")
    feishu_webhook_url: str | None = _secret("FEISHU_WEBHOOK_URL")
    feishu_webhook_secret: str | None = _secret("FEISHU_WEBHOOK_SECRET")

    # Where each value that is not a built-in default came from.
    sources: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    @property
    def waits(self) -> dict[str, float]:
        return {"low": self.low_wait, "normal": self.normal_wait, "critical": self.critical_wait}

    @property
    def fallbacks(self) -> dict[str, str]:
        return {
            "low": self.low_fallback,
            "normal": self.normal_fallback,
            "critical": self.critical_fallback,
        }

    @property
    def secrets(self) -> list[str]:
        values = (getattr(self, name) for name, spec in SPECS.items() if spec.trust == "secret")
        return list(filter(None, values))


SPECS: dict[str, Spec] = {f.name: f.metadata["spec"] for f in fields(Settings) if f.metadata}
