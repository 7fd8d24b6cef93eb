"""A run that is steered from its panel and from the phone."""

import base64
import re

import pytest
from playwright.sync_api import expect
from support.lab import Notebook, button, screenshot
from support.processes import ROOT
from support.waiting import until
from support.watching import Runs


@pytest.fixture
def runs(phone, run, tmp_path, monkeypatch):
    monkeypatch.delenv("HITL_WATCH")
    return Runs(run, tmp_path)


def marks(picture):
    svg = base64.b64decode(picture.get_attribute("src").partition(",")[2]).decode()
    return set(re.findall(r">(lr [\d.]+|batch \d+|noise \w+|paused|resumed|stop)<", svg))


@pytest.mark.peers
def test_the_steering_notebook(phone, runs, lab, pages, browser, project):
    path = project / "steering.ipynb"
    path.write_text((ROOT / "notebooks" / path.name).read_text())
    book = Notebook(pages.new_page(), lab().url(path.name))
    book.run_all()
    panel = book.page.locator(".hitl-panel")
    expect(panel).to_contain_text("time left")
    panel.evaluate("element => element.scrollIntoView({block: 'center'})")
    rate = panel.get_by_role("textbox", name="lr")

    def after_more_steps():
        """Labels that are close together can crowd each other off a curve."""
        step = runs.one("digits")["step"]
        until(lambda: runs.one("digits")["step"] > step + 10)

    rate.fill("50")
    rate.press("Enter")
    expect(panel).to_contain_text("lr must be a number from 0.0001 to 2.0. It is unchanged.")
    after_more_steps()
    expect(rate).to_have_value("50")
    screenshot(book.page, "panel-refused")
    rate.fill("0.05")
    button(panel, "Set").click()
    expect(panel).to_contain_text(re.compile(r"lr changed from 0.002 to 0.05 at step \d+"))
    after_more_steps()

    with browser.new_context(viewport={"width": 390, "height": 800}) as pocket:
        chat = pocket.new_page()
        chat.goto(phone.phone_url)

        def send(text):
            chat.get_by_role("textbox", name="Message").fill(text)
            button(chat, "Send").click()

        rate.fill("0.00")
        send("/set lr 0.3")
        expect(chat.get_by_text(re.compile("lr changed from 0.05 to 0.3"))).to_be_visible()
        expect(panel).to_contain_text("lr 0.05 → 0.3")
        expect(rate).to_have_value("0.00")
        rate.press("Escape")
        expect(rate).to_have_value("0.3")
        after_more_steps()
        send("/status")
        expect(button(chat, "Pause")).to_be_visible()
        screenshot(book.page, "panel-light")
        screenshot(chat, "panel-phone")

        button(chat, "Pause").click()
        expect(panel).to_contain_text("Until")
        screenshot(book.page, "panel-paused")
        expect(button(chat, "Resume")).to_be_visible()
        screenshot(chat, "panel-phone-paused")
        button(chat, "Resume").click()
        expect(button(panel, "Pause")).to_be_visible()
        book.theme("dark")
        screenshot(book.page, "panel-dark")
        after_more_steps()
        button(chat, "Stop").last.click()
        receipt = book.page.locator(".hitl-run-receipt")
        expect(receipt).to_contain_text("Stopped")
    expect(panel).to_have_count(0)
    screenshot(book.page, "panel-receipt-dark")

    review = book.page.get_by_role("region", name="Review")
    for line in (r"0.002 → 0.05 · step \d+ · .*the notebook", r"0.05 → 0.3 · step \d+ · .*Feishu"):
        expect(review).to_contain_text(re.compile(line))
    for place in (review, receipt):
        curve = place.get_by_role("img", name="loss", include_hidden=True)
        assert marks(curve) == {"lr 0.05", "lr 0.3", "paused", "resumed", "stop"}
    book.await_kernel()
    [saved] = book.save(path, "weights: ").cells[4].outputs
    assert set(saved.data) == {"text/plain", "text/html", "application/vnd.hitl.run+json"}
    book.theme("light")
    receipt.evaluate("element => element.scrollIntoView({block: 'center'})")
    screenshot(book.page, "panel-receipt")
    assert book.errors == []


def test_its_own_controls_and_a_restart_that_sends_no_card(phone, runs, open_notebook, project):
    book = open_notebook(
        """
        import time, hitl_jupyter as hitl
        hitl.watch(name="<i>sft</i>")
        hitl.knob("batch", 16, choices=[16, 64]), hitl.knob("amp", False)
        for step in range(10**6):
            hitl.progress(step, **{"<b>loss</b>": 1 / (step + 1)})
            time.sleep(0.05)
        """
    )
    book.run_all()
    panel = book.page.get_by_role("region", name="<i>sft</i>")
    expect(panel).to_contain_text("<b>loss</b>")
    expect(panel.get_by_role("button")).to_have_text(["Pause"])
    button(panel, "Pause").click()
    panel.get_by_role("combobox", name="batch").select_option("64")
    panel.get_by_role("switch", name="amp").click()
    runs.one("<i>sft</i>", state="paused", knobs={"batch": 64, "amp": True})
    expect(panel).to_contain_text("amp False → True")
    expect(panel.get_by_role("switch")).to_be_checked()
    button(panel, "Resume").click()
    runs.one("<i>sft</i>", state="running")

    book.restart()
    # JupyterLab may stop listening before the receipt comes.
    expect(book.output(0)).to_contain_text(re.compile("The kernel has ended|Stopped"))
    expect(panel.locator("button:enabled")).to_have_count(0)
    runs.one("<i>sft</i>", state="stopped")
    book.await_kernel()
    screenshot(book.page, "panel-restarted")
    saved = book.save(project / "work.ipynb", "hitl-run-receipt").cells[0].outputs[0]
    assert not any("widget" in kind for kind in saved.data)
    runs.settle()
    assert phone.cards() == []
