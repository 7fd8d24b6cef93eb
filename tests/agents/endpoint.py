"""An OpenAI-compatible endpoint on loopback that says what it is told to."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()


class Endpoint(ThreadingHTTPServer):
    """`says` maps a model to its words, to a status and a body, or to HANG."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.says, self.requests, self.released = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.released.set()
        self.shutdown()
        self.server_close()

    @property
    def prompts(self):
        return [request["body"]["messages"][-1]["content"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        key = self.headers["Authorization"]
        self.server.requests.append({"path": self.path, "key": key, "body": body})
        said = self.server.says[body["model"]]
        if said is HANG:
            self.server.released.wait()
            said = "Recommendation: 2"
        if not isinstance(said, tuple):
            said = 200, {"choices": [{"message": {"content": said}, "finish_reason": "stop"}]}
        content = json.dumps(said[1]).encode()
        with contextlib.suppress(OSError):
            self.send_response(said[0])
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
