"""Hears our widgets' messages while a cell is running. Only this file touches ipykernel's insides.

A kernel handles shell messages one at a time, so a click waits behind the cell that waits for it.
The tap looks at each message on its way in, on another thread, and takes out only ours. The rest
stay in the kernel's own queue, which keeps Run All's order and its stop on error.

Subshells do not help: ipykernel 7.4 routes a comm's messages to the shell that last sent on it,
which is the blocked one. Nor does stdin: JupyterLab cannot withdraw a prompt.
"""

import atexit
import contextlib
import functools
import hmac
import sys
import threading
from collections.abc import Callable
from typing import Any

import zmq

Handler = Callable[[Any], None]
_WIDGET, _CONTROL = "jupyter.widget", "jupyter.widget.control"
_REGISTRY = "ipywidgets.widgets.widget"
_HEARD = ("comm_msg", "comm_open", "comm_close", "comm_info_request", "execute_request")


class TapUnavailable(Exception):
    """This kernel lacks something that the tap needs."""


class Tap:
    def __init__(self, kernel: Any, on_run: Handler) -> None:
        """`on_run` gets each execute request when it arrives, not when it starts."""
        self._kernel, self._on_run = kernel, on_run
        self._handlers: dict[str, Handler] = {}
        self._control_comms: set[str] = set()
        _require(kernel, "session", "shell_stream", "shell_handlers")
        _require(kernel.session, "sign", "digest_history", "_add_digest")
        if getattr(kernel, "shell_channel_thread", None) is not None:
            self._wrap_callback()
        else:
            _ReaderThread(kernel.shell_stream, self._takes)

    def listen(self, comm_id: str, handler: Handler) -> None:
        """The handler gets what the page sent with `model.send`. It must be quick."""
        self._handlers[comm_id] = handler

    def forget(self, comm_id: str) -> None:
        self._handlers.pop(comm_id, None)

    def _wrap_callback(self) -> None:
        """ipykernel 7 already reads the socket on a thread of its own."""
        stream, thread = self._kernel.shell_stream, self._kernel.shell_channel_thread
        _require(stream, "_recv_callback", "on_recv")
        _require(thread, "io_loop")
        original = stream._recv_callback

        def receive(frames: list[zmq.Frame]) -> Any:
            return None if self._takes(stream, frames) else original(frames)

        done = threading.Event()
        thread.io_loop.add_callback(stream.on_recv, receive, copy=False)
        thread.io_loop.add_callback(done.set)
        if not done.wait(10):
            raise TapUnavailable("its shell channel thread does not respond")

    def _takes(self, socket: Any, frames: list[zmq.Frame]) -> bool:
        """Handle a message if it is ours. On any surprise, leave it to the kernel."""
        try:
            session = self._kernel.session
            identities, parts = session.feed_identities(frames, copy=False)
            kind = session.unpack(parts[1].bytes)["msg_type"]
            if kind not in _HEARD:
                return False
            if not _is_signed(session, parts):
                return False
            content = session.unpack(parts[4].bytes)
            if kind == "execute_request":
                self._on_run({"content": content, "metadata": session.unpack(parts[3].bytes)})
                return False
            if kind == "comm_info_request":
                if content.get("target_name") == _WIDGET:
                    self._list_widgets(socket, identities, session.unpack(parts[1].bytes))
                return False
            listener = self._handlers.get(content.get("comm_id"))
            if listener and kind == "comm_msg" and content["data"].get("method") == "custom":
                # A click needs none of the dates that deserialize would take its time over.
                handle, message = listener, content["data"]["content"]
                if session.auth is not None:
                    session._add_digest(parts[0].bytes)
            elif handler := self._handler_for(kind, content, identities):
                handle, message = handler, session.deserialize(parts, content=True, copy=False)
            else:
                return False
        except Exception:
            return False
        # Not through Comm.handle_msg, which would fire other libraries' end-of-cell hooks, and
        # with no busy or idle status, which would show the running kernel as idle.
        with contextlib.suppress(Exception):
            handle(message)
        return True

    def _handler_for(self, kind: str, content: Any, identities: list[bytes]) -> Handler | None:
        comm_id = content["comm_id"]
        # A reloaded page asks for the state of all widgets, and draws none until it has it.
        if kind == "comm_open" and content["target_name"] == _CONTROL:
            self._control_comms.add(comm_id)
            handler, stream = self._kernel.shell_handlers[kind], self._kernel.shell_stream
            return lambda message: handler(stream, identities, message)
        if kind == "comm_close":
            self._control_comms.discard(comm_id)
        elif kind == "comm_msg" and comm_id in self._control_comms:
            import ipywidgets

            return ipywidgets.Widget._handle_control_comm_msg  # type: ignore[no-any-return]
        elif kind == "comm_msg" and content["data"].get("method") == "request_state":
            return functools.partial(self._send_state, widgets()[comm_id])
        return None

    def _list_widgets(self, socket: Any, identities: list[bytes], request: Any) -> None:
        """A page that has waited 4 s for all the states asks for a list, and then for each one.

        It takes no reply without an idle status. The kernel gets the request too, and its
        statuses, which come in their turn, leave the page with the true one.
        """
        send = self._kernel.session.send
        comms = {name: {"target_name": _WIDGET} for name in widgets()}
        send(socket, "comm_info_reply", {"status": "ok", "comms": comms}, request, identities)
        for state in ("idle", "busy"):
            send(self._kernel.iopub_socket, "status", {"execution_state": state}, request)

    def _send_state(self, widget: Any, request: Any) -> None:
        """As `widget.send_state` does, but in reply to this request and not to the running cell."""
        state, paths, buffers = sys.modules[_REGISTRY]._remove_buffers(widget.get_state())
        data = {"method": "update", "state": state, "buffer_paths": paths}
        content, kernel = {"comm_id": widget.model_id, "data": data}, self._kernel
        kernel.session.send(kernel.iopub_socket, "comm_msg", content, request, buffers=buffers)


