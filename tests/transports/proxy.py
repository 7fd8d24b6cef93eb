"""A proxy on loopback, for HTTP and SOCKS 5. Whatever the host, it connects to 127.0.0.1."""

import base64
import contextlib
import re
import select
import socket
import socketserver
import threading


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.login = None  # "user:password", if it wants one
        self.carried = b""  # all that clients sent
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        near, opening = self.request, self.request.recv(65536)
        port, ahead = self._socks() if opening[0] == 5 else self._http(opening)
        if port is None:
            return
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
            self._pass_on(ahead, far)
            while data := (ready := select.select([near, far], [], [])[0][0]).recv(65536):
                near.sendall(data) if ready is far else self._pass_on(data, far)

    def _pass_on(self, data, far):
        data = re.sub(rb"^(\w+) http://[^/]+", rb"\1 ", data)
        self.server.carried += data
        far.sendall(data)

    def _socks(self):
        self.request.sendall(b"\5\0")
        port = int.from_bytes(self.request.recv(512)[-2:], "big")
        self.request.sendall(b"\5\0\0\1" + bytes(6))
        return port, b""

    def _http(self, opening):
        login = self.server.login
        if login and base64.b64encode(login.encode()) not in opening:
            self.request.sendall(b"HTTP/1.1 407 Who?\r\nContent-Length: 0\r\n\r\n")
            return None, b""
        port = int(re.search(rb":(\d+)", opening)[1])
        if not opening.startswith(b"CONNECT"):
            return port, opening
        self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return port, b""
