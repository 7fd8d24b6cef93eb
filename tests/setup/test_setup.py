import base64
import io
import json
import re
import stat
import sys
from pathlib import Path

import pexpect
import pytest
from support.kernel import Kernel

import hitl_jupyter as hitl
from hitl_jupyter._config import places
from hitl_jupyter._core.errors import Unanswered
from hitl_jupyter._demo.simulator import Simulator
from hitl_jupyter._transports.feishu import registration

LINK, CODE = r"http://\S+addons=[\w-]+", r"\b\d{6}$"
SMALLEST = {
    "im:message:send_as_bot",
    "im:message:readonly",
    "im:message.p2p_msg:readonly",
    "im:resource",
}


@pytest.fixture
def with_app(service, hitl_here, monkeypatch):
    def call(*words, secret=service.app.secret, target=service.user):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{secret}\n"))
        app = ("--app-id", service.app.app_id, "--target", target)
        return hitl_here("setup", *app, "--secret-stdin", *words)

    return call


def test_one_scan_leads_to_an_answered_card(service, run, printed, monkeypatch):
    setup = run.start_hitl("setup", "--yes")
    printed(setup, "█")
    app = service.approve_scan(printed(setup, LINK))
    done = run.finish(setup)

    assert done.returncode == 0, done.stderr
    assert (app.scopes, app.callbacks) == (SMALLEST, {"card.action.trigger"})
    assert app.events == {"im.message.receive_v1", "im.message.recalled_v1"}
    assert stat.S_IMODE(places.credentials().stat().st_mode) == 0o600
    assert app.secret not in done.stdout + done.stderr + places.user_config().read_text()

    asker = run.start_hitl("ask", "Optimiser?", "adam", "sgd")
    card = service.wait_card("Optimiser?")
    assert card.sender == app.app_id
    assert service.press(card, "adam", service.stranger).toast_type == "error"
    service.press(card, "sgd")
    assert run.finish(asker).stdout == "sgd\n"


def test_a_notebook_gets_an_image_and_saves_no_secret(service, tmp_path, settings):
    kernel = Kernel(sys.executable, tmp_path)
    try:
        scan = kernel.send("%load_ext hitl_jupyter\n%hitl setup --yes")
        app = service.approve_scan(kernel.until(lambda: re.search(LINK, scan.printed))[0])
        assert kernel.finish(scan).status == "ok"
        (image,) = [data["image/png"] for data in scan.displays if "image/png" in data]
        assert base64.b64decode(image).startswith(b"\x89PNG")

        paste = kernel.send(
            f"%hitl setup --redo --yes --app-id {service.app.app_id} --target {service.user}"
        )
        assert kernel.client.get_stdin_msg(timeout=60)["content"]["password"] is True
        kernel.client.input(service.app.secret)
        assert kernel.finish(paste).status == "ok"
        assert f"replaces the app {app.app_id}" in paste.printed

        doctor = kernel.run("%hitl doctor --no-send")
        assert "it can take a click while a cell runs" in doctor.printed
    finally:
        kernel.close()
    saved = json.dumps([cell.outputs for cell in (scan, paste, doctor)], default=str)
    assert app.secret not in saved and service.app.secret not in saved
    assert settings().feishu_app_secret == service.app.secret


def test_a_terminal_is_led_through_it_and_hides_the_secret(service, project, settings):
    terminal = pexpect.spawn(sys.executable, ["-m", "hitl_jupyter", "setup"], encoding="utf-8")
    terminal.logfile_read = screen = io.StringIO()
    for prompt, answer in [
        ("Choose 1 to", "2"),
        ("Choose 1 to", "project"),
        ("only you can read", ""),
        ("app's id", service.app.app_id),
        ("hidden", service.app.secret),
    ]:
        terminal.expect(prompt)
        terminal.sendline(answer)
    terminal.expect(r"questions: (\d{6})")
    code = terminal.match[1]
    service.say("hello", service.stranger)
    terminal.expect("without the code")
    service.say(code)
    terminal.expect(pexpect.EOF)
    terminal.close()

    assert terminal.exitstatus == 0
    assert service.app.secret not in screen.getvalue()
    assert (settings().target, settings().allowed_users) == (service.user, (service.user,))
    assert settings().sources["target"].startswith(str(project / "hitl.yaml"))
    assert service.url not in (project / "hitl.yaml").read_text()


def test_a_code_sent_in_a_group_makes_it_the_target(service, run, printed, settings):
    secret = {"FEISHU_APP_SECRET": service.app.secret}
    setup = run.start_hitl("setup", "--app-id", service.app.app_id, env=secret)
    printed(setup, "im:message.group_msg, or im:message.group_at_msg:readonly")
    service.say(printed(setup, CODE), chat=service.group, mention=True)

    assert "version 7.20" in setup.stdout.read()
    assert run.finish(setup).returncode == 0
    assert (settings().target, settings().allowed_users) == (service.group, (service.user,))
    assert not places.credentials().exists()  # nobody agreed to it


def test_a_lark_account_moves_to_the_lark_host(service, monkeypatch):
    hosts = {"feishu": service.url, "lark": service.lark_url}
    monkeypatch.setattr(registration, "_ACCOUNTS", hosts)

    def scan(link):
        service.approve_scan(link, brand="lark")
        service.fail("registration", 502)

    app = registration.register("feishu", [], scan, 60, sleep=lambda seconds: None)
    assert (app.domain, app.user) == ("lark", service.user)
    assert service.calls[-1].path.startswith("/lark/")


