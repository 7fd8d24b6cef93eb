"""Sends each message to all of the user's Apprise URLs."""

import contextlib
import contextvars
import functools
import logging
import re
from collections.abc import Iterator
from typing import Any

from ...channels import ChannelError, Chat, Post

# What some service would take for a mention, a hidden link or a tag.
_MARKUP = {"<": "‹", ">": "›", "](": "] (", "@": "＠"}
_is_ours = contextvars.ContextVar("is_ours", default=False)


class Apprise(Chat):
    setup_guide = (
        "Apprise cannot hear replies, so answer with hitl answer, or in the notebook.\n"
        "Each service has its own form of URL: https://appriseit.com/services/"
    )

    def send(self, post: Post) -> None:
        words = re.sub(r"[<>]|\]\(|(?<![A-Za-z0-9])@", lambda found: _MARKUP[found[0]], post.text)
        with _without_logs():
            senders = self._senders
        with _without_logs():  # again, for the libraries that Apprise has just imported
            failed = [name for name, each in senders.items() if not _deliver(each, words, post)]
        problem = f"Apprise could not send to {', '.join(failed)}. Check that URL and the network"
        if len(failed) == len(senders):
            raise ChannelError(f"{problem}. It will be tried again", retry=True)
        self.trouble = problem if failed else None  # another try would repeat it for the rest

    def check(self) -> str:
        with _without_logs():
            return f"Apprise accepts {', '.join(self._senders)}"

    @functools.cached_property
    def _senders(self) -> dict[str, Any]:
        """By a name that shows nothing of the URL."""
        import apprise

        # With no threads of its own, Apprise logs only within `_without_logs`.
        asset = apprise.AppriseAsset(async_mode=False, app_id="hitl", app_desc="hitl")
        urls = re.split(r"[\s,]+(?=\w+://)", self.settings["HITL_APPRISE_URLS"].strip(", "))
        senders = {}
        for number, url in enumerate(urls, 1):
            sender = apprise.Apprise(asset=asset)
            if not sender.add(url):
                fix = "Check its form at https://appriseit.com/services/"
                raise ChannelError(f"Apprise refuses URL {number} in HITL_APPRISE_URLS. {fix}")
            senders[f"URL {number} ({sender[0].service_name})"] = sender
        return senders


def _deliver(sender: Any, words: str, post: Post) -> bool:
    from apprise.attachment.memory import AttachMemory

    figures = [
        AttachMemory(each.content, f"figure{number}.{each.mime.rpartition('/')[2]}", each.mime)
        for number, each in enumerate(post.figures if sender[0].attachment_support else (), 1)
    ]
    # The title is mail's subject. Where it would only be put before the text, it is left out.
    title = words.partition("\n")[0][:100] if sender[0].title_maxlen else ""
    return bool(sender.notify(words, title, body_format="text", attach=figures or None))


def _is_not_ours(record: logging.LogRecord) -> bool:
    return not _is_ours.get()


@contextlib.contextmanager
def _without_logs() -> Iterator[None]:
    """Apprise and the libraries under it log addresses, and here an address is a password."""
    for name in ["apprise", *logging.root.manager.loggerDict]:
        if name.startswith(("apprise", "urllib3", "requests", "oauthlib")):
            logging.getLogger(name).addFilter(_is_not_ours)
    before = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(before)
