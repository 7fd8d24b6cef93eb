"""Real torch and torchrun, and a real Dask cluster of separate processes."""

import json
import subprocess
import sys
import time
import zipfile

import pytest
from support.kernel import Kernel
from support.processes import ROOT
from support.waiting import open_question, until

import hitl_jupyter as hitl

pytestmark = [pytest.mark.peers, pytest.mark.timeout(1800)]
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}

TRAIN = """
import datetime, sys, time
import torch, torch.distributed as dist
import hitl_jupyter as hitl

dist.init_process_group("gloo")
short = dist.new_group(timeout=datetime.timedelta(seconds=5))
dist.barrier()
rate = hitl.ask("Rate?", [1, 2], collective=True)
if dist.get_rank() == 0:
    hitl.ask("Alone?", [1], default=1, timeout=0, severity="low")
dist.barrier()
total = torch.tensor([rate])
dist.all_reduce(total, group=short)
sys.stdout.write(f"total {total.item()}\\n")
dist.destroy_process_group()
"""


@pytest.fixture(scope="module")
def binaries():
    folder = ROOT / ".venv-peers" / "cluster"
    if not (folder / "bin" / "python").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    packages = ["torch==2.13.0", "numpy", "dask[distributed]", "ipykernel", "--editable", ROOT]
    subprocess.run([folder / "bin" / "pip", "install", "--quiet", *packages], check=True)
    return folder / "bin"


def test_torchrun_with_four_ranks(binaries, phone, run, project):
    (project / "train.py").write_text(TRAIN)
    launch = ["--nproc-per-node=4", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    job = run.start(
        binaries / "torchrun", *launch, "--local-addr=127.0.0.1", "train.py", env=LOOPBACK
    )
    card = phone.wait_card("Rate?", timeout=300)
    asked = time.monotonic()
    until(lambda: time.monotonic() > asked + 7)  # longer than the group's timeout
    phone.press(card, "2")
    result = run.finish(job, timeout=300)
    assert (result.returncode, result.stdout) == (0, "total 8\n" * 4), result.stderr
    assert len(phone.cards()) == 1
    assert [d.question for d in hitl.decisions()] == ["Rate?", "Alone?"]
    assert "Rank 0 is waiting alone" in result.stderr
    assert "its timeout of 30 min" in result.stderr


def test_a_torchrun_restart_gets_no_approval_from_before(binaries, run, project):
    (project / "clean.py").write_text(
        "import os, sys, hitl_jupyter as hitl\n"
        "sys.stdout.write(f\"{hitl.confirm('Delete?', collective=True)}\\n\")\n"
        "sys.exit(os.environ['TORCHELASTIC_RESTART_COUNT'] == '0')\n"
    )
    launch = ["--max-restarts=1", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    job = run.start(
        binaries / "torchrun", *launch, "--local-addr=127.0.0.1", "clean.py", env=LOOPBACK
    )
    until(hitl.decisions, 300)
    for value in ("yes", "no"):
        run.hitl("answer", open_question().id, value)
    assert run.finish(job).stdout == "True\nFalse\n"


def test_dask_workers_with_no_shared_disk(binaries, run, tmp_path, tmp_path_factory):
    elsewhere, contact = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    apart = {
        "cwd": elsewhere,
        "env": {"XDG_STATE_HOME": str(elsewhere)},
        "stderr": subprocess.DEVNULL,
    }
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    run.start(
        binaries / "dask", "scheduler", *quiet, "--port", "0", "--scheduler-file", contact, **apart
    )
    address = json.loads(until(lambda: contact.exists() and contact.read_text(), 120))["address"]
    kernel = Kernel(binaries / "python", tmp_path_factory.mktemp("k"))
    try:
        ready = kernel.run(f"""
            import distributed, hitl_jupyter as hitl
            client = distributed.Client({address!r})
            hitl.attach(client)
            def work(n):
                return hitl.ask(f"Task {{n}}?", [n, -n]) if n else hitl.guard("Delete?")
        """)
        assert ready.status == "ok", ready
        # They join after attach().
        worker = [binaries / "dask", "worker", address, *quiet, "--nthreads", "1", "--no-nanny"]
        workers = [run.start(*worker, **apart) for _ in range(2)]
        cell = kernel.send("client.wait_for_workers(2)\nclient.gather(client.map(work, [1, 2]))")
        for dialog in (kernel.dialog(), kernel.dialog()):
            kernel.reply(dialog, action="answer", picks=[1])
        assert kernel.finish(cell).result == "[-1, -2]"

        denied = kernel.send("client.submit(work, 0).result()")
        kernel.click(kernel.dialog(), "Deny")
        assert kernel.finish(denied).reply["ename"] == "Denied"

        code = "client.submit(lambda: hitl.ask('Bytes?', type=bytes.fromhex)).result()"
        typed, dialog = kernel.send(code), kernel.dialog()
        kernel.reply(dialog, action="answer", text="zz")
        assert "hexadecimal" in kernel.outcome()["message"]
        kernel.reply(dialog, action="answer", text="6869")
        assert kernel.finish(typed).result == "b'hi'"

        kernel.run("future = client.submit(work, 3)")
        kernel.dialog()
        for process in workers:
            process.kill()
        until(lambda: hitl.decisions()[-1].status == "cancelled")
    finally:
        kernel.close()
    assert [d.status for d in hitl.decisions()] == ["answered"] * 4 + ["cancelled"]
    assert list(elsewhere.rglob("*.jsonl")) == []


def test_the_guard_lets_torch_rotate_its_checkpoints_and_pip_install(binaries, project, tmp_path):
    """torch writes a checkpoint from C++, so no audit event tells whose it is."""
    (project / "runs").mkdir()
    (project / "runs" / "earlier.pt").write_text("weights")
    (project / "demo").mkdir()
    with zipfile.ZipFile(project / "demo-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("demo.py", "")
        wheel.writestr("demo-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: demo\nVersion: 1")
        wheel.writestr("demo-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("demo-1.dist-info/RECORD", "")
    install = "install --no-index --upgrade --target demo demo-1-py3-none-any.whl"
    kernel = Kernel(binaries / "python", tmp_path)
    try:
        kernel.run("%load_ext hitl_jupyter\n%hitl autoguard on")
        for code in (
            """
            import glob, os, torch
            for step in range(30):
                torch.save(torch.nn.Linear(9, 9).state_dict(), f"runs/step-{step:02}.pt")
                for old in sorted(glob.glob("runs/step-*.pt"))[:-2]:
                    os.remove(old)
            """,
            f"%pip {install}",
            f"from pip._internal.cli.main import main\nassert main({install.split()}) == 0",
        ):
            cell = kernel.send(code)
            kernel.until(lambda cell=cell: cell.reply or kernel.has_dialog())
            assert (kernel.has_dialog(), cell.reply and cell.status) == (None, "ok"), code
    finally:
        kernel.close()
    left = sorted(path.name for path in project.glob("runs/*"))
    assert left == ["earlier.pt", "step-28.pt", "step-29.pt"]
    assert ((project / "demo" / "demo.py").exists(), len(hitl.decisions())) == (True, 0)
