"""The three ways to Feishu: a scan, an existing app, and a custom bot."""

import contextlib
import queue
import re
import threading
from collections.abc import Callable, Iterator

from .._channels.feishu import api, messages
from .._channels.feishu.api import Api, Credentials
from .._channels.feishu.events import MESSAGE_EVENT
from .._channels.feishu.socket import Socket
from .._core.errors import UsageError
from .._core.model import Json
from . import pairing, registration
from .job import Job
from .saving import Values

DIRECT_MESSAGES = "im:message.p2p_msg:readonly"
CLIENT = "Cards need version 7.20 or later of Feishu or Lark on the phone"
_IN_A_GROUP = (
    f"To hear a group the app needs the scope {api.READ_GROUPS}, "
    f"or {api.GROUP_MENTIONS} and an @mention of the bot"
)


def by_scan(job: Job) -> Values:
    check_ids(job.target, job.allowed)
    scopes = [api.SEND, api.READ, DIRECT_MESSAGES, api.IMAGES]
    scopes += [api.READ_GROUPS] if job.group or (job.target or "").startswith("oc_") else []
    scopes += [api.BUZZ] if job.buzz else []

    def show(link: str) -> None:
        job.talk.say(f"Scan this with Feishu or Lark, to make an app with: {', '.join(scopes)}")
        job.talk.show_link(link)

    app = registration.register(job.settings.feishu_domain, scopes, show, job.wait)
    credentials = Credentials(app.domain, app.id, app.secret)
    job.keep(_app_values(credentials))
    job.talk.say(f"The app {app.id} is made, and its credentials are saved.")
    return _app_values(credentials) | _audience(job, credentials, app.user)


def by_app(job: Job) -> Values:
    check_ids(job.target, job.allowed)
    known = job.settings
    app_id = job.app_id or (None if job.redo and job.talk.prompts else known.feishu_app_id)
    app_id = app_id or job.talk.ask("The app's id (cli_…)", "--app-id")
    if not app_id.startswith("cli_"):  # not quoted, since it may be the secret
        raise UsageError("An app's id starts with cli_. See the console's Credentials page.")
    secret = job.secret("The app's secret", "feishu_app_secret", app_id == known.feishu_app_id)
    domain = "lark" if job.lark and known.feishu_domain == "feishu" else known.feishu_domain
    credentials = Credentials(domain, app_id, secret)
    with contextlib.closing(Api(credentials)) as service:
        service.token()
    return _app_values(credentials) | _audience(job, credentials, None)


def by_webhook(job: Job) -> Values:
    url = job.secret("The custom bot's address", "feishu_webhook_url")
    if not re.fullmatch(r"https?://\S+/open-apis/bot/v2/hook/[\w-]+", url):
        raise UsageError("A custom bot's address has the form https://…/open-apis/bot/v2/hook/….")
    secret = job.talk.secret("Its signing secret", "FEISHU_WEBHOOK_SECRET", optional=True)
    if secret is None and url == job.settings.feishu_webhook_url and not job.redo:
        secret = job.settings.feishu_webhook_secret
    job.talk.say("A custom bot cannot hear replies: answer with hitl answer, or in the inbox file.")
    return {"transport": "webhook", "feishu_webhook_url": url, "feishu_webhook_secret": secret}


def check_ids(target: str | None, allowed: tuple[str, ...]) -> None:
    if target and not target.startswith(("ou_", "oc_")):
        raise UsageError(f"--target takes a person (ou_…) or a group (oc_…), not {target!r}.")
    for user in allowed:
        if not user.startswith("ou_"):
            raise UsageError(f"--allow takes open ids (ou_…), not {user!r}.")


def recipients(target: str, allowed: tuple[str, ...]) -> dict[str, str | tuple[str, ...]]:
    """All three, so that none is left over from an earlier set-up."""
    kind = "chat_id" if target.startswith("oc_") else "open_id"
    return {"target_type": kind, "target": target, "allowed_users": allowed}


def _app_values(app: Credentials) -> dict[str, str | tuple[str, ...] | None]:
    return {
        "feishu_domain": app.domain,
        "feishu_app_id": app.app_id,
        "feishu_app_secret": app.secret,
    }


def _audience(job: Job, app: Credentials, user: str | None) -> dict[str, str | tuple[str, ...]]:
    target = job.target or (None if job.group else user)
    if target and target.startswith("ou_"):
        user = target
    if not (target and (job.allowed or user)):
        advice = f"Check that the app has the event {MESSAGE_EVENT} and the scope {DIRECT_MESSAGES}"
        job.talk.say(f"{_IN_A_GROUP}.")
        with _listening(app) as read:
            heard = pairing.pair(job.talk, read, job.wait, f"{_IN_A_GROUP}. {advice}")
        target, user = target or heard.target, user or heard.sender
    job.talk.say(f"{CLIENT}.")
    return {"transport": "feishu", **recipients(target, job.allowed or (str(user),))}


@contextlib.contextmanager
def _listening(app: Credentials) -> Iterator[Callable[[], list[pairing.Heard]]]:
    heard: queue.SimpleQueue[pairing.Heard] = queue.SimpleQueue()

    def handle(push: dict[str, Json], ack: Callable[[Json], None]) -> None:
        if push.get("header", {}).get("event_type") == MESSAGE_EVENT:
            message = messages.from_event(push["event"])
            is_direct = push["event"]["message"].get("chat_type") == "p2p"
            if message.from_user:
                target = message.sender if is_direct else message.chat_id
                heard.put(pairing.Heard(message.text, message.sender, target))

    with contextlib.closing(Api(app)) as service, contextlib.closing(Socket(service)) as socket:
        threading.Thread(target=socket.serve, args=(handle,), daemon=True).start()
        yield lambda: [heard.get() for _ in range(heard.qsize())]
