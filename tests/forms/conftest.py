import pytest
from support.waiting import until

from hitl_jupyter import _app
from hitl_jupyter._core.model import COMMANDS, Reply


class Person:
    """Sees this process's open question, and replies to it as a surface would."""

    def sees(self):
        desk = until(lambda: _app.current().run.started_desk)
        [ticket] = until(lambda: [t for t in desk.open_tickets if t.begun and t.state.is_open])
        return ticket.state.question

    def says(self, text, channel="cli", **more):
        action = COMMANDS.get(text)
        reply = Reply(
            self.sees().id, channel, action or "answer", text=None if action else text, **more
        )
        return _app.current().run.started_desk.hear(reply).result(30)

    def answers(self, *texts):
        for text in texts:
            assert (outcome := self.says(text)).kind == "accepted", outcome


@pytest.fixture
def me():
    return Person()


@pytest.fixture
def command(capsys):
    """Runs `hitl …` in this process, and gives what it printed."""
    from hitl_jupyter._cli import parser

    def run(*words, surface="command"):
        module, options = parser.parse(words, surface)
        capsys.readouterr()
        (getattr(module, surface, None) or module.magic)(_app.current(), options)
        return capsys.readouterr().out

    return run
