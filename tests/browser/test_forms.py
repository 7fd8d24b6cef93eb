"""Labelling, forms, previews and approvers, in JupyterLab and on the phone page."""

import base64
import io
import json
import os

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.lab import button, screenshot
from support.processes import ROOT

# An item's corner pixel is its number, by which the test sees what a person would.
SETUP = """
import json, random
from pathlib import Path
from PIL import Image
import hitl_jupyter as hitl
paths = sorted(Path("digits").glob("*.png"))
"""
LABEL = """
random.shuffle(paths)
labels = hitl.label("Odd or even?", paths, ["even", "odd"], show=Image.open, key="parity")
print(json.dumps({path.stem: label for path, label in zip(paths, labels)}))
"""
FORMS = """
import sys
sys.path.append({tests!r})
import numpy as np
from matplotlib.figure import Figure
from support.settings_to_edit import EDITED, Config
import hitl_jupyter as hitl
def curve(rate):
    figure = Figure((3, 2))
    figure.subplots().plot(np.exp(-rate * np.arange(50)))
    return figure
print("edited:", hitl.edit("Settings for the next run?", Config()) == EDITED)
runs = [hitl.Option(f"run {{n}}", preview=curve(n / 20)) for n in (1, 2, 3)]
"""


@pytest.fixture
def pocket(browser, phone):
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        page = context.new_page()
        page.goto(phone.phone_url)
        yield page


def number_in(data):
    return Image.open(io.BytesIO(data)).getpixel((0, 0))


def look(book, name, pocket=None):
    """Themes take seconds to switch, so only when the pictures are wanted."""
    if os.environ.get("SCREENSHOTS"):
        for scheme in ("dark", "light"):
            book.theme(scheme)
            screenshot(book.page, f"{name}-{scheme}")
        if pocket:
            screenshot(pocket, f"{name}-phone")


def test_thirty_images_by_key_and_the_rest_on_the_phone(open_notebook, phone, pocket, project):
    (project / "digits").mkdir()
    for number in range(34):
        image = (
            Image.radial_gradient("L").resize((8, 8)).rotate(number * 10, translate=(number % 3, 1))
        )
        image.putpixel((0, 0), number)
        image.save(project / "digits" / f"{number}.png")
    book = open_notebook(SETUP, LABEL, f"%load_ext hitl_jupyter\n%hitl away\n{SETUP}", LABEL)
    book.run_all()
    dialog, keys = book.inline.first, book.page.keyboard

    def parity_at(done):
        expect(dialog).to_contain_text(f"{done} of 34 done")
        return (
            number_in(base64.b64decode(dialog.locator("img").get_attribute("src").split(",")[1]))
            % 2
        )

    held = "12"[parity_at(0)]
    dialog.locator("img").click()
    keys.down(held)
    parity = parity_at(1)
    for _ in range(5):
        keys.down(held)  # the repeats of a key that is still down
    keys.up(held)
    target = button(dialog, ["even", "odd"][parity])
    target.click(trial=True)
    box = target.bounding_box()
    book.page.mouse.move(box["x"] + 20, box["y"] + 10)
    for count in (1, 2):  # a double click, whose second half lands on the next item
        book.page.mouse.down(click_count=count)
        book.page.mouse.up(click_count=count)
        parity = parity_at(2)
    keys.press("21"[parity])  # a slip
    parity_at(3)
    look(book, "label")
    keys.press("Backspace")
    for done in range(2, 30):
        keys.press("12"[parity_at(done)])
    parity_at(30)
    expect(book.inline).to_have_count(1)

    book.restart()
    book.await_kernel()
    book.run(2)
    book.run(3)
    for done in range(30, 34):
        expect(pocket.get_by_text(f"{done} of 34 done")).to_be_visible()
        picture = pocket.locator(".card img")
        parity = number_in(pocket.request.get(picture.evaluate("image => image.src")).body()) % 2
        screenshot(pocket, "label-phone")
        pocket.get_by_role("button", name=["1. even", "2. odd"][parity]).dblclick()
    expect(book.output(3)).to_contain_text("34 of 34 labelled")
    expect(book.output(3)).to_contain_text("{")
    labels = json.loads(book.output(3).inner_text().splitlines()[-1])
    assert labels == {str(number): ["even", "odd"][number % 2] for number in range(34)}
    expect(pocket.locator(".card")).to_have_count(1)
    expect(pocket.locator(".card")).to_contain_text("34 of 34 labelled")
    look(book, "label-end", pocket)


