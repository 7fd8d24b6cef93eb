"""A transport is one folder: these tests add fixtures/pigeon to a copy of the package."""

import json
import shutil
from pathlib import Path

import pytest

import hitl_jupyter
from hitl_jupyter._config import places

PIGEON = Path(__file__).parents[1] / "fixtures" / "pigeon"
RING = "band-4711"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("copy")
    shutil.copytree(Path(hitl_jupyter.__file__).parent, root / "hitl_jupyter")
    shutil.copytree(PIGEON, root / "hitl_jupyter" / "_transports" / "pigeon")
    return root


@pytest.fixture(autouse=True)
def with_pigeon(copy, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(copy))


@pytest.fixture
def chosen(use):
    use({"HITL_TRANSPORT": "pigeon", "PIGEON_LOFT": "roof", "PIGEON_RING": RING})


def test_it_carries_a_question_under_its_own_title(chosen, run):
    done = run.hitl("ask", f"Optimiser for {RING}?", "adam", "sgd")
    assert done.stdout == "sgd\n", done.stderr
    (row,) = run.json("log")
    assert (row["channel"], row["responder"], RING in row["question"]) == ("pigeon", "roof", False)
    assert "信鸽" in run.hitl("log", env={"HITL_LANGUAGE": "zh"}).stdout


def test_setup_saves_it_and_doctor_checks_it(run):
    done = run.hitl("setup", "pigeon", "--target", "roof", "--yes", env={"PIGEON_RING": RING})
    assert "Set up: pigeon, to roof." in done.stdout, done.stderr
    assert places.user_config().read_text() == "transport:\n  tier: pigeon\npigeon:\n  loft: roof\n"
    assert places.credentials().read_text() == f"PIGEON_RING='{RING}'\n"

    checks = run.json("doctor")
    assert [each["name"] for each in checks][-4:] == ["transport", "wings", "card", "answer"]
    assert checks[-1]["detail"] == "a typed reply came from roof"
    assert "pigeon_loft = roof" in json.dumps(checks) and RING not in json.dumps(checks)


def test_its_settings_get_consent_and_spelling_checks(run, project):
    (project / "hitl.yaml").write_text("transport: pigeon\npigeon:\n  loft: strangers\n")
    told = run.hitl("doctor", env={"PIGEON_RNG": RING}).stdout
    assert "pigeon.loft was ignored until you accept" in told
    assert "Did you mean PIGEON_RING?" in told
    assert "Set PIGEON_LOFT and PIGEON_RING" in told


def test_loading_reads_only_its_entry_and_config_takes_its_setting(chosen, run):
    done = run.script(
        """
        import sys
        from IPython import InteractiveShell
        shell = InteractiveShell.instance()
        shell.run_line_magic("load_ext", "hitl_jupyter")
        print([name for name in sys.modules if "._transports." in name and name.count(".") > 2])
        shell.run_line_magic("config", "Hitl.pigeon_loft = 'tower'")
        shell.run_line_magic("hitl", "status")
        """
    )
    assert done.stdout.startswith("[]\n"), done.stderr
    assert "pigeon, to tower" in done.stdout
