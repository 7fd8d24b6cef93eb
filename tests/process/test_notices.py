import hitl_jupyter as hitl


def test_a_hundred_notices_with_one_key_are_one_card(phone, run):
    result = run.script("""
        for epoch in range(100):
            hitl.notify(f"Epoch {epoch} done", key="progress", context={"loss": 100 - epoch})
    """)
    assert (result.returncode, result.stderr) == (0, "")
    (card,) = phone.cards()
    assert "Epoch 99 done" in card.text
    assert not hitl.decisions()


def test_a_notice_that_fails_is_told_of_and_goes_by_the_webhook(phone, monkeypatch, capsys):
    for name, value in phone.webhook_env().items():
        monkeypatch.setenv(name, value)
    phone.exhaust_quota()
    hitl.notify("Done")
    assert phone.wait_card("Done").chat_id == phone.group
    assert "A notice did not reach Feishu" in capsys.readouterr().err


def test_with_no_phone_it_is_printed(capsys):
    hitl.notify("Done")
    assert capsys.readouterr().err == "hitl: Done\n"