@pytest.mark.peers
def test_each_item_starts_whole_and_in_sight(open_notebook):
    book = open_notebook(
        """
        import numpy as np, hitl_jupyter as hitl
        items = ["word " * 999, "text " * 999, {"caption": "a line", "image": np.eye(8)}]
        hitl.label("Which?", items, range(12), default=[0] * 3, context="Look closely.")
        """
    )
    book.run_all()
    dialog = book.inline.first
    evidence, search = dialog.locator(".hitl-evidence"), dialog.get_by_role("searchbox")
    badge, options = dialog.locator(".hitl-recommended"), dialog.locator(".hitl-options")
    assert badge.bounding_box()["x"] >= options.bounding_box()["x"]
    evidence.evaluate("box => box.scrollTop = 200")
    search.fill("11")
    button(dialog, "11").press("Enter")
    expect(dialog).to_contain_text("1 of 3 done")
    assert (evidence.evaluate("box => box.scrollTop"), search.input_value()) == (0, "")
    button(dialog, "3").press("Enter")
    dialog.locator("img").evaluate("image => image.decode()")
    assert evidence.evaluate("box => box.scrollHeight <= box.clientHeight")


def test_a_form_previews_an_approver_and_the_review(open_notebook, phone, pocket):
    book = open_notebook(
        "%load_ext hitl_jupyter\n%hitl away",
        FORMS.format(tests=str(ROOT / "tests")),
        'print([hitl.ask("Which run?", runs, default="run 2") for _ in range(3)])',
        f'print(hitl.confirm("Publish the model?", approvers=[{phone.user!r}]))',
        '[hitl.ask(f"Epochs {n}?", default=3, timeout=0) for n in (1, 2)]\n%hitl review',
    )
    book.cells.nth(1).locator(".cm-content").click()
    book.menu("View", "Collapse All Code")
    book.run_all()
    form = book.dialog("Settings for the next run?")
    typed = {"optim.lr": "fast", "warmup": "100", "layers": "32, 16, 8"}
    for name, text in typed.items():
        form.get_by_label(name, exact=True).fill(text)
    form.get_by_label("optim.name").select_option("sgd")
    form.get_by_label("amp", exact=True).select_option("false")
    expect(form.get_by_label("loss", exact=True)).not_to_be_editable()
    button(form, "Submit").click()
    expect(form).to_contain_text("Nothing was changed. optim.lr: “fast” is not a number.")
    expect(form.get_by_label("layers", exact=True)).to_have_value("32, 16, 8")
    expect(pocket.get_by_role("button", name="Submit")).to_be_visible()
    look(book, "form", pocket)
    form.get_by_label("optim.lr").fill("3e-4")
    book.page.keyboard.press("Enter")
    expect(book.output(1)).to_contain_text("edited: True")

    choice = book.dialog("Which run?")
    expect(choice.locator("img")).to_have_count(3)
    assert len({image.bounding_box()["y"] for image in choice.locator("img").all()}) == 1
    button(choice, "run 3").click()
    same = button(book.page, "Same for the rest of this run: run 3").last
    expect(pocket.get_by_role("button", name="Same for the rest")).to_be_visible()
    look(book, "previews", pocket)
    same.click()
    expect(book.output(2)).to_contain_text("['run 3', 'run 3', 'run 3']")

    approval = book.dialog("Publish the model?")
    expect(approval).to_contain_text(f"Only {phone.user} can approve")
    expect(button(approval, "Approve")).to_have_count(0)
    expect(pocket.get_by_role("button", name="Approve")).to_be_visible()
    look(book, "approver", pocket)
    pocket.get_by_role("button", name="Approve").click()
    expect(book.output(3)).to_contain_text(f"By {phone.user} in Feishu")

    review = book.page.locator(".hitl-review")
    button(review, "Confirm all 2").scroll_into_view_if_needed()
    look(book, "confirm-all", pocket)
    button(review, "Confirm all 2").click()
    expect(review).to_contain_text("Nothing awaits your review.")
    button(review, "Ask me again").first.click()
    expect(review).to_contain_text("The run will ask this again.")
