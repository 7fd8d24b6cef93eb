"""Builds the channel of a Feishu app, with a custom bot standing by if there is one."""

from collections.abc import Iterator

from ..._core.protocols import ChannelError
from ..base import BaseTransport
from ..check import Check
from ..job import Way
from . import FeishuSettings, audience, checks
from .api import Credentials
from .channel import Feishu


class Transport(BaseTransport[FeishuSettings]):
    standbys = ("webhook", "apprise")

    def channel(self) -> Feishu:
        credentials = self._credentials()
        if not (credentials.has_secret or credentials.token):
            raise ChannelError("set FEISHU_APP_ID and FEISHU_APP_SECRET, or run: hitl setup")
        people = audience.from_settings(self.settings)
        return Feishu(credentials, people, self.folder, self.redactor)

    def recipients(self) -> tuple[str | None, tuple[str, ...]]:
        return self.settings.target, self.settings.allowed_users

    @classmethod
    def ways(cls, name: str) -> dict[str, Way]:
        from .setup import WAYS

        return WAYS

    def summary(self) -> list[str]:
        phrases = super().summary()
        if self.settings.feishu_app_id:
            phrases.insert(1, f"app {self.settings.feishu_app_id}")
        if self.settings.feishu_webhook_url:
            phrases.append("with a custom bot standing by")
        return phrases

    def notes_on_change(self, before: FeishuSettings) -> list[str]:
        if before.feishu_app_id in (None, self.settings.feishu_app_id):
            return []
        return [
            f"this replaces the app {before.feishu_app_id} in all your projects. "
            "Open ids differ between apps, so run hitl setup --redo in any that has its own."
        ]

    def checks(self) -> Iterator[Check]:
        return checks.probe(self._credentials(), self.settings)

    def missing_tap(self, failed: set[str], *, has_typed_reply: bool) -> Check | None:
        return None if "socket" in failed else checks.missing_callback(has_typed_reply)

    def _credentials(self) -> Credentials:
        s = self.settings
        return Credentials(s.feishu_domain, s.feishu_app_id, s.feishu_app_secret, s.feishu_token)
