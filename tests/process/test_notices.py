import hitl_jupyter as hitl


def test_a_hundred_notices_with_one_key_are_one_card(phone):
    for epoch in range(100):
        hitl.notify(f"Epoch {epoch} done", key="progress", context={"loss": 100 - epoch})
    phone.wait_card("Epoch 99 done", timeout=90)
    assert (len(phone.cards()), len(hitl.decisions())) == (1, 0)


def test_a_notice_that_exit_cuts_short_is_told_of(phone, run):
    phone.hang()
    result = run.script("hitl.notify('Done')")
    assert (result.returncode, "the process ended before" in result.stderr) == (0, True)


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
