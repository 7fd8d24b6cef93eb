"""A headless Chromium for the browser tests."""

import shutil
from pathlib import Path

from playwright.sync_api import Browser, BrowserContext, Playwright

# Left alone, Chromium calls home at every start.
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The headless shell comes first: it draws no toolbar, and starts fewer processes for each page.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def _options() -> dict:
    """For the Chromium on PATH, else Playwright's own."""
    executable = next(filter(None, map(shutil.which, _NAMES)), None)
    return {"executable_path": executable, "headless": True, "args": _QUIET}


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(**_options())


def launch_with_profile(playwright: Playwright, folder: Path) -> BrowserContext:
    """Only a profile on disk keeps JupyterLab's compiled scripts for the next page."""
    viewport = {"width": 1280, "height": 800}
    return playwright.chromium.launch_persistent_context(folder, viewport=viewport, **_options())
