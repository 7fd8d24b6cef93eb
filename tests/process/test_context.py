"""What is kept of the context: no secret, both ends, and what the options name."""

import collections
import dataclasses
import json

import numpy
import pandas
import pytest
from support.files import all_text

import hitl_jupyter as hitl
from hitl_jupyter._asking.context import snapshot
from hitl_jupyter._core.redaction import Redactor

Login = collections.namedtuple("Login", "user password")
FIELDS = {"user": "alice", "password": "sesame"}


@dataclasses.dataclass
class Client:
    user: str
    api_key: object


class Connection:
    def __init__(self):
        self.password = "sesame"

    def __repr__(self):
        return f"<alice/{self.password}>"


def shown(context, names=(), redact=None):
    blocks = snapshot(context, redact or Redactor(), names)
    return "\n".join(line for b in blocks for line in (b.title, *map(" | ".join, b.rows), b.text))


HOLDERS = {
    "Series": pandas.Series(FIELDS),
    "named Series": pandas.Series({"alice": "sesame"}, name="api_key"),
    "namedtuple": Login("alice", "sesame"),
    "bytes": FIELDS | {"password": b"sesame"},
    "number": FIELDS | {"password": 735911},
    "list": FIELDS | {"password": ["sesame", {"old": 735911}]},
    "bytes as a key": {b"user": "alice", b"password": "sesame"},
    "dataclass": Client("alice", bytearray(b"sesame")),
    "object": Connection(),
    "column": pandas.DataFrame([FIELDS | {"api_key": 735911}]),
    "index": pandas.DataFrame([FIELDS]).set_index("password"),
    "index label": pandas.DataFrame([FIELDS]).T,
    "levels": pandas.Series({("db", "user"): "alice", ("db", "password"): "sesame"}),
    "first cell": pandas.DataFrame(FIELDS.items(), columns=["name", "value"]),
    "pairs": list(FIELDS.items()),
    "items": FIELDS.items(),
    "deque": collections.deque([Login("alice", "sesame")]),
    "set": {Login("alice", 735911)},
    "records": [FIELDS] * 3,
    "structured array": numpy.array([("alice", "sesame")], [(name, "U9") for name in FIELDS]),
    "arguments": ["train.py", "--user", "alice", "--password", "sesame"],
    "login": ["alice", "wandb", "login", "sesame735911"],
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_a_named_secret_is_hidden_in_whatever_holds_it(holder):
    for context in (holder, [holder], {"a": holder}, {"a": {"b": [holder]}}):
        text = shown(context)
        assert "alice" in text
        assert "sesame" not in text
        assert "735911" not in text


def test_options_give_no_secret_away_and_the_code_gets_them_whole(tmp_path):
    options = [FIELDS | {"api_key": 735911}, Client("bob", b"sesame"), pandas.Series(FIELDS)]
    options.append(Login("carol", "sesame"))
    assert hitl.ask("Which?", options, default=options[0], timeout=0) is options[0]
    assert "sesame" not in all_text(tmp_path)
    assert "735911" not in all_text(tmp_path)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: {"log": text},
        lambda text: {"logs": {"a": [text] * 40}},
        lambda text: {text: text.encode()},
        lambda text: pandas.DataFrame({"log": [text]}),
        lambda text: collections.deque([text]),
    ],
)
def test_long_text_is_cut_before_it_is_redacted(wrap):
    class Counting(Redactor):
        read = 0

        def __call__(self, text):
            self.read += len(text)
            return super().__call__(text)

    text = shown(wrap(f"first {'step ' * 10**6}last"), redact=(redact := Counting()))
    assert ("first" in text, "last" in text, redact.read < 500_000) == (True, True, True)


def test_no_cut_leaves_half_a_secret():
    key = "hf_" + "Zq" * 17
    for shift in range(0, 40, 3):
        text = shown({"log": "." * shift + f"{key} " * 5000 + "." * shift})
        assert "Zq" not in text


def test_what_holds_itself_is_shown_once():
    loop, ring, wide = ["a note"], {"lr": 0.1}, [1]
    loop += [loop] * 29
    ring |= dict.fromkeys("abcdefghijklmnopqrstuvwxyz", ring)
    for _ in range(40):
        wide = [wide] * 30
    assert shown(loop).count("a note") == 1
    assert "lr | 0.1" in shown(ring)
    assert len(shown(wide)) < 30_000


@pytest.mark.parametrize("cell", [str, float])
def test_a_list_of_lists_is_one_table(cell):
    grid = [[cell(100 * row + column) for column in range(20)] for row in range(20)]
    (table,) = snapshot(grid, Redactor())
    assert (table.kind, table.rows[1][0], table.rows[-1][-1]) == ("table", "0", "1919")
    assert len(snapshot([grid] * 20, Redactor())) == 1


def trials(count):
    return {f"trial {n}": n + 0.25 for n in range(count)}


SHAPES = {
    "table": lambda n: pandas.DataFrame(trials(n).items(), columns=["name", "loss"]),
    "numbered table": lambda n: pandas.DataFrame({"loss": trials(n).values()}),
    "wide table": lambda n: pandas.DataFrame([trials(n)]),
    "Series": lambda n: pandas.Series(trials(n)),
    "dict": trials,
    "inner dict": lambda n: {"lr": 0.1, "losses": trials(n)},
    "records": lambda n: [{"name": name, "loss": loss} for name, loss in trials(n).items()],
    "pairs": lambda n: list(trials(n).items()),
    "lines": lambda n: [f"{name}: {loss}" for name, loss in trials(n).items()],
    "numbers": lambda n: list(trials(n).values()),
}


@pytest.mark.parametrize("count", [24, 3000])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_both_ends_stay_and_so_does_what_an_option_names(shape, count):
    middle = count // 2
    text = shown(shape(count), [f"trial {middle}", middle + 0.25])
    for kept in (0, middle, count - 2, count - 1):
        assert f"{kept}.25" in text
    assert count < 100 or ("1200.25" not in text and "…" in text)


def test_a_cut_table_says_so_and_a_list_in_a_field_keeps_its_end():
    (table,) = snapshot(pandas.DataFrame({"n": range(24)}), Redactor())
    assert [row[1] for row in table.rows[10:13]] == ["9", "…", "14"]
    assert table.text == "24 rows × 1 columns"
    assert shown({"losses": list(range(5000))}).rstrip().endswith("4998, 4999]")


def test_a_question_keeps_the_rows_that_its_options_name(project):
    frame = SHAPES["table"](200)
    options = [hitl.Option(77, "trial 77"), "trial 120"]
    hitl.ask("Which?", options, default=77, timeout=0, context=frame)
    (stored,) = project.glob(".hitl/*/context/*.json")
    assert all(f'"{n}.25"' in json.dumps(json.loads(stored.read_text())) for n in (77, 120, 199))
