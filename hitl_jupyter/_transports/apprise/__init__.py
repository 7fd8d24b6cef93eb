"""Apprise, which sends to WeCom, DingTalk, ntfy, mail and many more, and hears nothing."""

from ...channels import Service, Setting

ENTRY = Service(
    "Apprise",
    f"{__name__}.chat:Apprise",
    [Setting("HITL_APPRISE_URLS", "Your Apprise URLs, with spaces between them", "secret")],
    requires=["apprise"],
    is_one_way=True,
)
