"""The whole job, through `hitl demo`."""

import re
import signal

from playwright.sync_api import expect
from support.lab import Notebook, screenshot


def test_the_tour(pages, browser, run, project):
    demo = run.start_hitl("demo", "--dir", project, "--no-browser", "--idle-after", "5s")
    notebook_url, phone_url = (demo.stdout.readline().split()[1] for _ in range(2))
    with browser.new_context(viewport={"width": 390, "height": 844}) as pocket:
        phone = pocket.new_page()
        phone.goto(phone_url)
        expect(phone.get_by_text(re.compile("simulator", re.I)).first).to_be_visible()
        book = Notebook(pages.new_page(), notebook_url)
        book.run_all()

        choice = book.floating.filter(has_text="Which learning rate")
        book.stay_until(choice)
        expect(choice.get_by_role("img")).to_be_visible()
        choice.get_by_role("button", name="0.05", exact=True).click()

        expect(book.dialog("The loss spiked at epoch 9")).to_contain_text("Sent to Feishu")
        screenshot(book.page, "tour-spike")
        screenshot(phone, "tour-phone")
        phone.get_by_role("button", name="Roll back").click()
        expect(book.receipts.nth(1)).to_contain_text("Answered")

        expect(book.receipts.nth(2)).to_contain_text("Provisional")
        expect(phone.get_by_text(re.compile("Provisional")).first).to_be_attached()

        clean_up = book.dialog("Delete all but the newest checkpoint?")
        expect(clean_up).to_contain_text("The run waits until someone answers.")
        screenshot(book.page, "tour-clean-up")
        clean_up.get_by_role("button", name="Deny", exact=True).click()
        expect(book.output(4)).to_contain_text("so it did not run")
        book.await_kernel()
        expect(book.output(5)).to_be_empty()
        expect(book.output(6)).to_be_empty()
        screenshot(phone, "tour-phone-after")
        assert "Which learning rate" not in phone.content()

    assert len(list((project / "tour_checkpoints").iterdir())) == 15
    log = run.json("log")
    assert [(d["key"], d["status"], d["value"], d["decided_by"], d["channel"]) for d in log] == [
        ("lr", "answered", 0.05, "human", "dialog"),
        ("spike", "answered", "rollback", "human", "feishu"),
        ("extra-epochs", "provisional", 10, "default", None),
        ("clean-up", "answered", False, "human", "dialog"),
    ]
    assert log[0]["deliveries"] == []
    assert [(d["channel"], d["error"]) for d in log[1]["deliveries"]] == [("feishu", None)]
    demo.send_signal(signal.SIGINT)
    assert run.finish(demo).returncode == 0
    assert book.errors == []
