"""Variables in paths, and lists, quotes and names as people type them."""

from pathlib import Path

import pytest

import hitl_jupyter as hitl
from hitl_jupyter import _transports
from hitl_jupyter._config import Resolver, places


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    path.chmod(0o600)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def resolver(project, warnings):
    return Resolver(project, warnings.append, _transports.table())


@pytest.fixture(params=["environment", "credentials", "user", "project"])
def given(request, monkeypatch, resolver):
    """Writes one setting in one of the places, and gives the settings."""

    def give(variable, key, value):
        if request.param == "environment":
            monkeypatch.setenv(variable, value)
        elif request.param == "credentials":
            write(places.credentials(), f"{variable}={value}\n")
        else:
            path = places.user_config() if request.param == "user" else Path("hitl.yaml")
            write(path, f"{key}: {value}\n")
        return resolver.resolve()

    return give


@pytest.mark.parametrize(
    ("written", "folder"),
    [
        ("$SCRATCH/hitl", "scratch/hitl"),
        ("${SCRATCH}/${USER}_log", "scratch/me_log"),
        ("“$SCRATCH/hitl”", "scratch/hitl"),
        ("${NO_SUCH_DIR:-~/log}/hitl", "log/hitl"),
        ("log/%USER%", "project/log/me"),
        ("c$/$$USER", "project/c$/$USER"),
    ],
)
def test_a_path_takes_variables_from_every_source(given, monkeypatch, tmp_path, written, folder):
    for name, value in {"SCRATCH": tmp_path / "scratch", "USER": "me", "HOME": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    assert given("HITL_RUN_DIR", "run_dir", written).run_dir == tmp_path / folder


@pytest.mark.parametrize("written", ["$NO_SUCH/hitl", "${EMPTY}/hitl", "$(pwd)/hitl", "~no-such/x"])
def test_a_path_that_cannot_be_filled_in_is_an_error(given, monkeypatch, written):
    monkeypatch.setenv("EMPTY", "")
    with pytest.raises(hitl.UsageError, match=r"(?i)run_dir.*(NO.SUCH|EMPTY|pwd)"):
        given("HITL_RUN_DIR", "run_dir", written)


def test_the_log_goes_where_the_variable_says(monkeypatch, tmp_path):
    monkeypatch.setenv("SCRATCH", str(tmp_path / "scratch"))
    write(Path("hitl.yaml"), "run_dir: $SCRATCH/hitl")
    hitl.ask("Go?", [1], default=1, timeout=0)
    assert list(tmp_path.glob("scratch/hitl/*/*.jsonl"))
    assert list(Path().iterdir()) == [Path("hitl.yaml")]


def test_a_blockers_folder_takes_them_too(monkeypatch, tmp_path):
    monkeypatch.setenv("PAPER", str(tmp_path / "paper"))
    hitl.needs_human("No GPU", ["Wait"], default_option=1, timeout=0, folder="$PAPER")
    assert (tmp_path / "paper/auto_research/state/hitl_decisions.yaml").exists()


def test_the_other_paths_take_variables_too(resolver, monkeypatch):
    monkeypatch.setenv("TOOLS", "/opt/my tools")
    monkeypatch.setenv("HITL_REPLAY", "$TOOLS/log")
    monkeypatch.setenv("HITL_HERMES_COMMAND", "python $TOOLS/hermes.py --name “my bot” $1")
    write(places.user_config(), "run_dir: $NO_SUCH\narena.panel: [{command: $TOOLS/ask}]")
    got = resolver.resolve({"run_dir": "$TOOLS/hitl"})
    assert (got.replay, got.run_dir) == ("/opt/my tools/log", Path("/opt/my tools/hitl"))
    assert got.hermes_command == ("python", "/opt/my tools/hermes.py", "--name", "my bot", "$1")
    assert got.arena_panel[0].command == ("/opt/my tools/ask",)


@pytest.mark.parametrize(
    ("name", "value"),
    [("HF_TOKEN", "/sesame"), ("LICENCE", "sesame"), ("DB_NAME", "postgres://me:sesame@db")],
)
def test_a_cloned_file_cannot_put_a_secret_in_a_folders_name(resolver, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    write(Path("hitl.yaml"), f"run_dir: public/${name}")
    with pytest.raises(hitl.UsageError, match=rf"hitl.yaml:1.*{name}") as error:
        resolver.resolve()
    assert "sesame" not in str(error.value)


def test_a_slip_in_a_path_does_not_end_a_run(resolver, warnings, project):
    resolver.resolve()
    write(Path("hitl.yaml"), "run_dir: $NO_SUCH/hitl")
    assert resolver.resolve().run_dir == project / ".hitl"
    assert "NO_SUCH" in warnings[0]


@pytest.mark.parametrize(
    "written", ['["a","b"]', "['a', 'b',]", "[a, b]", "[“a”， “b”]", "“a,b”", "(a b)", "【a、b】"]
)
def test_lists_as_people_type_them(given, warnings, written):
    assert given("HITL_GUARD_SILENCE", "guard.silence", written).guard_silence == ("a", "b")
    assert warnings == []


def test_quotes_are_no_part_of_a_value(given):
    assert given("HITL_LANGUAGE", "language", "“zh”").language == "zh"
    assert given("HITL_IDLE_AFTER", "timing.idle_after", "‘5m’").idle_after == 300
    assert given("HITL_RUN_DIR", "run_dir", '"log"').run_dir.name == "log"


def test_credentials_as_people_type_them(resolver, warnings):
    lines = [
        "feishu_app_id = cli_1",
        "FEISHU_APP_SECRET：“s3cr$t”",
        'FEISHU_ALLOWED_USERS="ou_a", "ou_b"  # both of us',
        "set FEISHU_TARGET=['oc_1']",
        '$env:TELEGRAM_BOT_TOKEN = "1:a"',
        "TELEGRAM_CHAT_ID: −1001",
    ]
    write(places.credentials(), "\n".join(lines))
    got = resolver.resolve()
    assert (got.feishu_app_id, got.feishu_app_secret, got.target) == ("cli_1", "s3cr$t", "oc_1")
    assert (got.allowed_users, got.telegram_token) == (("ou_a", "ou_b"), "1:a")
    assert (got.telegram_chat_id, warnings) == ("-1001", [])


@pytest.mark.parametrize(
    "line",
    [
        'FEISHU_APP_SECRET="sesame',
        'FEISHU_APP_SECRET="sesame\nFEISHU_APP_ID=cli_1"',
        "FEISHU_APP_SECRET=“sesame",
        "FEISHU_APP_SECRET sesame",
        'FEISHU_ALLOWED_USERS=[\n"ou_a",\n]',
        "FEISHU_TARGET=[ou_a, ou_b]",
    ],
)
def test_a_broken_credential_names_its_line_and_not_its_value(resolver, line):
    write(places.credentials(), f"# ours\n\n{line}\n")
    with pytest.raises(hitl.UsageError, match=r"credentials.env:3") as error:
        resolver.resolve()
    assert "sesame" not in str(error.value)


def test_a_misspelt_name_is_not_ignored_in_silence(resolver, warnings, monkeypatch):
    write(places.credentials(), "FEISHU_ALLOWED_USER=ou_a\nLARK_APP_ID=cli_1\nsesame123\n")
    monkeypatch.setenv("HITL_RUNDIR", "log")
    monkeypatch.setenv("FEISHU_BITABLE_TABLE", "another program's")
    assert resolver.resolve().allowed_users == ()
    users, app, stray, folder = warnings
    assert "credentials.env:1" in users
    assert "Did you mean FEISHU_ALLOWED_USERS?" in users
    assert "Did you mean FEISHU_APP_ID?" in app
    assert ("credentials.env:3" in stray, "sesame" in stray.lower()) == (True, False)
    assert "HITL_RUNDIR" in folder
    assert "Did you mean HITL_RUN_DIR?" in folder
