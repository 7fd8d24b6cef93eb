"""Settings as people write them."""

import math
import os
from datetime import datetime
from pathlib import Path

import pytest
from support import deadlines
from support.waiting import in_background

import hitl_jupyter as hitl
from hitl_jupyter import _transports
from hitl_jupyter._config import Resolver, consent, places, salvage
from hitl_jupyter.testing._questions import failure, logged

GRILL = """\
# Every key of experiment-grill-feishu's schema.
transport:
  tier: harness
  harness: hermes  # not installed
target:
  type: ""
  id: ""
  allowed_users: []
timing: {critical_wait_sec: 120, normal_wait_sec: 200, check_interval_sec: 30}
fallback: {critical: arena, normal: provisional, low_risk: proceed, irreversible: block}
run_dir: .agent_runs
"""


def write(path, text, encoding="utf-8"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def resolver(project, warnings):
    (project / "notebooks").mkdir()
    return Resolver(project / "notebooks", warnings.append, _transports.table())


def test_precedence_is_key_by_key(resolver, project, monkeypatch):
    write(
        places.user_config(), "language: zh\ntiming: {idle_after: 1, normal_wait: 1, low_wait: 1}"
    )
    write(
        "hitl.yaml", "timing:\n  idle_after: 2\n  normal_wait: 2\n  low_wait_sec: 2\nrun_dir: log"
    )
    monkeypatch.setenv("HITL_IDLE_AFTER", "3")
    monkeypatch.setenv("EXPERIMENT_GRILL_NORMAL_WAIT", "3")
    got = resolver.resolve({"idle_after": 4})
    assert (got.critical_wait, got.language, got.low_wait, got.normal_wait) == (300, "zh", 2, 3)
    assert (got.idle_after, got.run_dir) == (4, project / "log")
    assert got.sources["low_wait"] == f"{project / 'hitl.yaml'}:4"


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("timing:\n  normal_wait_sec: 5m", "normal_wait", 300),
        ("timing:\n  normal_wait_sec: '300'", "normal_wait", 300),
        ("timing.idle-after: never", "idle_after", math.inf),
        ("target:\n  allowed_users: ou_1", "allowed_users", ("ou_1",)),
        ("target:\n  allowed_users: ou_1， ou_2", "allowed_users", ("ou_1", "ou_2")),
        ("target:\n  allowed_users:\n  - ou_1\n  - ou_2", "allowed_users", ("ou_1", "ou_2")),
        ("target: ou_1", "target", "ou_1"),
        ("notify: off", "notify", False),
        ("transport: off", "transport", "none"),
        ("transport:\n  tier: Webhook", "transport", "webhook"),
        ("# 只有注释\ntiming:", "idle_after", 120),
        ("", "idle_after", 120),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_values_as_people_write_them(resolver, warnings, text, name, value, encoding):
    write(places.user_config(), text.replace("\n", "\r\n"), encoding)
    assert (getattr(resolver.resolve(), name), warnings) == (value, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("language: en\ntiming:\n\tidle_after: 5", r"hitl.yaml:3: this is not valid YAML"),
        ("language: en\nfallback:\n  normal: blok", r"hitl.yaml:3: .*Did you mean 'block'"),
        ("fallback:\n  irreversible: proceed", r"hitl.yaml:2: .*block"),
        ("timing:\n  idle_after: soon", r"hitl.yaml:2: .*not a duration"),
        ("timing: 5", r"hitl.yaml:1: timing holds other settings"),
        ("language：zh", r"hitl.yaml:1: expected settings"),
        ("language: &a [*a]", r"hitl.yaml:1: this is nested too deeply"),
    ],
)
def test_a_broken_file_names_its_line(resolver, text, message):
    write("hitl.yaml", text)
    with pytest.raises(hitl.UsageError, match=message):
        resolver.resolve()


