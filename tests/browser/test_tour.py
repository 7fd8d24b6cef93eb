"""The whole job, through `hitl demo`."""

import re
import signal

import pytest
from playwright.sync_api import expect
from support.lab import Notebook, button, screenshot
from support.processes import watchers


def explained(book, question, step):
    """The floating question, once its explanation and all its buttons are on the screen with it."""
    dialog = book.floating.filter(has_text=question)
    for part in (dialog.get_by_text(question), dialog.get_by_text(f"Step {step} of 4")):
        expect(part).to_be_in_viewport(ratio=0.99)
    for control in dialog.get_by_role("button").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    screenshot(book.page, f"tour-{step}")
    return dialog


@pytest.mark.peers
def test_the_tour(pages, browser, run, project):
    demo = run.start_hitl("demo", "--dir", project, "--no-browser", "--idle-after", "5s")
    notebook_url, phone_url = (demo.stdout.readline().split()[1] for _ in range(2))
    with browser.new_context(viewport={"width": 390, "height": 844}) as pocket:
        phone = pocket.new_page()
        phone.goto(phone_url)
        expect(phone.get_by_text(re.compile("simulator", re.I)).first).to_be_visible()
        book = Notebook(pages.new_page(), notebook_url)
        assert book.page.viewport_size == {"width": 1280, "height": 800}
        book.run_all()

        book.stay_until(book.floating.filter(has_text="Which learning rate"))
        choice = explained(book, "Which learning rate", 1)
        expect(choice.get_by_role("img")).to_be_in_viewport(ratio=0.99)
        button(choice, "0.05").click()

        expect(explained(book, "The loss spiked at epoch 9", 2)).to_contain_text("Sent to Feishu")
        expect(phone.get_by_text("Step 2 of 4")).to_be_in_viewport()
        screenshot(phone, "tour-phone")
        phone.get_by_role("button", name="Roll back").click()

        explained(book, "Train for how many more epochs?", 3)
        expect(book.receipts.nth(2)).to_contain_text("Provisional")
        expect(phone.get_by_text(re.compile("Provisional")).first).to_be_attached()

        clean_up = explained(book, "Delete all but the newest checkpoint?", 4)
        expect(clean_up).to_contain_text("The run waits until someone answers.")
        button(clean_up, "Deny").click()
        expect(book.output(4)).to_contain_text("so it did not run")
        book.await_kernel()
        expect(book.output(5)).to_be_empty()
        expect(book.output(6)).to_be_empty()
        screenshot(phone, "tour-phone-after")
        assert "Which learning rate" not in phone.content()

    book.save(project / "tour.ipynb", "Denied")
    book.menu("Kernel", "Shut Down Kernel")
    book.reload()
    expect(book.receipts).to_have_text(
        [
            re.compile(r"Answered Which learning rate.* → 0\.05By .* in the notebook"),
            re.compile("Answered The loss spiked.* → Roll backIn Feishu"),
            re.compile("Provisional Train for how many.* → 10Nobody answered"),
            re.compile("Denied Delete all"),
        ]
    )
    book.receipts.nth(2).scroll_into_view_if_needed()
    screenshot(book.page, "tour-reopened")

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
    assert (project / "steering.ipynb").exists() and watchers(project.parent)
    demo.send_signal(signal.SIGINT)
    assert run.finish(demo).returncode == 0
    assert watchers(project.parent) == []
    assert book.errors == []
