"""Reads SQL by its tokens, so that comments, literals and prose give no finding."""

import re
from collections.abc import Callable, Iterator

from .marks import HOLE, SOME
from .model import Site
from .recorder import Recorder

# A quick test first, so that most strings never reach the slow lexer.
_VERBS = re.compile(
    r"(?i)\b(?:drop|truncate|delete|update|merge|replace|overwrite|grant|revoke|alter)\b"
)
_LONGEST = 2000  # words of a statement; the patterns take too long on more
_OPENERS = ("WITH", "INSERT", "UPDATE", "MERGE", "BEGIN", "DECLARE", "DO", "CREATE", "EXPLAIN")
_NAME = r"[^\s,()]+(?: \. [^\s,()]+)*"
_KIND = (
    r"(?:(?:MATERIALIZED|EXTERNAL|FOREIGN|SEARCH|VECTOR|SNAPSHOT) )?(?:TABLE|DATABASE|SCHEMA|VIEW"
    r"|INDEX|MODEL|KEYSPACE|CATALOG|FUNCTION|PROCEDURE|SEQUENCE|TRIGGER|EXTENSION|TYPE|STAGE)"
)
# A statement may also begin within a block, or within or after a WITH clause.
_START = r"(?:^|(?<=[()] )|(?<=\bBEGIN )|(?<=\bTHEN )|(?<=\bELSE )|(?<=\bDO )|(?<=\bANALYZE ))"
_STATEMENTS = [
    (rule, re.compile(_START + pattern, re.IGNORECASE))
    for rule, pattern in (
        ("drop-table", rf"DROP {_KIND} (?:IF EXISTS )?({_NAME}(?: , {_NAME})*)"),
        ("drop-table", rf"TRUNCATE (?:TABLE )?(?:ONLY )?({_NAME})(?:$| ,| CASCADE| RESTART| PART)"),
        ("drop-table", rf"ALTER TABLE (?:IF EXISTS )?({_NAME}) DROP (?!CONSTRAINT)"),
        ("drop-table", rf"CREATE OR REPLACE TABLE ({_NAME})"),
        ("drop-table", rf"INSERT OVERWRITE (?:TABLE |INTO )?({_NAME})"),
        (
            "delete-rows",
            rf"DELETE (?:\w+ )?FROM (?:ONLY )?({_NAME})(?: AS)?(?: \w+)?"
            r"(?:$| \)| (?:WHERE|USING|RETURNING|LIMIT|ORDER|JOIN|INNER|LEFT)\b)",
        ),
        ("delete-rows", rf"DELETE ({_NAME}) WHERE "),
        (
            "update-rows",
            rf"UPDATE (?:OR \w+ |ONLY )?({_NAME})(?: AS)?(?: \w+)?(?: .*JOIN .*)? SET ",
        ),
        ("update-rows", rf"(?:MERGE|REPLACE|INSERT OR REPLACE) INTO ({_NAME})"),
        ("update-rows", rf"MERGE ({_NAME}) .*USING "),
        ("update-rows", rf"INSERT INTO ({_NAME}) .*(?:DO|KEY) UPDATE "),
        ("change-credentials", rf"(?:ALTER|DROP) (?:USER|ROLE) (?:IF EXISTS )?({_NAME})"),
        ("change-permissions", rf"(?:GRANT|REVOKE) .* ON (?:TABLE )?({_NAME}) .*(?:TO|FROM) "),
    )
]


def scan(source: str, recorder: Recorder, site_at: Callable[[int, int], Site]) -> None:
    """`site_at` takes a statement's first and last lines, from 0."""
    if not _VERBS.search(source):
        return
    for words, first, last in _statements(source.replace(SOME, "")):
        statement = " ".join(words[:_LONGEST])
        if statement.upper().startswith("EXPLAIN") and "ANALYZE" not in statement.upper():
            continue
        for rule, pattern in _STATEMENTS:
            if found := pattern.search(statement):
                name = found[1].replace(" . ", ".").replace(" , ", ", ")
                recorder.report(rule, site_at(first, last), subject=name.replace("_hole_", HOLE))
                break
        else:
            if any(map(_VERBS.match, words[_LONGEST:])) and words[0].upper().startswith(_OPENERS):
                recorder.give_up(site_at(first, last))


def _statements(source: str) -> Iterator[tuple[list[str], int, int]]:
    from sqlparse import lexer, tokens

    words: list[str] = []
    line = first = last = 0
    joined = False
    # An interpolated name, as ours or a template's, must read as one word.
    source = re.sub(rf"{HOLE}|\{{\{{.*?\}}\}}", "_hole_", source)
    for kind, value in lexer.tokenize(source):  # type: ignore[no-untyped-call]
        if value == ";":
            yield words, first, last
            words = []
        elif kind in tokens.Whitespace or kind in tokens.Comment:
            joined = False
        else:
            first, last = first if words else line, line + value.count("\n")
            value = "''" if kind in tokens.String.Single else value
            value = " ".join(value.split()) if kind in tokens.Keyword else "_".join(value.split())
            separate = value in "(),."
            if joined and words and not separate:  # as in my-project or {name}
                words[-1] += value
            else:
                words.append(value)
            joined = not separate
            line = last
            continue
        line += value.count("\n")
    yield words, first, last
