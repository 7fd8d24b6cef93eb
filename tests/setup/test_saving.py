import os
import stat

import pytest

from hitl_jupyter import UsageError, _transports
from hitl_jupyter._config import Resolver, places
from hitl_jupyter._setup import saving


@pytest.fixture
def save(project):
    def call(**values):
        saving.check_writable()
        resolver = Resolver(project, pytest.fail, _transports.table())
        saving.save(values, resolver, for_project=False, secrets=True)

    return call


@pytest.mark.parametrize(
    "secret", ["a'b", 'a"b', "a\\", "a\\'b", "a\\\\nb", "${HOME}$x", "a #b", "a=b:c", "`a`", "#a"]
)
def test_an_odd_secret_reads_back_as_it_was(save, settings, secret):
    save(feishu_app_secret=secret, telegram_token="1:a")
    save(feishu_app_id="cli_1")
    assert (settings().feishu_app_secret, settings().telegram_token) == (secret, "1:a")


def test_other_lines_stay_and_the_file_becomes_private(save, settings, caplog):
    kept = '# 我的\r\nFEISHU_ALLOWED_USERS="ou_a", "ou_b"\r\nfeishu_app_secret: older\r\n'
    gone = "export FEISHU_APP_SECRET=old\r\nFEISHU_WEBHOOK_SECRET=old\r\n"
    path = places.credentials()
    saving.check_writable()
    path.write_bytes((gone + kept).encode("gb18030"))
    path.chmod(0o644)
    save(feishu_app_secret="new", feishu_webhook_secret=None, feishu_token=None)

    assert path.read_bytes().decode("gb18030") == f"{kept}FEISHU_APP_SECRET='new'\r\n"
    assert (settings().feishu_app_secret, stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)
    assert (list(path.parent.iterdir()), caplog.records) == ([path], [])


def test_a_write_that_cannot_be_synced_leaves_the_old_credentials(save, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    save(feishu_app_secret="old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(UsageError, match="No space left"):
        save(feishu_app_secret="new")
    assert places.credentials().read_text() == "FEISHU_APP_SECRET='old'\n"
    assert list(places.credentials().parent.iterdir()) == [places.credentials()]