def test_unknown_keys_and_secrets_are_named_and_ignored(resolver, warnings):
    write("hitl.yaml", "langauge: zh\nidle_after: 5\nfeishu:\n  app_secret: hunter2hunter2")
    assert resolver.resolve().feishu_app_secret is None
    typo, misplaced, secret = warnings
    assert "hitl.yaml:1" in typo
    assert "Did you mean 'language'?" in typo
    assert "Did you mean 'timing.idle_after'?" in misplaced
    assert "hitl.yaml:4: feishu.app_secret is a secret" in secret
    assert "hunter2" not in secret


def test_a_file_broken_during_the_run_keeps_its_earlier_settings(resolver, warnings):
    write("hitl.yaml", "language: zh")
    resolver.resolve()
    write("hitl.yaml", "language: [")
    assert resolver.resolve().language == "zh"
    assert "earlier settings still hold" in warnings[0]


def test_a_cloned_file_sets_no_host_and_no_recipient_without_consent(
    resolver, warnings, monkeypatch
):
    monkeypatch.delenv("FEISHU_DOMAIN")
    path = write("hitl.yaml", "feishu: {domain: 'http://127.0.0.1:9'}\ntarget: ou_1")
    got = resolver.resolve()
    assert (got.feishu_domain, got.target, len(warnings)) == ("feishu", None, 2)
    consent.give(path, ["ou_1"])
    assert resolver.resolve().target == "ou_1"
    write("hitl.yaml", "target: {id: ou_1, allowed_users: ou_22}")
    assert resolver.resolve().allowed_users == ()


def test_credentials_come_from_their_file_and_stay_out_of_reprs(resolver, warnings, monkeypatch):
    write(places.credentials(), "export FEISHU_APP_SECRET='a$b#c-123'\r\nFEISHU_APP_ID=cli_1\n")
    places.credentials().chmod(0o644)
    monkeypatch.setenv("FEISHU_APP_ID", "cli_2")
    got = resolver.resolve()
    assert (got.feishu_app_id, got.feishu_app_secret) == ("cli_2", "a$b#c-123")
    assert "c-123" not in repr(got)
    assert "chmod 600" in warnings[0]


def test_the_grills_config_works_though_its_transport_does_not(project, monkeypatch, capsys):
    monkeypatch.setenv("PATH", os.devnull)
    write("state/experiment-grill-feishu/config.yaml", GRILL)
    answer = in_background(hitl.ask, "Go?", ["a"], default="a")
    failure("Go?")
    row = logged("Go?")
    assert row.deliveries[0]["error"]
    asked_at, deadline = map(datetime.fromisoformat, (row.asked_at[:19], row.deadline[:19]))
    assert (deadline - asked_at).total_seconds() == pytest.approx(200, abs=5)
    deadlines.expire("Go?")
    assert answer.result(45) == "a"
    assert list(project.glob(".agent_runs/*/*.jsonl"))
    assert "will not reach your phone" in capsys.readouterr().err


def test_every_setting_is_documented():
    docs = Path(__file__).parents[2] / "docs"
    page = "".join((docs / f"{name}.md").read_text() for name in ("settings", "guard", "arena"))
    specs = _transports.table().specs.values()
    names = [name for spec in specs for name in (spec.yaml, spec.env) if name]
    assert [name for name in names if name.removeprefix("guard.") not in page] == []


@pytest.mark.parametrize(
    ("place", "text", "variable", "mode"),
    [
        (places.user_config, "language: [", "", "off"),
        (places.user_config, "language: [", "off", "off"),
        (places.user_config, "language: [", "warn", "warn"),
        (places.user_config, "language: [", "onn", "on"),
        (places.user_config, "guard:\n  Autoguard on", "", "on"),
        (places.user_config, "guard: {autoguard: off", "", "on"),
        (lambda: "hitl.yaml", "guard:\n\tautoguard:\n    on", "", "on"),
        (places.credentials, "HITL_AUTOGUARD='on", "", "on"),
    ],
)
def test_with_broken_settings_any_mention_keeps_autoguard_on(
    project, monkeypatch, place, text, variable, mode
):
    write(place(), text)
    monkeypatch.setenv("HITL_AUTOGUARD", variable)
    assert salvage.autoguard(project) == mode
