"""A run's cards and commands, through a real watcher, on each transport that it can reach."""

import re

import pytest
from support.watching import Runs
from transports import rigs
from transports.asking import arrival, on

NIGHT = """
hitl.watch(stall=1, name="sft")
lr = hitl.knob("lr", 0.1)
hitl.progress(7, loss=0.5)
input()
while True:
    hitl.progress(8)
    time.sleep(0.02)
"""


@pytest.mark.peers  # these are read slowly, through other programs
@on(rigs.LarkCli, rigs.OpenClaw, rigs.Hermes)
def test_the_same_through_a_program(rig, run, tmp_path):
    test_a_stall_a_change_and_a_death(rig, run, tmp_path)


@on(rigs.Webhook, rigs.Telegram, rigs.Slack, rigs.Apprise)
def test_a_stall_a_change_and_a_death(rig, run, tmp_path):
    process = Runs(run, tmp_path).start("night", NIGHT, env={"HITL_LANGUAGE": "zh"})
    stall = arrival(rig, "没有动静")
    assert "input()" in stall and ("强制终止" in stall) == rig.hears
    print(file=process.stdin, flush=True)
    arrival(rig, "已恢复运行")
    if rig.hears:
        rig.say("/set lr 0.2")
        arrival(rig, "已在第 8 步从 0.1 改为 0.2")
    if rig.name in ("telegram", "slack", "openclaw"):  # lark-cli is read only every 8 s
        rig.say("/kill")
        if hasattr(rig, "tap"):
            arrival(rig, "我确定")
            rig.tap("请在下方确认", "是的，我确定：强制终止")
        else:
            rig.say(re.search(r"/kill \S+ sure-\w+", arrival(rig, "我确定"))[0])
        assert process.wait() == -9
    else:
        process.kill()
        assert "loss" in arrival(rig, "意外终止：被 SIGKILL 终止")
