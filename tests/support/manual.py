"""The manual's Markdown, as tests read it."""

import re

from support.processes import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)\n *```$", re.DOTALL | re.MULTILINE)


def code_blocks(page):
    """Each fenced block's language and text, in order."""
    text = page.read_text(encoding="utf-8")
    blocks = _BLOCK.findall(text)
    assert 2 * len(blocks) == text.count("```"), f"{page} has a fence that was not understood"
    return blocks


def prose(page):
    """The page without its fenced blocks."""
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))
