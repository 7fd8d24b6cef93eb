"""What receipts, the log's table and the report share, so that a status looks alike in all."""

import html

# Dark enough for white text, and bright enough to show on a dark page.
_GREEN, _AMBER, _RED, _GREY = "#15803d", "#b45309", "#c62828", "#64748b"
_LOOKS = {
    "answered": ("✓", _GREEN),
    "approved": ("✓", _GREEN),
    "denied": ("✕", _RED),
    "provisional": ("◐", _AMBER),
    "overturned": ("↺", "#7c3aed"),
    "blocked": ("■", _RED),
    "abandoned": ("■", _RED),
    "pending": ("…", "#2563eb"),
    "cancelled": ("–", _GREY),
    "replayed": ("↻", _GREY),
    "scripted": ("↻", _GREY),
    "finished": ("✓", _GREEN),
    "failed": ("✕", _RED),
    "died": ("✕", _RED),
    "stopped": ("■", _GREY),
    "stalled": ("…", _AMBER),
    "unended": ("…", _GREY),
}
_UNKNOWN = "?", _GREY  # a later release may have written it


def colour(status: str) -> str:
    return _LOOKS.get(status, _UNKNOWN)[1]


def pill(status: str, text: str) -> str:
    """A status badge. Its own background keeps it readable in any theme, with no style sheet."""
    return (
        f'<span style="background-color:{colour(status)};color:#fff;border-radius:10px;'
        'padding:1px 8px;margin-right:6px;font-size:0.85em;font-weight:600;white-space:nowrap">'
        f"{_LOOKS.get(status, _UNKNOWN)[0]} {html.escape(text)}</span>"
    )


def escape(text: str) -> str:
    """Text for a notebook's HTML output, where MathJax reads "$5 or $6" as a formula."""
    quiet = '<span class="tex2jax_ignore mathjax_ignore"><span>{}</span></span>'
    escaped = html.escape(text)
    return quiet.format(escaped) if "$" in text or "\\" in text else escaped
