"""Setting up and checking the transports other than Feishu's own."""

import contextlib
import re
from collections.abc import Iterator

from .. import _transports
from .._channels.chat.harness import Address
from .._channels.hermes import Hermes
from .._channels.openclaw import OpenClaw
from .._channels.telegram.api import Bot
from .._channels.telegram.channel import Telegram
from .._channels.telegram.incoming import ANONYMOUS, Place, sender_of
from .._channels.telegram.updates import Updates
from .._config import Settings, parsers
from .._core.errors import UsageError
from .._core.protocols import ChannelError
from .._log import layout
from . import feishu, pairing
from .check import Check, attempt
from .job import Job
from .saving import Values


def by_telegram(job: Job) -> Values:
    place = Place.parse(job.target or "0")
    if place is None or not all(re.fullmatch(r"-?[0-9]+", name) for name in job.allowed):
        raise UsageError("On Telegram, --target and --allow take numbers. Leave them out to pair.")
    token = job.secret("The bot's token, from @BotFather", "telegram_token")
    url, chat = job.settings.telegram_api_url, job.target
    allowed = job.allowed or ((place.chat,) if chat and not place.is_group else ())
    with contextlib.closing(Bot(url, token)) as bot:
        job.talk.say(f"The bot is https://t.me/{bot.call('getMe')['username']}")
        if not (chat and allowed):
            heard = _pair(job, Updates(bot, layout.user_folder() / "telegram"))
            chat, allowed = chat or heard.target, allowed or (heard.sender,)
        bot.call("getChat", chat_id=chat.partition("/")[0])
    return {
        "transport": "telegram",
        "telegram_token": token,
        "telegram_chat_id": chat,
        "telegram_allowed_users": allowed,
        "telegram_api_url": url if "telegram_api_url" in job.settings.sources else None,
    }


def by_harness(job: Job, name: str) -> Values:
    command = _command(job, name)
    target = job.target or job.talk.ask("The chat (such as telegram:12345)", "--target")
    try:
        address = Address.parse(target)
    except ChannelError:
        raise UsageError(
            f"A chat is platform:id, such as telegram:12345, not {target!r}."
        ) from None
    values = {"transport": name, "target": str(address), **command}
    if name == "hermes":
        if job.allowed:
            raise UsageError("Hermes does not tell who replies, so it cannot honour --allow.")
        job.talk.say("Hermes does not tell who replies, so it cannot settle what must be answered.")
        return values
    return values | {"allowed_users": _allowed(job, OpenClaw.person_in(address))}


def by_lark_cli(job: Job) -> Values:
    command = _command(job, "larksuite")
    target = job.target or job.talk.ask("The person (ou_…) or group (oc_…)", "--target")
    allowed = _allowed(job, (target,) if target.startswith("ou_") else ())
    feishu.check_ids(target, allowed)
    return {"transport": "larksuite", **feishu.recipients(target, allowed), **command}


def by_stdio(job: Job) -> Values:
    job.talk.say("Questions go out on standard output, so this serves only a harness's scripts.")
    return {"transport": "stdio"}


def probe(settings: Settings) -> Iterator[Check]:
    channel = _transports.build(settings, lambda warning: None)[0]
    if isinstance(channel, Telegram):
        yield attempt("credentials", channel.probe)
    elif channel.name in ("openclaw", "hermes", "larksuite"):
        yield Check("program", "ok", str(_transports.program(settings, channel.name).path))
    if isinstance(channel, OpenClaw | Hermes):
        yield attempt("replies", channel.probe)
    if isinstance(channel, Hermes):
        detail = "Hermes does not tell who replies, so it cannot settle what must be answered"
        yield Check("sender", "warn", detail, "Answer those with hitl answer, or in the notebook")


def _command(job: Job, transport: str) -> dict[str, str | tuple[str, ...]]:
    """One that the environment names is saved, since a kernel may not have that variable."""
    program = _transports.program(job.settings, transport)
    program.require()
    name = program.variable.removeprefix("HITL_").lower()
    return {name: program.command} if name in job.settings.sources else {}


def _allowed(job: Job, person: tuple[str, ...]) -> tuple[str, ...]:
    known = job.allowed or person
    return known or parsers.names(
        job.talk.ask("Who may answer in that group", "--allow"), "--allow"
    )


def _pair(job: Job, updates: Updates) -> pairing.Heard:
    def read() -> Iterator[pairing.Heard]:
        for _, update in updates.read():
            message = update.get("message") or update.get("edited_message") or {}
            sender = sender_of(message) if message.get("text", "/start") != "/start" else None
            if sender == ANONYMOUS:
                job.talk.say("An anonymous message was ignored. Send the code as yourself.")
            elif sender:
                yield pairing.Heard(message["text"], sender, str(Place.of(message)))
        if "409" in (problem := updates.problem or ""):
            raise ChannelError(problem)

    try:
        advice = "In a group, send it as a command: /start and then the code"
        return pairing.pair(job.talk, read, job.wait, advice)
    finally:
        updates.stop()
