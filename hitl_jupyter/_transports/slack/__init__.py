"""Slack, over Socket Mode. It uses nothing of ours but `hitl_jupyter.channels`."""

from ...channels import Service, Setting

ENTRY = Service(
    "Slack",
    f"{__name__}.chat:Slack",
    [
        Setting("SLACK_BOT_TOKEN", "The bot token, which starts with xoxb-", "secret"),
        Setting("SLACK_APP_TOKEN", "The app-level token, which starts with xapp-", "secret"),
        Setting("SLACK_CHANNEL", "Your member ID (U…), or a channel's ID (C…)", "target"),
        Setting("SLACK_ALLOWED_USERS", "The member IDs of those who may answer", "allowed"),
        Setting("SLACK_API_URL", "The Web API's address", default="https://slack.com/api/"),
    ],
    requires=["slack_sdk"],
)
