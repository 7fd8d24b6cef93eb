import pytest
from support.slack import Slack
from support.telegram import Telegram

from hitl_jupyter import _app


@pytest.fixture(autouse=True)
def loopback_only(project, monkeypatch):
    monkeypatch.setenv("TELEGRAM_API_URL", "http://127.0.0.1:9")
    for program in ("OPENCLAW", "HERMES", "LARK_CLI"):
        monkeypatch.setenv(f"HITL_{program}_COMMAND", str(project / f"no-{program.lower()}"))


@pytest.fixture
def bot():
    with Telegram() as server:
        yield server
        _app.close()


@pytest.fixture
def workspace():
    with Slack() as server:
        yield server
        _app.close()


@pytest.fixture
def use(monkeypatch):
    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.fixture
def rig(request, use):
    """Parametrised with one of the classes in rigs.py."""
    rig = request.param(request)
    use(rig.env())
    yield rig
    _app.close()
