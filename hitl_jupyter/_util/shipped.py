"""Finds the files that ship beside the code: js/ and notebooks/."""

from pathlib import Path


def shipped(relative: str) -> Path:
    """A wheel holds them under `_assets`; an editable install reads them from the checkout."""
    package = Path(__file__).parent.parent
    packed = package / "_assets" / relative
    return packed if packed.exists() else package.parent / relative
