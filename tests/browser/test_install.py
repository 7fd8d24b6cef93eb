"""The package as users get it: outside the checkout, in a new environment, with no Node."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.lab import Notebook
from support.processes import ROOT


def build_wheel(folder):
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl")).as_uri()


@pytest.mark.install
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_install_runs_the_demo_and_shows_a_working_dialog(source, tmp_path, pages, run):
    url = build_wheel(tmp_path / "dist") if source == "wheel" else f"git+file://localhost{ROOT}"
    binaries = tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", binaries.parent], check=True)
    for tool in ("git", "git-upload-pack", "sh"):
        (binaries / tool).symlink_to(Path(shutil.which(tool)))
    no_node = {"PATH": str(binaries), "PYTHONPATH": ""}
    install = run.start(binaries / "pip", "install", f"hitl-jupyter[demo] @ {url}", env=no_node)
    result = run.finish(install, timeout=800)
    assert result.returncode == 0, result.stderr

    demo = run.start(binaries / "hitl", "demo", "--dir", "tour", "--no-browser", env=no_node)
    notebook_url, phone_url = (demo.stdout.readline().split()[1] for _ in range(2))
    book = Notebook(pages.new_page(), notebook_url)
    book.run_all()
    book.floating.get_by_role("button", name="0.05", exact=True).click()
    expect(book.receipts.first).to_contain_text("Answered")
    phone = pages.new_page()
    phone.goto(phone_url)
    expect(phone.get_by_role("button", name="Roll back")).to_be_visible(timeout=90_000)
