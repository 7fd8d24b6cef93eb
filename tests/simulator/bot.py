"""A bare app for poking the simulator: raw HTTP, a raw socket, and card parts."""

import base64
import json
import struct

import httpx
from support.frames import Frame
from websockets.sync.client import connect

TOKEN = "/open-apis/auth/v3/tenant_access_token/internal"
MESSAGES = "/open-apis/im/v1/messages"


def plain(content, **style):
    return {"tag": "plain_text", "content": content, **style}


def div(content):
    return {"tag": "div", "text": plain(content)}


def button(label, **more):
    behaviors = [{"type": "callback", "value": {"choice": label}}]
    return {"tag": "button", "text": plain(label), "behaviors": behaviors, **more}


def form(*fields):
    submit = button("Submit", name="submit", form_action_type="submit")
    return {"tag": "form", "name": "form", "elements": [*fields, submit]}


def card(*elements, title="Learning rate?", **more):
    header = {"title": plain(title)}
    return {"schema": "2.0", "header": header, "body": {"elements": list(elements)}, **more}


def png(width=1, height=1):
    """Only the header, which is all that an upload looks at."""
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height)


def outcome(response):
    return response.status_code, response.json()["code"]


class Bot:
    def __init__(self, sim):
        self.sim = sim
        # verify=False only skips loading certificates, which plain HTTP never uses.
        self.http = httpx.Client(base_url=sim.url, trust_env=False, verify=False, timeout=20)
        self.log_in()

    def log_in(self, app=None):
        app = app or self.sim.app
        granted = self.http.post(TOKEN, json={"app_id": app.app_id, "app_secret": app.secret})
        self.http.headers["Authorization"] = f"Bearer {granted.json()['tenant_access_token']}"
        return granted.json()

    def send(self, content, to=None, **more):
        to = to or self.sim.user
        params = {"receive_id_type": "chat_id" if to.startswith("oc_") else "open_id"}
        body = {"receive_id": to, **_message(content), **more}
        return self.http.post(MESSAGES, params=params, json=body)

    def post(self, content, to=None):
        """Sends, and returns the simulator's view of the message."""
        response = self.send(content, to)
        assert outcome(response) == (200, 0), response.text
        return self.sim.messages()[-1]

    def reply(self, message, content, **more):
        body = {**_message(content), **more}
        return self.http.post(f"{MESSAGES}/{message.message_id}/reply", json=body)

    def patch(self, message, content):
        body = {"content": json.dumps(content)}
        return self.http.patch(f"{MESSAGES}/{message.message_id}", json=body)

    def list(self, container, **params):
        params = {"container_id_type": "chat", "container_id": container, **params}
        return self.http.get(MESSAGES, params=params)

    def upload(self, data):
        fields = {"image_type": "message"}
        return self.http.post("/open-apis/im/v1/images", data=fields, files={"image": data})

    def discover(self):
        body = {"AppID": self.sim.app.app_id, "AppSecret": self.sim.app.secret}
        return self.http.post("/callback/ws/endpoint", json=body).json()["data"]

    def connect(self):
        return connect(self.discover()["URL"], proxy=None)


def _message(content):
    if isinstance(content, str):
        return {"msg_type": "text", "content": json.dumps({"text": content}, ensure_ascii=False)}
    return {"msg_type": "interactive", "content": json.dumps(content, ensure_ascii=False)}


def receive(socket):
    return Frame.decode(socket.recv(timeout=20))


def acknowledge(socket, frame, response=None, code=200):
    ack = {"code": code}
    if response is not None:
        ack["data"] = base64.b64encode(json.dumps(response).encode()).decode()
    frame.payload = json.dumps(ack).encode()
    socket.send(frame.encode())


def answer(socket, response=None, code=200):
    """Acknowledges the next push, and returns its payload."""
    frame = receive(socket)
    payload = json.loads(frame.payload)
    acknowledge(socket, frame, response, code)
    return payload
