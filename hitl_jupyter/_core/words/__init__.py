"""Our sentences, in English and in Chinese."""

from . import asking, pages

LANGUAGES = ("en", "zh")
_WORDS = asking.WORDS | pages.WORDS


# Keys that end in a stored value, where a later release may have added one.
_OPEN_ENDED = ("status", "by", "because", "risk", "severity", "channel")


def say(language: str, key: str, **values: object) -> str:
    family, _, name = key.removeprefix("report_").partition("_")
    if key not in _WORDS and family in _OPEN_ENDED:
        return name.capitalize()
    text = _WORDS[key][LANGUAGES.index(language) if language in LANGUAGES else 0]
    return text.format(**values) if values else text


def channel_name(language: str, channel: str) -> str:
    return say(language, f"channel_{channel}")
