"""Our sentences, in English and in Chinese."""

from __future__ import annotations

from . import asking, forms, pages, runs

LANGUAGES = ("en", "zh")
# Keys that end in a stored value, where a later release may have added one.
_OPEN_ENDED = ("status", "by", "because", "risk", "severity", "channel", "run", "cause")


class Wording:
    """Sentences by key, each in every language. Call it to get one with its values filled in."""

    def __init__(self, sentences: dict[str, tuple[str, str]]) -> None:
        self._sentences = sentences

    def __call__(self, language: str, key: str, **values: object) -> str:
        if key not in self._sentences:
            family, _, name = key.removeprefix("report_").partition("_")
            if family in _OPEN_ENDED:
                return name.capitalize()
        text = self._sentences[key][LANGUAGES.index(language) if language in LANGUAGES else 0]
        return text.format(**values) if values else text

    def extended(self, sentences: dict[str, tuple[str, str]]) -> Wording:
        """These and a package's own sentences, which win where a key is in both."""
        return Wording(self._sentences | sentences)


say = Wording(asking.WORDS | forms.WORDS | pages.WORDS | runs.WORDS)
# The registry of transports, which lies above, fills this in once.
_titles: dict[str, tuple[str, str]] = {}


def add_channel_titles(titles: dict[str, tuple[str, str]]) -> None:
    _titles.update(titles)


def channel_name(language: str, channel: str) -> str:
    if channel in _titles:
        return Wording(_titles)(language, channel)
    return say(language, f"channel_{channel}")
