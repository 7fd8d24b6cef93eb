"""Secrets and markup, planted in every field, and looked for everywhere."""

import json

from playwright.sync_api import expect
from support.files import all_text

SECRETS = {"LAB_TOKEN": "correct-horse-battery", "PLAIN": "hf_" + "Zq7" * 11}
MARKUP = "<img id=planted src=x> <at id=all></at> **bold** [link](http://127.0.0.1:9)"
CELL = f"""
import logging, os, pandas, hitl_jupyter as hitl
logging.basicConfig(filename="logger.txt", level=logging.DEBUG)
get_ipython().run_line_magic("load_ext", "hitl_jupyter")
get_ipython().run_line_magic("hitl", "away")
bad = " ".join([*(os.environ[name] for name in {list(SECRETS)}), {MARKUP!r}])
fields = {{bad: bad, "password": "s3cr" + "3t!"}}
context = [bad, fields, pandas.DataFrame({{bad: [bad]}}), OSError(bad)]
options = [hitl.Option(bad, "first " + bad, consequence=bad), hitl.Option(2, "second " + bad)]
hitl.notify("Note " + bad, key=bad, context=context)
hitl.ask("One " + bad, options, default=2, why=bad, key=bad, context=context, other=True)
mine = "for my " + "eyes"
hitl.ask("Private?", [mine, 2], default=mine, why=mine, context=mine, private=True, timeout=2)
typed = hitl.secret("TYPED")
len(typed)
"""


def test_nothing_planted_gets_out(phone, open_notebook, pages, project, tmp_path, run, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    book = open_notebook(CELL, "hitl.decisions()", "%hitl review")
    pocket = pages.new_page()
    pocket.goto(phone.phone_url)
    book.page.bring_to_front()
    book.run_all()
    card = phone.wait_card("One ", timeout=90)
    expect(book.dialog("One ")).to_contain_text(MARKUP)
    seen = [book.page.content()]
    assert book.page.locator("#planted").count() == 0
    phone.say(" ".join([*SECRETS.values(), MARKUP, "!"]), quote=card)

    field = book.dialog("TYPED is needed").get_by_label("Your answer")
    expect(field).to_have_attribute("type", "password")
    field.fill("typed-in-the-dialog")
    field.press("Enter")
    expect(book.page.get_by_role("region", name="Review")).to_contain_text("Private?")
    expect(book.output(0)).to_contain_text("19")
    saved = book.save(project / "work.ipynb", "awaits your review")
    for kind in ("md", "html", "csv"):
        assert run.hitl("report", "-o", f"report.{kind}").returncode == 0

    cards = json.dumps([card.versions for card in phone.cards()])
    seen += [book.page.content(), cards, all_text(project, *tmp_path.glob("xdg_*"))]
    for secret in [
        *SECRETS.values(),
        "s3cr3t!",
        "typed-in-the-dialog",
        phone.env()["FEISHU_APP_SECRET"],
    ]:
        assert not any(secret in text for text in seen), secret
    assert "for my eyes" not in cards + json.dumps(saved.cells[0].outputs)
    assert "lark_md" not in cards
    assert '"markdown"' not in cards
    for page in (book.page, pocket):
        assert page.locator("#planted, at, a[href='http://127.0.0.1:9']").count() == 0
    assert "<img id=planted" not in (project / "report.html").read_text()
