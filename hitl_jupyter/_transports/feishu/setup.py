"""The two ways to set up a Feishu app: make one by a scan, or use one that exists."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator

from ..._core.errors import UsageError
from ..._core.model import Json
from ..job import Flag, Heard, Job, Values, Way, pair
from . import FeishuSettings, api, messages, registration
from .api import Api, Credentials
from .audience import check_ids, to_save
from .checks import CLIENT_VERSION
from .socket import MESSAGE_EVENT, Socket

DIRECT_MESSAGES = "im:message.p2p_msg:readonly"
_IN_A_GROUP = (
    f"To hear a group the app needs the scope {api.READ_GROUPS}, "
    f"or {api.GROUP_MENTIONS} and an @mention of the bot"
)


def _by_scan(job: Job[FeishuSettings]) -> Values:
    check_ids(job.target, job.allowed)
    scopes = [api.SEND, api.READ, DIRECT_MESSAGES, api.IMAGES]
    scopes += [api.READ_GROUPS] if job.flags.group or (job.target or "").startswith("oc_") else []
    scopes += [api.BUZZ] if job.flags.buzz else []

    def show(link: str) -> None:
        job.talk.say(f"Scan this with Feishu or Lark, to make an app with: {', '.join(scopes)}")
        job.talk.show_link(link)

    app = registration.register(job.settings.feishu_domain, scopes, show, job.wait)
    credentials = Credentials(app.domain, app.id, app.secret)
    job.save_now(_app_values(credentials))
    job.talk.say(f"The app {app.id} is made, and its credentials are saved.")
    return _app_values(credentials) | _recipients(job, credentials, app.user)


def _by_app(job: Job[FeishuSettings]) -> Values:
    check_ids(job.target, job.allowed)
    known = job.settings
    asks_again = job.flags.redo and job.talk.prompts
    app_id = job.flags.app_id or (None if asks_again else known.feishu_app_id)
    app_id = app_id or job.talk.ask("The app's id (cli_…)", "--app-id")
    if not app_id.startswith("cli_"):  # not quoted, since it may be the secret
        raise UsageError("An app's id starts with cli_. See the console's Credentials page.")
    secret = job.secret("The app's secret", "feishu_app_secret", app_id == known.feishu_app_id)
    domain = "lark" if job.flags.lark and known.feishu_domain == "feishu" else known.feishu_domain
    credentials = Credentials(domain, app_id, secret)
    with contextlib.closing(Api(credentials)) as service:
        service.token()
    return _app_values(credentials) | _recipients(job, credentials, None)


def _app_values(app: Credentials) -> Values:
    return {
        "feishu_domain": app.domain,
        "feishu_app_id": app.app_id,
        "feishu_app_secret": app.secret,
    }


def _recipients(job: Job[FeishuSettings], app: Credentials, user: str | None) -> Values:
    target = job.target or (None if job.flags.group else user)
    if target and target.startswith("ou_"):
        user = target
    if not (target and (job.allowed or user)):
        advice = f"Check that the app has the event {MESSAGE_EVENT} and the scope {DIRECT_MESSAGES}"
        job.talk.say(f"{_IN_A_GROUP}.")
        with _listening(app) as read:
            heard = pair(job.talk, read, job.wait, f"{_IN_A_GROUP}. {advice}")
        target, user = target or heard.target, user or heard.sender
    job.talk.say(f"{CLIENT_VERSION}.")
    return to_save(target, job.allowed or (str(user),))


@contextlib.contextmanager
def _listening(app: Credentials) -> Iterator[Callable[[], list[Heard]]]:
    heard: queue.SimpleQueue[Heard] = queue.SimpleQueue()

    def handle(push: dict[str, Json], ack: Callable[[Json], None]) -> None:
        if push.get("header", {}).get("event_type") == MESSAGE_EVENT:
            message = messages.from_event(push["event"])
            if message.from_user:
                heard.put(Heard(message.text, message.sender, message.target))

    with contextlib.closing(Api(app)) as service, contextlib.closing(Socket(service)) as socket:
        threading.Thread(target=socket.serve, args=(handle,), daemon=True).start()
        yield lambda: [heard.get() for _ in range(heard.qsize())]


def _known_app(settings: FeishuSettings) -> str | None:
    is_known = settings.feishu_app_id and settings.feishu_app_secret
    return f"Using the app {settings.feishu_app_id}." if is_known else None


WAYS = {
    "scan": Way(
        "Feishu or Lark: scan a QR code",
        _by_scan,
        "FEISHU_APP_SECRET",
        creates_secret=True,
        flags={
            "group": Flag("with a scan, send questions to a group, found by a message in it"),
            "buzz": Flag("with a scan, also ask for the scope that buzzes for critical questions"),
        },
    ),
    "app": Way(
        "Feishu or Lark: an app that I have",
        _by_app,
        "FEISHU_APP_SECRET",
        flags={
            "app_id": Flag("an existing app's id", "feishu_app_id"),
            "lark": Flag("the existing app is on Lark (a scan finds that out itself)"),
        },
        resumes=_known_app,
    ),
}
