import random
import subprocess
from dataclasses import replace

import pytest
from support import frames as service
from support.processes import OLDEST_PYTHON

from hitl_jupyter._transports.feishu import frames
from hitl_jupyter._transports.feishu.frames import Frame, Joiner


def any_frame(rng):
    def text():
        return "".join(rng.choices("ab_-7 飞书🙂", k=rng.choice([0, 1, 8, 200])))

    def blob():
        return rng.choice([None, b"", rng.randbytes(rng.choice([1, 127, 128, 20_000]))])

    def number(bits):
        return rng.choice([0, 1, 127, 128, 2**bits - 1, rng.getrandbits(bits)])

    headers = tuple((text(), text()) for _ in range(rng.randrange(5)))
    numbers = number(64), number(64), number(32) - 2**31, number(31)
    return Frame(*numbers, headers, blob(), blob(), blob(), blob())


def test_a_ping_is_the_official_sdks_byte_for_byte():
    ping = Frame(service=7, headers=(("type", "ping"),))
    assert frames.encode(ping).hex() == "08001000180720002a0c0a0474797065120470696e67"


@pytest.mark.parametrize("seed", range(4))
def test_any_frame_survives_the_round_trip_and_unknown_fields(seed):
    rng = random.Random(seed)
    unknown = bytes.fromhex("5001" + "5a026869" + "61" + "00" * 8 + "6d" + "00" * 4)
    for _ in range(200):
        frame = any_frame(rng)
        assert frames.decode(frames.encode(frame)) == frame
        assert frames.decode(unknown + frames.encode(frame) + unknown) == frame


def test_it_agrees_with_the_simulators_own_codec():
    rng = random.Random(0)
    for _ in range(200):
        headers, payload = {"type": "event", "名": str(rng.random())}, rng.randbytes(300)
        theirs = service.Frame(rng.getrandbits(64), rng.getrandbits(64), 7, 1, headers, payload)
        ours = frames.decode(theirs.encode())
        assert (dict(ours.headers), ours.payload) == (headers, payload)
        assert service.Frame.decode(frames.encode(ours)) == theirs


# Reads frames with the official SDK, and writes out what it understood and its own encoding.
SDK = """
import importlib.util, sys
# Its package, left unexecuted: all of its API would take seconds to import.
for name in ("lark_oapi", "lark_oapi.ws"):
    sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
from lark_oapi.ws.pb.pbbp2_pb2 import Frame
for line in sys.stdin:
    frame = Frame.FromString(bytes.fromhex(line))
    frame.DiscardUnknownFields()
    print(frame.SerializeToString().hex(), frame.SeqID, frame.service, len(frame.headers))
"""


def test_it_agrees_with_the_official_sdk(run):
    rng = random.Random(0)
    # The SDK knows these three fields to be text.
    texts = {"payload_encoding": b"json", "payload_type": None, "log_id_new": "日志".encode()}
    sent = [replace(any_frame(rng), **texts) for _ in range(100)]
    sdk = run.start(OLDEST_PYTHON, "-c", SDK, stdin=subprocess.PIPE)
    out, err = sdk.communicate("\n".join(frames.encode(frame).hex() for frame in sent))
    assert out.splitlines() == [
        f"{frames.encode(f).hex()} {f.seq_id} {f.service} {len(f.headers)}" for f in sent
    ], err


@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_a_frame_or_a_value_error_and_nothing_else(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(500):
        data = bytearray(frames.encode(any_frame(rng))[: rng.randrange(1, 120)])
        data[rng.randrange(len(data))] = rng.getrandbits(8)
        try:
            frame = frames.decode(bytes(data))
        except ValueError:
            refused += 1
        else:
            assert frames.decode(frames.encode(frame)) == frame
    assert refused > 250


def part(name, seq, total, payload):
    headers = (("message_id", name), ("sum", str(total)), ("seq", str(seq)))
    return Frame(method=frames.DATA, headers=headers, payload=payload)


def test_parts_of_several_pushes_join_in_any_order():
    rng = random.Random(0)
    for _ in range(100):
        pushes = {name: [rng.randbytes(3) for _ in range(rng.randint(1, 5))] for name in "abc"}
        parts = [part(n, i, len(p), data) for n, p in pushes.items() for i, data in enumerate(p)]
        rng.shuffle(parts)
        joiner = Joiner()
        joined = filter(None, (joiner.add(each, 0) for each in parts))
        assert sorted((f.header("message_id"), f.payload) for f in joined) == [
            (name, b"".join(chunks)) for name, chunks in pushes.items()
        ]


def test_parts_expire():
    joiner = Joiner()
    assert joiner.add(part("a", 0, 2, b"old"), now=0) is None
    assert joiner.add(part("a", 1, 2, b"new"), now=6) is None
