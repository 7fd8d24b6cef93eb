"""A headless Chromium for the browser tests."""

import shutil

from playwright.sync_api import Browser, Playwright

# Left alone, Chromium calls home at every start.
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def launch(playwright: Playwright) -> Browser:
    """Starts the Chromium on PATH, else Playwright's own."""
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    executable = next(filter(None, found), None)
    return playwright.chromium.launch(executable_path=executable, headless=True, args=_QUIET)
