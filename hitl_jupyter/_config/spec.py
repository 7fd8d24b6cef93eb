"""What is known of one setting."""

from dataclasses import field
from typing import Any, Literal, NamedTuple

from . import parsers


class Spec(NamedTuple):
    help: str
    parse: parsers.Parser = parsers.text
    yaml: str | None = None
    env: str | None = None
    # A project's file may have come with a clone. It can name a "recipient" only with the user's
    # consent, and never a host or a command, which are the "user"'s. No file holds a "secret".
    trust: Literal["project", "recipient", "user", "secret"] = "project"
    # The parser gets nested lists and dicts of strings, where others get a string or a flat list.
    structured: bool = False
    is_path: bool = False  # its variables are filled in, once it is known to be the value in force

    def read(self, value: object, name: str) -> object:
        return self.parse(parsers.unquoted(value) if isinstance(value, str) else value, name)


def setting(default: Any, spec: Spec) -> Any:
    return field(default=default, metadata={"spec": spec})


def secret(env: str) -> Any:
    return setting(None, Spec("", parsers.secret, env=env, trust="secret"))