class _ReaderThread:
    """ipykernel 6 reads the socket on the main thread. This puts a thread of ours in between."""

    def __init__(self, stream: Any, takes: Callable[[Any, list[zmq.Frame]], bool]) -> None:
        _require(stream, "socket", "poller", "io_loop", "_init_io_state", "_rebuild_io_state")
        self._takes, self._router = takes, stream.socket
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        kernel_end, self._inner = self._pair("messages")
        self._stopper, self._stop = self._pair("stop")
        self._thread = threading.Thread(target=self._run, name="hitl-tap", daemon=True)
        once = threading.Lock()

        def swap() -> None:
            if not once.acquire(blocking=False):
                return
            stream.flush(zmq.POLLOUT)
            stream.io_loop.remove_handler(self._router)
            # In place, since the running request holds this stream for its reply.
            stream.socket, stream.poller = kernel_end, zmq.Poller()
            stream._init_io_state()
            stream._rebuild_io_state()
            self._thread.start()
            swapped.set()

        swapped = threading.Event()
        if threading.current_thread() is not threading.main_thread():
            # If the main loop does not get to it, a cell is running, and the socket is free.
            stream.io_loop.add_callback(swap)
            swapped.wait(0.5)
        swap()
        atexit.register(self._close)

    def _pair(self, name: str) -> tuple[zmq.Socket[bytes], zmq.Socket[bytes]]:
        ends = self._context.socket(zmq.PAIR), self._context.socket(zmq.PAIR)
        for end in ends:
            end.linger = end.sndhwm = end.rcvhwm = 0
        ends[0].bind(f"inproc://{name}")
        ends[1].connect(f"inproc://{name}")
        return ends

    def _run(self) -> None:
        poller = zmq.Poller()
        for socket in (self._router, self._inner, self._stop):
            poller.register(socket, zmq.POLLIN)
        with contextlib.suppress(zmq.ZMQError):  # the kernel may close its socket first
            while True:
                ready = dict(poller.poll())
                if self._inner in ready:
                    self._router.send_multipart(self._inner.recv_multipart())
                elif self._stop in ready:
                    return
                if self._router in ready:
                    frames = self._router.recv_multipart(copy=False)
                    if not self._takes(self._router, frames):
                        self._inner.send_multipart(frames, copy=False)

    def _close(self) -> None:
        if self._thread.is_alive():  # a forked child does not have the thread
            self._stopper.send(b"")
            self._thread.join(1)


def _is_signed(session: Any, parts: list[zmq.Frame]) -> bool:
    """The check that the kernel would make, without marking the signature as used."""
    if session.auth is None:
        return True
    signature, expected = parts[0].bytes, session.sign([part.bytes for part in parts[1:5]])
    return signature not in session.digest_history and hmac.compare_digest(signature, expected)


def _require(owner: object, *names: str) -> None:
    for name in names:
        if getattr(owner, name, None) is None:
            raise TapUnavailable(f"{type(owner).__name__} has no {name}")


def publish(kernel: Any, kind: str, content: dict[str, Any], request: dict[str, Any]) -> None:
    """Send an output to the cell of an earlier request."""
    kernel.session.send(kernel.iopub_socket, kind, content, request)


def widgets() -> dict[str, Any]:
    """Everybody's open widgets, by id."""
    if (module := sys.modules.get(_REGISTRY)) is None:
        return {}
    return dict(module._instances if hasattr(module, "_instances") else module.Widget.widgets)


def is_async_interrupt_handler(handler: object) -> bool:
    """In an `await` cell the kernel turns Ctrl-C into a callback, which a blocked loop misses."""
    return str(getattr(handler, "__module__", "")).startswith("ipykernel")
