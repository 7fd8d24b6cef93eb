"""Who gets the cards, a person (ou_…) or a group (oc_…), and whose answers count."""

from dataclasses import dataclass

from ..._core.errors import UsageError
from ..._core.protocols import ChannelError
from ..._util.files import digest
from ..job import Values
from . import TargetSettings


@dataclass(frozen=True)
class Audience:
    target: str
    id_type: str  # "open_id" or "chat_id"
    allowlist: tuple[str, ...] = ()

    @property
    def is_group(self) -> bool:
        return self.id_type == "chat_id"

    @property
    def allowed(self) -> tuple[str, ...]:
        return self.allowlist or (() if self.is_group else (self.target,))


def digests(users: tuple[str, ...]) -> str:
    """The allowlist as digests. Every button carries it, so that any process can check a tap."""
    return " ".join(digest(user)[:12] for user in users)


def is_in(listed: str, user: str) -> bool:
    return digests((user,)) in listed.split()


def from_settings(settings: TargetSettings) -> Audience:
    target = settings.target or ""
    id_type = {"ou_": "open_id", "oc_": "chat_id"}.get(target[:3], settings.target_type)
    if not target or id_type not in ("open_id", "chat_id"):
        kinds = "a person (ou_…) or a group (oc_…)"
        raise ChannelError(f"set FEISHU_TARGET to {kinds}, or run: hitl setup")
    return Audience(target, id_type, settings.allowed_users)


def check_ids(target: str | None, allowed: tuple[str, ...]) -> None:
    if target and not target.startswith(("ou_", "oc_")):
        raise UsageError(f"--target takes a person (ou_…) or a group (oc_…), not {target!r}.")
    for user in allowed:
        if not user.startswith("ou_"):
            raise UsageError(f"--allow takes open ids (ou_…), not {user!r}.")


def to_save(target: str, allowed: tuple[str, ...]) -> Values:
    """All three settings, so that none is left over from an earlier set-up."""
    kind = "chat_id" if target.startswith("oc_") else "open_id"
    return {"target_type": kind, "target": target, "allowed_users": allowed}
