"""A JSON server on loopback, for stand-ins of chat services and models."""

import json
import sys
import threading
import traceback
from email import policy
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class StandIn:
    """A subclass gives `respond(path, parameters)`: a status, a body, and any headers."""

    def __init__(self):
        self.changed = threading.Condition()
        self.closed = False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self._server.handle_error = self._note_error
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with self.changed:
            self.closed = True
            self.changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    def _note_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # a client may leave mid-poll
            traceback.print_exc()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        address = urlsplit(self.path)
        parameters = dict(parse_qsl(address.query)) | self._parameters()
        with self.server.stand_in.changed:
            self.server.stand_in.headers = self.headers
            status, body, *more = self.server.stand_in.respond(address.path, parameters)
            self.server.stand_in.changed.notify_all()
        is_stream = isinstance(body, str)
        data = (body if is_stream else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in more:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST

    def log_message(self, *arguments):
        """Tests look at the stand-in's own records."""

    def _parameters(self):
        data = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        kind = self.headers.get("Content-Type", "")
        if self.path.startswith("/upload/"):
            return {"content": data}
        if kind.startswith("application/x-www-form-urlencoded") and not data.startswith(b"{"):
            return dict(parse_qsl(data.decode()))
        if not kind.startswith("multipart/"):
            return json.loads(data or "{}")
        form = BytesParser(policy=policy.HTTP).parsebytes(
            f"Content-Type: {kind}\n\n".encode() + data
        )
        return {
            part.get_param("name", header="content-disposition"): part.get_content()
            for part in form.iter_parts()
        }
