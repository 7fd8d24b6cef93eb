def test_someone_away_hears_of_a_failure_and_of_a_long_runs_end(phone, start_kernel):
    kernel = start_kernel()
    kernel.run("raise ValueError('while here')")
    kernel.run("%hitl away\n%config Hitl.notify = 'off'")
    kernel.run("raise ValueError('while off')")
    kernel.run("%config Hitl.notify = True\n%config Hitl.long_run = '1s'")
    kernel.run("name = 'Pati' + 'ent 7'\nage = int(name)")
    card = phone.wait_card("Cell [6] failed").text
    assert "ValueError" in card and "age = int(name)" in card and "Patient" not in card
    kernel.send("hitl.ask('A long computation?', [1], default=1, severity='low', timeout=1.1)")
    kernel.run("pass")
    phone.wait_card("The run has ended")
    assert len(phone.cards()) == 2
