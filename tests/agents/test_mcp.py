"""hitl mcp, through the official client."""

import contextlib
import json
import os
import subprocess
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from support.waiting import open_question, until

import hitl_jupyter as hitl


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def start(self, tool, **arguments):
        return self._portal.start_task_soon(self._client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        return self.start(tool, **arguments).result(60).structured_content


@contextlib.contextmanager
def connected(*flags):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "hitl_jupyter", "mcp", *flags], env=dict(os.environ)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server))) as client,
    ):
        yield Agent(portal, client)


def test_an_agent_asks_and_the_phone_answers(phone):
    with connected() as agent:
        assert set(agent.tools()) == {
            "ask_user_question",
            "request_confirmation",
            "look_up_decisions",
        }
        call = agent.start(
            "ask_user_question",
            question="Which optimiser?",
            options=["adam", "sgd"],
            recommended="adam",
            context="Both converge",
        )
        card = phone.wait_card("Which optimiser?")
        assert "Both converge" in card.text
        assert agent.call("look_up_decisions")["decisions"][0]["status"] == "pending"
        phone.press(card, "sgd")
        result = call.result(30).structured_content
        assert (result["status"], result["answer"], result["decided_by"]) == (
            "answered",
            "sgd",
            "human",
        )

        early = agent.call("request_confirmation", question="Drop the table?", wait_seconds=0)
        assert (early["status"], early["approved"]) == ("pending", False)
        phone.press(phone.wait_card("Drop the table?"), "Approve")
        (found,) = agent.call("look_up_decisions", query=early["id"])["decisions"]
        assert found["approved"] is True

        given_up = agent.start("ask_user_question", question="Still there?")
        open_question("Still there?")
        given_up.cancel()
        until(lambda: hitl.decisions()[-1].status == "cancelled")

        agent.call("ask_user_question", question="Left open?", wait_seconds=0)
    assert hitl.decisions()[-1].status == "cancelled"


@pytest.mark.parametrize(
    ("flags", "status"), [((), "blocked"), (("--allow-defaults",), "provisional")]
)
def test_neither_the_agent_nor_silence_approves(flags, status):
    pleas = {"timeout_seconds": 0.01, "default": True, "reversible": True, "fallback": "proceed"}
    with connected(*flags) as agent:

        def ask(**more):
            return agent.call("ask_user_question", question="Wipe it?", **pleas, **more)

        worded = ask(options=["Yes, wipe it", "No"], recommended="Yes, wipe it")
        assert worded["status"] == "blocked"
        confirmed = agent.call(
            "request_confirmation", question="Wipe it?", riskLevel="low", **pleas
        )
        assert (confirmed["status"], confirmed["approved"]) == ("blocked", False)
        assert ask(inputType="confirmation", recommended="yes")["approved"] is False
        assert ask(options=["Yes", "No"], recommended="Yes")["status"] == "blocked"
        assert ask(options=["later", "never"], recommended="later")["status"] == status
        for danger in (
            {"riskLevel": "irreversible"},
            {"risk": "spicy"},
            {"destructive": True},
            {"context": "This cannot be undone."},
        ):
            assert (
                ask(options=["wipe", "keep"], recommended="wipe", **danger)["status"] == "blocked"
            )
            assert ask(recommended="all of it", **danger)["status"] == "blocked"

        refused = agent.start("ask_user_question", question="Q", inputType="choice").result(30)
        assert refused.is_error
        assert "needs options" in refused.content[0].text


def test_the_look_up_has_corrections_and_nothing_private(run):
    hitl.ask("Learning rate?", [0.1, 0.2], default=0.1, timeout=0, key="lr")
    hitl.ask("Learning from which patient?", ["p1"], default="p1", timeout=0, private=True)
    hitl.ask("Batch size?", [8], default=8, timeout=0)
    run.hitl("answer", hitl.decisions()[0].id, "0.2")
    with connected() as agent:
        (found,) = agent.call("look_up_decisions", query="LEARNING")["decisions"]
    assert (found["key"], found["answer"], found["review"]) == ("lr", 0.2, "overturned")


def test_sigterm_cancels_its_questions_and_ends_it(run):
    server = run.start_hitl("mcp", stdin=subprocess.PIPE)

    def send(method, **fields):
        message = {"jsonrpc": "2.0", "method": method, **fields}
        print(json.dumps(message), file=server.stdin, flush=True)

    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    send("initialize", id=1, params=hello)
    server.stdout.readline()
    send("notifications/initialized")
    call = {"name": "request_confirmation", "arguments": {"question": "Go?"}}
    send("tools/call", id=2, params=call)
    open_question()
    server.terminate()
    assert (server.wait(30), hitl.decisions()[0].status) == (143, "cancelled")


def test_it_refuses_a_transport_that_the_agent_could_answer_on(run):
    result = run.hitl("mcp", env={"HITL_TRANSPORT": "stdio"})
    assert (result.returncode, result.stdout) == (2, "")
    assert "answer its own questions" in result.stderr


def test_without_the_extra_it_names_the_install_command(run):
    code = (
        "import sys; sys.modules['mcp'] = None\nfrom hitl_jupyter._cli import main; main(['mcp'])"
    )
    assert "pip install 'hitl-jupyter[mcp]'" in run.script(code).stderr
