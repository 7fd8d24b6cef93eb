"""A Feishu group's custom bot, which sends cards and hears nothing."""

from ..._config import Settings
from ..._config.spec import secret
from ..entry import Entry


class WebhookSettings(Settings):
    feishu_webhook_url: str | None = secret("FEISHU_WEBHOOK_URL")
    feishu_webhook_secret: str | None = secret("FEISHU_WEBHOOK_SECRET")


ENTRY = Entry(
    ("the Feishu group", "飞书群"),
    WebhookSettings,
    order=20,
    has_credentials=lambda settings: settings.feishu_webhook_url,
    is_one_way=True,
)
