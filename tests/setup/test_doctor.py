import json

import pytest
from support.waiting import in_background


@pytest.fixture
def doctor(hitl_here):
    def call(*words):
        result = hitl_here("doctor", "--json", *words)
        checks = json.loads(result.stdout)
        failures = [check for check in checks if check["status"] == "fail"]
        assert result.returncode == bool(failures)
        assert all(check["fix"] for check in checks if check["status"] != "ok")
        return checks, {check["name"]: f"{check['detail']} {check['fix']}" for check in failures}

    return call


def test_a_sound_set_up_passes_from_kernel_to_tap(phone, doctor, project):
    (project / "hitl.yaml").write_text("\ntiming:\n  idle_after: 30s\n")
    in_background(lambda: phone.press(phone.wait_card("hitl doctor"), "OK"))
    checks, failures = doctor()

    assert not failures
    assert list(dict.fromkeys(check["name"] for check in checks)) == [
        *("kernel", "settings", "log folder", "watched", "transport"),
        *("credentials", "scopes", "socket", "card", "answer"),
    ]
    details = [check["detail"] for check in checks]
    assert f"idle_after = 30.0, from {project / 'hitl.yaml'}:3" in details
    assert "feishu_app_secret is set, from FEISHU_APP_SECRET" in details
    assert phone.app.secret not in json.dumps(checks)
    assert [path.name for path in project.iterdir()] == ["hitl.yaml"]


def test_a_tap_that_comes_before_the_send_returns_passes(phone, doctor):
    phone.hang("send", after=True)
    in_background(lambda: phone.press(phone.wait_card("hitl doctor"), "OK"))
    assert not doctor()[1]


@pytest.mark.parametrize("types", [True, False])
def test_it_names_the_callback_when_cards_arrive_and_taps_do_not(phone, doctor, types):
    phone.unconfigure_callbacks()

    def person():
        card = phone.wait_card("hitl doctor")
        phone.press(card, "OK")
        if types:
            phone.say("OK", quote=card)

    in_background(person)
    _, failures = doctor("--wait", "60s" if types else "3s")
    assert list(failures) == ["answer"]
    assert "card.action.trigger" in failures["answer"] and "Callbacks" in failures["answer"]
    assert ("a typed reply came" in failures["answer"]) == types


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        (lambda sim: sim.fail("token", 10014), "credentials", "FEISHU_APP_SECRET"),
        (lambda sim: sim.stop(), "credentials", "Check the network"),
        (lambda sim: sim.remove_scopes("im:message:send_as_bot"), "scopes", "send_as_bot"),
        (lambda sim: sim.remove_scopes("im:message:readonly"), "scopes", "im:message:readonly"),
        (lambda sim: sim.exhaust_quota(), "scopes", "FEISHU_WEBHOOK_URL"),
        (lambda sim: sim.refuse_sockets(), "socket", "proxy"),
    ],
)
def test_each_fault_names_its_fix_and_nothing_is_sent(phone, doctor, fault, name, words):
    fault(phone)
    _, failures = doctor("--no-send")
    assert list(failures) == [name] and words in failures[name]
    assert not phone.messages() and not any(call.counted for call in phone.calls)


def test_a_card_that_cannot_be_sent_ends_the_wait(phone, doctor, monkeypatch):
    monkeypatch.setenv("FEISHU_TARGET", "ou_of_another_app")
    _, failures = doctor("--wait", "never")
    assert list(failures) == ["card"] and "hitl setup" in failures["card"]


def test_a_group_needs_an_allowlist_and_its_scope(phone, doctor, monkeypatch):
    monkeypatch.setenv("FEISHU_TARGET", phone.group)
    phone.remove_scopes("im:message.group_msg")
    _, failures = doctor("--no-send")
    assert "FEISHU_ALLOWED_USERS" in failures["allowlist"] and "group_msg" in failures["scopes"]


def test_local_faults_are_named(doctor, hitl_here, project):
    (project / ".hitl").write_text("a file in the way")
    (project / "hitl.yaml").write_text("langauge: zh\n")
    assert "HITL_RUN_DIR" in doctor()[1]["log folder"]
    text = hitl_here("doctor").stdout
    assert "Fix: Did you mean 'language'?" in text and "Fix: Run: hitl setup" in text

    (project / "hitl.yaml").write_text("notify: on\n  broken: [\n")
    assert "hitl.yaml:2" in doctor()[1]["settings"]
