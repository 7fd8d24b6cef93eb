"""Our sentences, in English and in Chinese."""

from . import asking, pages

LANGUAGES = ("en", "zh")
_WORDS = asking.WORDS | pages.WORDS


def say(language: str, key: str, **values: object) -> str:
    text = _WORDS[key][LANGUAGES.index(language) if language in LANGUAGES else 0]
    return text.format(**values) if values else text


def channel_name(language: str, channel: str) -> str:
    key = f"channel_{channel}"
    return say(language, key) if key in _WORDS else channel.capitalize()