def test_an_existing_lark_app_is_checked_on_lark(service, with_app, monkeypatch, settings):
    monkeypatch.delenv("FEISHU_DOMAIN")
    hosts = {"feishu": service.url, "lark": service.lark_url}
    monkeypatch.setattr("hitl_jupyter._transports.feishu.api._HOSTS", hosts)

    assert with_app("--lark", "--yes").returncode == 0
    assert settings().feishu_domain == "lark"
    assert service.calls[-1].path.startswith("/lark/")


def test_a_declined_or_expired_scan_makes_no_app():
    now = [0.0]
    with Simulator(clock=lambda: now[0]) as sim:
        with pytest.raises(hitl.Denied, match="declined"):
            registration.register(sim.url, [], sim.deny_scan, 60, sleep=lambda seconds: None)
        with pytest.raises(Unanswered, match="not scanned in time"):
            registration.register(sim.url, [], print, 60, sleep=lambda s: now.insert(0, 601.0))


def test_a_second_run_changes_nothing_without_redo(service, with_app, hitl_here, settings):
    assert with_app("--yes").returncode == 0
    calls = len(service.calls)

    for again in (hitl_here("setup"), with_app("--yes")):
        assert again.returncode == 0
        assert f"Already set up: feishu, app {service.app.app_id}" in again.stdout
    refused = with_app("--yes", target=service.stranger)
    assert refused.returncode == 2 and "--redo" in refused.stderr
    assert (len(service.calls), settings().target) == (calls, service.user)

    assert with_app("--yes", "--redo", target=service.stranger).returncode == 0
    assert (settings().target, settings().allowed_users) == (service.stranger, (service.stranger,))


def test_nothing_is_saved_without_consent_or_with_a_wrong_secret(with_app):
    unagreed, wrong = with_app(), with_app("--yes", secret="not-the-secret")

    assert (unagreed.returncode, wrong.returncode) == (2, 2)
    assert "--yes" in unagreed.stderr and "id or secret is wrong" in wrong.stderr
    assert list(places.credentials().parent.iterdir()) == []


@pytest.mark.parametrize(
    "words",
    [
        ["app", "Zx81kQpLm2"],
        ["http://127.0.0.1:9/open-apis/bot/v2/hook/Zx81kQpLm2"],
        ["--app-secret=Zx81kQpLm2"],
        ["--app-id", "Zx81kQpLm2", "--yes"],
    ],
)
def test_a_secret_among_the_arguments_is_refused_and_not_repeated(hitl_here, words):
    result = hitl_here("setup", *words)
    assert result.returncode == 2 and result.stderr.count("\n") == 1
    assert "Zx81kQpLm2" not in result.stderr + result.stdout


def test_a_webhook_works_alone_and_stands_by_an_app(
    service, hitl_here, with_app, monkeypatch, settings
):
    def add_webhook():
        lines = f"{service.webhook_url}\n{service.webhook_secret}\n"
        monkeypatch.setattr("sys.stdin", io.StringIO(lines))
        assert hitl_here("setup", "webhook", "--secret-stdin", "--yes").returncode == 0

    add_webhook()
    assert hitl_here("doctor").returncode == 0
    assert service.wait_card("hitl doctor").chat_id == service.group

    places.credentials().write_text("# mine\nexport OTHER=1\n")
    with_app("--yes")
    add_webhook()
    assert (settings().transport, settings().feishu_webhook_url) == ("feishu", service.webhook_url)
    assert places.credentials().read_text().startswith("# mine\nexport OTHER=1\n")


def test_a_clones_recipients_need_their_own_yes(service, with_app, hitl_here, project, settings):
    with_app("--yes")
    (project / "hitl.yaml").write_text(f"target: {service.stranger}\n")

    assert service.stranger in hitl_here("setup", "--yes").stdout
    assert settings().target == service.user
    hitl_here("setup", "--accept-recipients")
    assert settings().target == service.stranger


@pytest.mark.parametrize("scope", ["--project", "--user"])
def test_a_grill_config_is_carried_over(service, with_app, project, settings, scope):
    home = project / "state" if scope == "--project" else places.user_config().parents[1]
    grill = home / "experiment-grill-feishu" / "config.yaml"
    grill.parent.mkdir(parents=True)
    text = "# ours\ntransport:\n  tier: webhook  # for now\ntiming:\n  normal_wait_sec: 77\n"
    grill.write_text(text)

    assert with_app("--yes", scope).returncode == 0
    assert (settings().normal_wait, settings().target) == (77, service.user)
    new = Path(settings().sources["transport"].rpartition(":")[0])
    assert new.read_text().startswith(text.replace("webhook", "feishu"))
    assert grill.read_text() == text


def test_a_file_keeps_its_encoding_and_line_endings(with_app, project):
    (project / "hitl.yaml").write_bytes("# 实验\r\nlanguage: zh\r\n".encode("gb18030"))
    with_app("--yes", "--project")
    text = (project / "hitl.yaml").read_bytes().decode("gb18030")
    assert text.startswith("# 实验\r\nlanguage: zh\r\ntransport:\r\n")


def test_a_variable_that_overrides_the_saved_value_is_named(service, with_app, monkeypatch):
    monkeypatch.setenv("FEISHU_TARGET", service.stranger)
    assert "FEISHU_TARGET overrides the saved target.id" in with_app("--yes").stdout
