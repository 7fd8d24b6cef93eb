"""Files that commit 5f17295 wrote or documented open whole.

fixtures/settings-v1/from-setup is what its `hitl setup scan` and `hitl setup webhook` wrote, when
run against the simulator.
"""

import shutil
from pathlib import Path

import pytest

from hitl_jupyter import _transports
from hitl_jupyter._config import Resolver, places

FIXTURES = Path(__file__).parents[1] / "fixtures" / "settings-v1"
USER = "ou_bae3e5b9f772c193b0f90637850d1048"


@pytest.fixture
def opened(project, monkeypatch):
    def open_files(name):
        shutil.copytree(FIXTURES / name, places.user_config().parent)
        places.credentials().chmod(0o600)
        monkeypatch.delenv("FEISHU_DOMAIN")  # the files name loopback themselves
        monkeypatch.delenv("SLACK_API_URL")
        monkeypatch.delenv("HITL_WATCH")
        if name == "every-setting":
            monkeypatch.delenv("TELEGRAM_API_URL")
        settings = Resolver(project, pytest.fail, _transports.table()).resolve()
        return settings, {name: getattr(settings, name) for name in settings.sources}

    return open_files


def test_what_setup_wrote(opened):
    settings, values = opened("from-setup")
    assert values == {
        "transport": "feishu",
        "feishu_domain": "http://127.0.0.1:45307",
        "feishu_app_id": "cli_9e6e1e478189f404",
        "feishu_app_secret": "ec616362f1bf1e973f4cf86278a8ad82",
        "feishu_webhook_url": "http://127.0.0.1:45307/open-apis/bot/v2/hook/"
        "3d4a4a31dd2b57dcbce0d52fee0f72f09c72",
        "feishu_webhook_secret": "5d2f1e2b2382a607123269",
        "target_type": "open_id",
        "target": USER,
        "allowed_users": (USER,),
        "telegram_api_url": "http://127.0.0.1:9",  # from the environment
    }
    channels = _transports.build(settings, pytest.fail)
    assert [(each.name, each.role) for each in channels] == [
        ("feishu", "remote"),
        ("webhook", "standby"),
    ]


def test_every_documented_setting(opened, project):
    settings, values = opened("every-setting")
    (rule,), (hosted, local) = values.pop("guard_rules"), values.pop("arena_panel")
    assert (rule.id, rule.risk) == ("cancel-jobs", "critical")
    assert (hosted.model, hosted.key_env) == ("large-model", "EXAMPLE_API_KEY")
    assert (local.name, local.command) == ("local", ("ollama", "run", "small-model"))
    assert _transports.chosen(settings) == "hermes"
    assert values == {
        "run_dir": project / "log",
        "run": "night",
        "replay": "earlier.json",
        "language": "zh",
        "notify": False,
        "idle_after": 60,
        "low_wait": 600,
        "normal_wait": 1800,
        "critical_wait": 90,
        "check_interval": 2,
        "long_run": 3600,
        "low_fallback": "provisional",
        "normal_fallback": "block",
        "critical_fallback": "block",
        "irreversible_fallback": "block",
        "max_provisional": 3,
        "transport": "harness",
        "harness": "hermes",
        "openclaw_command": ("openclaw", "--profile", "lab"),
        "hermes_command": ("python", "-m", "hermes"),
        "lark_cli_command": ("/opt/lark-cli",),
        "target": "oc_1",
        "target_type": "chat_id",
        "allowed_users": ("ou_1", "ou_2"),
        "feishu_domain": "http://127.0.0.1:9",
        "feishu_app_id": "cli_1",
        "feishu_app_secret": "app-secret",
        "feishu_token": "tenant-token",
        "feishu_webhook_url": "http://127.0.0.1:9/open-apis/bot/v2/hook/1",
        "feishu_webhook_secret": "signing-secret",
        "telegram_token": "1:a",
        "telegram_chat_id": "-1001/7",
        "telegram_allowed_users": ("11", "12"),
        "telegram_api_url": "http://127.0.0.1:9",
        "autoguard": "on",
        "guard_strict": True,
        "production": True,
        "guard_silence": ("install",),
        "arena_mode": "deliberative_analysis",
        "arena_lead": 180,
        "arena_url": "http://127.0.0.1:9/v1",
        "arena_models": ("first-model", "second-model"),
        "arena_api_key": "arena-key",
    }
