"""Another package's chat: the manual's example, built and installed outside this project."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.manual import code_blocks
from support.matrix import Homeserver
from support.processes import ROOT
from support.waiting import until
from support.watching import Runs

from hitl_jupyter import channels
from hitl_jupyter._config import places

CHAT, PROJECT, TESTS = (text for _, text in code_blocks(ROOT / "docs" / "channels.md"))
USER = "@user:test"
CONFTEST = """
import pytest
from support.matrix import Homeserver

@pytest.fixture
def homeserver():
    with Homeserver() as server:
        yield server
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    (source / "hitl_matrix.py").write_text(CHAT)
    (source / "pyproject.toml").write_text(PROJECT + '\nbroken = "hitl_matrix:Matrix"')
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "--python", sys.executable]
    flags = ["--offline", "--no-cache", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([*install, *flags, source], check=True)
    return site


@pytest.fixture(autouse=True)
def installed(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)


@pytest.fixture
def homeserver():
    with Homeserver() as server:
        yield server


def test_the_interface_and_its_example_are_small():
    public = [name for name in vars(channels) if not name.startswith("_")]
    assert sorted(public) == sorted(channels.__all__) and len(public) <= 12
    assert len(CHAT.splitlines()) < 100


@pytest.mark.peers
def test_the_example_passes_the_contract_in_a_project_of_its_own(run, project, monkeypatch):
    (project / "test_matrix.py").write_text(TESTS)
    (project / "conftest.py").write_text(CONFTEST)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    done = run.finish(run.start(sys.executable, "-m", "pytest", "-q"), timeout=170)
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 12


@pytest.mark.install
def test_setup_saves_its_settings_and_the_watcher_is_given_them(homeserver, run, tmp_path):
    given = {"MATRIX_URL": homeserver.url, "MATRIX_TOKEN": homeserver.token}
    done = run.hitl("setup", "matrix", "--target", "!r:test", "--allow", USER, "--yes", env=given)
    assert f"Set up: matrix, to !r:test, answered by {USER}." in done.stdout, done.stderr
    assert places.credentials().read_text() == f"MATRIX_TOKEN='{homeserver.token}'\n"

    code = (
        f"hitl.watch(name='sft {homeserver.token}'); hitl.progress(7); print(flush=True); input()"
    )
    process = Runs(run, tmp_path).start("night", code)
    process.stdout.readline()
    process.kill()
    (card,) = until(lambda: homeserver.from_bot("SIGKILL"))
    assert "sft [redacted]" in card["content"]["body"]
    assert process.stderr.read() == ""  # such as a warning about its settings


def test_loading_scans_for_no_package_and_a_bad_name_stops_no_question(run):
    done = run.script(
        """
        import importlib.metadata, os, sys
        from IPython import InteractiveShell
        scan, groups = importlib.metadata.entry_points, []
        importlib.metadata.entry_points = lambda **how: groups.append(how) or scan(**how)
        sys.modules["pytest"] = None
        os.environ["HITL_TRANSPORT"] = "slack"
        InteractiveShell.instance().run_line_magic("load_ext", "hitl_jupyter")
        from hitl_jupyter.testing import *
        print(groups, {"slack_sdk", "apprise", "hitl_matrix"} & {*sys.modules})
        for name in ("matrx", "broken"):
            os.environ["HITL_TRANSPORT"] = name
            print(hitl.ask(name, ["adam", "sgd"], default="sgd", timeout=0.1))
        """
    )
    assert done.stdout.startswith("[] set()\n") and done.stdout.count("sgd\n") >= 2, done.stderr
    assert re.search(r"no transport 'matrx'\. Correct HITL_TRANSPORT.*mean 'matrix'", done.stderr)
    assert re.search(r"'broken' cannot be loaded .*is not a Service.* Reinstall", done.stderr)
