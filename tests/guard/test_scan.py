import json
from pathlib import Path


def write(name, *sources):
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    cells.insert(0, {"cell_type": "markdown", "source": "!rm -rf runs"})
    Path(name).write_text(json.dumps({"nbformat": 4, "cells": cells}))


def scan(run, *arguments):
    result = run.hitl("scan", *arguments, "--json")
    rows = json.loads(result.stdout)
    return result, [(row["cell"], row["line"], row["rule"], row["blocking"]) for row in rows]


def test_cells_are_read_in_order_and_a_broken_one_stops_nothing(run):
    write(
        "a.ipynb",
        "from shutil import rmtree as r\ndef tidy():\n    r('runs')",
        "x = (",
        "\n!ls \\\n  -l\ntidy()",
        "%%hitl\ntidy()",
        "if hitl.confirm('Go?'):\n    tidy()",
        "df.to_csv('a.csv')",
    )
    result, rows = scan(run, ".")
    assert result.returncode == 1
    assert rows == [
        (2, 1, "unparsed", False),
        (3, 4, "delete-files", True),
        (4, 2, "delete-files", False),
        (5, 2, "delete-files", False),
        (6, 1, "write-file", False),
    ]
    assert run.hitl("scan", "a.ipynb", "--ignore", "delete-files").returncode == 0
    assert run.hitl("scan", "a.ipynb", "--ignore", "delete-files", "--strict").returncode == 1


def test_nbformat_3_is_read_and_other_files_are_named(run):
    cells = [{"cell_type": "code", "input": ["x = 1\n", "!git push -f"]}]
    Path("old.ipynb").write_text(json.dumps({"worksheets": [{"cells": cells}]}), "utf-16")
    Path("bad.ipynb").write_text("{\n<<<<<<< HEAD\n")
    result, rows = scan(run, "bad.ipynb", "old.ipynb")
    assert rows == [(0, 2, "force-push", True)]
    assert result.stderr.endswith("it has an unresolved merge conflict.\n")
    assert run.hitl("scan", "absent.ipynb").returncode == 2


def test_rules_are_added_in_settings(run):
    write("a.ipynb", "import lab as l\nl.wipe('a')", "!scancel -u me\n!scancel 7")
    rule = "guard:\n  rules:\n    - {id: lab, calls: lab.wipe, commands: [scancel -u], risk: %s}"
    Path("hitl.yaml").write_text(rule % "critical")
    assert scan(run, "a.ipynb")[1] == [(1, 2, "lab", True), (2, 1, "lab", True)]
    Path("hitl.yaml").write_text(rule % "hihg")
    assert "Did you mean 'high'?" in run.hitl("scan", "a.ipynb").stderr
