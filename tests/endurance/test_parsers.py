import re

import pytest
from endurance import parsers
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hitl_jupyter import UsageError
from hitl_jupyter._cli import parser

seeded = settings(max_examples=300)
AWKWARD = st.text(st.sampled_from("ab \t\"'“”\\-=#$?{}") | st.characters(), max_size=12)
BARE = st.from_regex(r"[^\s\"'“-]\S*", fullmatch=True)
PIECES = st.sampled_from(
    [
        *("ask", "log", "answer", "review", "report", "replay", "pending", "away", "demo"),
        *("--", "-", "-h", "--json", "--default", "--default=", "--type", "--timeout", "--dir"),
        *("--max-provisional", "--overturn", "—type", "-1e-4", "5m", "%s", '"', "'", '""', "“"),
    ]
)


@st.composite
def written(draw):
    """A word, and one way to write it in a magic's line."""
    quote = draw(st.sampled_from(["", '"', "'"]))
    if not quote:
        return (draw(BARE),) * 2
    # A backslash is itself, so one before a quote has no spelling.
    word = draw(AWKWARD.filter(lambda text: f"\\{quote}" not in text + quote))
    flag = draw(st.sampled_from(["", "--why="]))
    return flag + word, flag + quote + word.replace(quote, f"\\{quote}") + quote


@seed(1)
@seeded
@given(st.lists(written(), max_size=6), st.sampled_from([" ", "  ", "\t"]))
def test_words_come_back_as_they_were_written(pairs, space):
    assert parser.split(space.join(text for _, text in pairs)) == [word for word, _ in pairs]


@seed(1)
@seeded
@given(AWKWARD)
def test_splitting_drops_nothing_but_spaces_quotes_and_their_escapes(line):
    def rest(text):
        return [c for c in text if not c.isspace() and c not in "\"'“”\\"]

    try:
        assert rest("".join(parser.split(line))) == rest(line)
    except UsageError as error:
        assert "is not closed" in str(error)


@seed(1)
@seeded
@given(st.lists(PIECES | AWKWARD, max_size=7), st.sampled_from(["", "ask ", "review ", "log "]))
def test_any_line_parses_or_gets_a_usage_error(pieces, start):
    parsers.magic_line((start + " ".join(pieces)).encode(errors="replace"))


@pytest.mark.parametrize("quote", "\"'")
def test_an_unclosed_quote_full_of_escapes_does_not_hang(quote):
    word = quote + f"a\\{quote}b" * 200  # a pattern that backtracks would take 2**200 steps
    assert parser.split(f"ask {word}") == ["ask", word]


@pytest.mark.parametrize("moment", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"])
def test_a_time_that_cannot_be_shown_costs_only_its_line(moment):
    journal = parsers.FIXTURE.read_bytes()
    times = list(re.finditer(rb"\d{4}-\d\d-\d\dT[\d:.]+Z", journal))
    assert times
    for found in times:
        parsers.journal(journal[: found.start()] + moment.encode() + journal[found.end() :])


@pytest.mark.parametrize("check", parsers.CHECKS, ids=lambda check: check.__name__)
@seed(1)
@settings(seeded, max_examples=100)
@given(data=st.data())
def test_the_fuzzers_checks_hold_on_spliced_input(check, data):
    good = data.draw(st.sampled_from(parsers.CHECKS[check]))
    start = data.draw(st.integers(0, len(good)))
    check(
        good[:start]
        + data.draw(st.binary(max_size=4))
        + good[start + data.draw(st.integers(0, 4)) :]
    )
