"""The proxy variables, as people write them."""

import os
import threading

import pytest
from agents.endpoint import Endpoint
from transports.asking import ask, failure, start
from transports.proxy import Proxy

from hitl_jupyter import _app
from hitl_jupyter._agents.arena.models import Model, NoReply
from hitl_jupyter._channels.proxies import proxy_for
from hitl_jupyter._config.arena_members import Member

LOGIN = "ann@lab:p#ss/w"


def far(url):
    """Still loopback, but not known for it, and only the proxy leads from there to the server."""
    return url.replace("127.0.0.1", "127.0.0.2")


@pytest.fixture(autouse=True)
def no_variables(project, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def proxy():
    with Proxy() as server:
        yield server
        _app.close()


@pytest.fixture
def behind(phone, proxy, use):
    def set_up(variables):
        use({name: value.format(proxy.address) for name, value in variables.items()})
        use({"FEISHU_DOMAIN": far(phone.url)})

    return set_up


@pytest.mark.parametrize(
    "variables",
    [
        {"http_proxy": "http://{}", "no_proxy": "localhost,[::1]"},
        {"HTTP_PROXY": " {}/ ", "NO_PROXY": "fd00::/8, 10.0.0.0/8 ;*.lab:8080,[::1]:80,<local>"},
        {"ALL_PROXY": f"http://{LOGIN}@{{}}", "HTTPS_PROXY": "", "ftp_proxy": "ftp://x"},
        {"all_proxy": "socks://{}/"},
    ],
    ids=["brackets", "no scheme", "password", "socks"],
)
def test_a_card_goes_out_and_its_tap_comes_back(phone, proxy, behind, variables):
    proxy.login = LOGIN if LOGIN in str(variables) else None
    behind(variables)
    answer = start("Optimiser?")
    phone.press(phone.wait_card("Optimiser?", timeout=10), "sgd")
    assert answer.result(45) == "sgd"
    assert b"/im/v1/messages" in proxy.carried and b"/ws/v2" in proxy.carried


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"http_proxy": "http://127.0.0.1:9"}, "proxy in http_proxy"),
        ({"HTTP_PROXY": "http://ann:s3cret@{}"}, "proxy in HTTP_PROXY"),
        ({"ALL_PROXY": "socks4://ann:s3cret@{}"}, "proxy in ALL_PROXY cannot be used"),
        ({"http_proxy": "127.0.0.1:port"}, "proxy in http_proxy cannot be used"),
        ({"SSL_CERT_FILE": "missing.pem"}, "Check SSL_CERT_FILE"),
    ],
)
def test_what_cannot_work_names_its_variable(proxy, behind, variables, words):
    proxy.login = LOGIN
    behind(variables)
    start("Optimiser?")
    assert words in failure("Optimiser?")
    assert "s3cret" not in failure("Optimiser?")


def test_a_proxy_that_refuses_only_the_socket_is_named(behind):
    behind({"http_proxy": "{}", "ws_proxy": "127.0.0.1:9"})
    ask("Optimiser?")
    assert "The proxy in ws_proxy" in failure("Optimiser?")


def test_telegram_and_the_arena_go_the_same_way(bot, proxy, use):
    use(bot.env() | {"TELEGRAM_API_URL": far(bot.url)})
    use({"http_proxy": proxy.address, "no_proxy": "localhost,[::1]"})
    with Endpoint() as endpoint:
        endpoint.says["m"] = "Hello"
        model = Model(Member("m", url=far(endpoint.url), model="m"))
        assert model.ask("?", 30, threading.Event()) == "Hello"
        ask("Optimiser?")
        assert b"/chat/completions" in proxy.carried and b"/sendMessage" in proxy.carried
        for broken in ("127.0.0.1:9", "gopher://x"):
            use({"http_proxy": broken})
            with pytest.raises(NoReply, match="proxy in http_proxy"):
                model.ask("?", 30, threading.Event())


@pytest.mark.parametrize(
    ("url", "exempting", "others"),
    [
        (
            "https://open.chat.test/x",
            ["*", "a, *", ".chat.test", "*.chat.test", "CHAT.test", "a b chat.test:443", "open.*"],
            ["", "hat.test", "chat.test:80", "[::1]", "10.0.0.0/8", "[", "::", "x:99999999", "."],
        ),
        ("wss://open.chat.test/x", ["https://open.chat.test/", '"a,chat.test"'], ["open.chat"]),
        (
            "https://10.1.2.3:8",
            ["10.0.0.0/8", "10.1.2.3:8", "10.*"],
            ["10.1.2.30", "2.3/8", "::/0"],
        ),
        ("https://[fd00::1]:8", ["[fd00::1]", "fd00::1", "fd00::/8", "[fd00::1]:8"], ["[::1]"]),
    ],
)
def test_no_proxy(use, url, exempting, others):
    use({"https_proxy": "127.0.0.1:9"})
    for entry in [*exempting, *others]:
        use({"NO_PROXY": entry})
        assert (proxy_for(url) is None) == (entry in exempting), entry
