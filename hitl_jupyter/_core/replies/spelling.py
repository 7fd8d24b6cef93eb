"""The many ways to write one word, one number, or yes and no."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

# In this package patterns stay strings until they are needed: compiling would slow `%load_ext`.
_YES = (
    "yes|yeah|yep|y|okay|ok|true|approved?|confirm(?:ed)?|proceed|go ahead|continue"
    "|是的?|好的?|行|可以|对|批准|同意|确认|确定|继续"
)
_NO = (
    "nope|no|n|false|deny|denied|reject(?:ed)?|cancel|abort|stop"
    "|否决?|不(?:是|要|行|可以|同意|批准)?|拒绝|取消|停止"
)
_OUTRIGHT_NO = (
    r"(?:no|nope|not|never|don't|do not|cancel|abort|deny|decline|reject)\b|[不别否]|取消|拒绝"
)
_MILD_NO = r"(?:n|false|stop|keep|skip|leave|later|wait)\b|停止|保留|跳过"
_COURTESY = "please|thanks|thank you|谢谢|吧"
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"

_FOLDED = {
    **dict.fromkeys(map(ord, "‘’‚ʼ′´"), "'"),
    **dict.fromkeys(map(ord, "“”„«»「」"), '"'),
    **dict.fromkeys(map(ord, "‐‑‒–—―−"), "-"),
    **dict.fromkeys([*range(0x200B, 0x2010), 0xAD, 0xFEFF], ""),
    # Or NFKC would make 10³ into 103.
    **{ord(raised): f"^{digit}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    ord("。"): ".",
}


def plain(text: str) -> str:
    """Without what a keyboard or a chat app adds: width, case, curly quotes, a full stop."""
    # In pieces, since normalising a long run of accents takes quadratic time.
    pieces = (text[start : start + 600].translate(_FOLDED) for start in range(0, len(text), 600))
    text = " ".join("".join(unicodedata.normalize("NFKC", p) for p in pieces).casefold().split())
    text = text.lstrip("*`\"' ")
    return text if text.endswith("..") else text.rstrip("*`\"'.! ")  # "yes…" is no plain yes


def squeezed(word: str) -> str:
    """The same for "roll back", "roll-back" and "rollback", but not for "1 2" and "12"."""
    word = word.replace("\\", "/").removeprefix("./").rstrip("/") or word
    joins = r"(?<=[^\W\d_])[ _](?=[^\W_])|(?<=[^\W\d_])(?<!\de)-(?=[^\W_])|(?<=\d)[ _-](?=[^\W\d_])"
    return re.sub(joins, "", word)


def number(word: str) -> Decimal | None:
    """`word` has been through `plain`."""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?:_\d{3})+", word):
        word = word.replace(",", "").replace("_", "")
    try:
        return Decimal(word) if re.fullmatch(NUMBER, word) else None
    except InvalidOperation:  # an exponent beyond any float's
        return None


def yes_or_no(text: str) -> bool | None:
    """The whole text is a yes or a no, as "Yes, go ahead" and "no thanks" are."""
    word = plain(text)
    for meaning, words in ((True, _YES), (False, _NO)):
        if re.fullmatch(f"(?:{words})(?:[,.!]? ?(?:{_COURTESY})|, ?(?:{words})){{0,2}}", word):
            return meaning
    return None


def begins_with_yes(text: str) -> bool:
    """As "Yes, delete it" does."""
    return re.match(f"(?:{_YES})(?![a-z0-9'])", plain(text)) is not None


def noes(options: Sequence[set[str]], question: str) -> set[int]:
    """Of options, each given by its names, those that are the no of a yes/no pair."""
    words = [{_bare(name) for name in names} - {""} for names in options]
    if len(words) != 2:  # with more options, "stop" is an action and not a no
        senses = [set(map(sense, names)) for names in words]
        has_yes = any(True in each for each in senses)
        return {i for i, each in enumerate(senses) if has_yes and each - {None} == {False}}
    asked = plain(question[:200])

    def is_no(names: set[str], others: set[str]) -> bool:
        if any(re.match(_OUTRIGHT_NO, name) for name in names):
            return True
        # Beside "yes", or beside the verb that the question proposes, as in "Delete it?".
        verbs = tuple(name.split()[0] for name in others)
        is_proposed = asked.startswith(verbs) and not re.search(" or |还是", asked)
        beside_yes = is_proposed or any(sense(name) or yes_or_no(name) for name in others)
        return beside_yes and any(re.match(_MILD_NO, name) for name in names)

    found = {index for index in (0, 1) if is_no(words[index], words[1 - index])}
    return found if len(found) == 1 else set()


def _bare(label: str) -> str:
    """Without a leading ✅."""
    return re.sub(r"^\W+", "", plain(label))


def sense(label: str) -> bool | None:
    """Whether an option is yes or no in so many words, as "Y" and "No, keep them" are."""
    found = re.match(r"(?:(yes|y|true|是的?)|no|n|false|否|不)(?:$|[,:;!]| ?\(| - )", _bare(label))
    return found and bool(found[1])
