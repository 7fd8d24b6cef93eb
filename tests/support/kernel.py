"""A real kernel, driven over its sockets as a front end would drive it."""

import json
import queue
import textwrap
import time
from dataclasses import dataclass, field

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

VIEW = "application/vnd.jupyter.widget-view+json"


@dataclass
class Cell:
    outputs: list = field(default_factory=list)  # (message type, content)
    reply: dict | None = None
    idle: bool = False

    @property
    def status(self):
        return self.reply["status"]

    def _all(self, kind):
        return [content for name, content in self.outputs if name == kind]

    @property
    def printed(self):
        return "".join(c["text"] for c in self._all("stream") if c["name"] == "stdout")

    @property
    def warned(self):
        return "".join(c["text"] for c in self._all("stream") if c["name"] == "stderr")

    @property
    def result(self):
        return next((c["data"]["text/plain"] for c in self._all("execute_result")), None)

    @property
    def traceback(self):
        return [line for content in self._all("error") for line in content["traceback"]]

    @property
    def displays(self):
        """Each display's data, as last updated."""
        return [content["data"] for content in self._all("display_data")]


def write_kernelspec(folder, python, launcher=()):
    spec = folder / "kernels" / "python3"
    spec.mkdir(parents=True, exist_ok=True)
    argv = [*launcher, str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    content = {"argv": argv, "display_name": "Python 3", "language": "python"}
    (spec / "kernel.json").write_text(json.dumps(content))
    return spec.parent


class Kernel:
    def __init__(self, python, scratch):
        specs = KernelSpecManager(kernel_dirs=[str(write_kernelspec(scratch, python))])
        # Local sockets, since parallel tests would race for free ports.
        self.manager = KernelManager(kernel_name="python3", kernel_spec_manager=specs)
        self.manager.transport, self.manager.ip = "ipc", str(scratch / "k")
        self.manager.start_kernel()
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(90)
        self.cells, self.widgets, self.custom = {}, {}, []
        self._displays, self._met = {}, set()
        self.has_page = False  # without one, the person counts as away after some unanswered pings

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def send(self, code):
        request = self.client.execute(textwrap.dedent(code).strip("\n"), allow_stdin=True)
        self.cells[request] = Cell()
        return self.cells[request]

    def run(self, code):
        # For a moment after an error, ipykernel 6 aborts whatever arrives.
        while (cell := self.finish(self.send(code))).status == "aborted":
            pass
        return cell

    def finish(self, cell):
        self.until(lambda: cell.reply and cell.idle)
        return cell

    def dialog(self):
        """The next open dialog that has not been returned before: its widget's id."""
        self._met.add(model := self.until(self.has_dialog))
        self.widgets[model]["id"] = self.widgets[model]["sheet"]["id"]
        return model

    def has_dialog(self):
        shown = (d["data"][VIEW]["model_id"] for d in self._displays.values() if VIEW in d["data"])
        return next((model for model in shown if model not in self._met), None)

    def sheet(self, dialog):
        return self.widgets[dialog]["sheet"]

    def click(self, dialog, label, **more):
        labels = [option["label"] for option in self.sheet(dialog)["options"]]
        self.reply(dialog, action="answer", picks=[labels.index(label)], **more)

    def reply(self, dialog, **fields):
        self.tell(dialog, {"type": "reply", "id": self.widgets[dialog]["id"], **fields})

    def tell(self, widget, content):
        data = {"comm_id": widget, "data": {"method": "custom", "content": content}}
        self.client.shell_channel.send(self.client.session.msg("comm_msg", data))

    def outcome(self):
        """The next response to a reply that did not settle its question."""
        found = self.until(lambda: next((m for m in self.custom if m["type"] == "outcome"), None))
        self.custom.remove(found)
        return found

    @property
    def beacon(self):
        return next(model for model, state in self.widgets.items() if "sheets" in state)

    def until(self, condition, timeout=60):
        end = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < end, f"timed out; the cells: {list(self.cells.values())}"
            self._read()
        return value

    def _read(self):
        while self.client.shell_channel.msg_ready():
            reply = self.client.get_shell_msg()
            if cell := self.cells.get(reply["parent_header"]["msg_id"]):
                cell.reply = reply["content"]
        try:
            message = self.client.get_iopub_msg(timeout=0.02)
        except queue.Empty:
            return
        kind, content = message["msg_type"], message["content"]
        cell = self.cells.get(message["parent_header"].get("msg_id"), Cell())
        if kind == "status":
            cell.idle = content["execution_state"] == "idle"
        elif kind == "comm_open":
            self.widgets[content["comm_id"]] = content["data"].get("state", {})
        elif kind == "comm_close":
            self.widgets.pop(content["comm_id"], None)
        elif kind == "comm_msg" and content["data"]["method"] == "update":
            self.widgets[content["comm_id"]].update(content["data"]["state"])
        elif kind == "comm_msg" and content["data"]["method"] == "custom":
            self.custom.append(content["data"]["content"])
            if self.has_page and self.custom[-1]["type"] == "ping":
                self.tell(content["comm_id"], {"type": "page", "page": "test", "idle": None})
        elif kind == "update_display_data":
            self._displays[content["transient"]["display_id"]]["data"] = content["data"]
        elif kind in ("stream", "display_data", "execute_result", "error"):
            cell.outputs.append((kind, content))
            if display_id := content.get("transient", {}).get("display_id"):
                self._displays[display_id] = content
