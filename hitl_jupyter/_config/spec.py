"""How one setting is declared."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, ParamSpec

from . import parsers

_P = ParamSpec("_P")


class Spec(NamedTuple):
    """An attribute of a settings class, whose docstring has its help as a line "name: help"."""

    default: object
    parse: parsers.Parser = parsers.text
    yaml: str | None = None
    env: str | None = None
    # Where it may be set, given that a project's file may have come with a clone:
    #   project     anywhere
    #   recipient   anywhere, but a project's file counts only once the user has accepted it
    #   user        anywhere but a project's file: for hosts and commands
    #   secret      only in the environment or credentials.env
    trust: Literal["project", "recipient", "user", "secret"] = "project"
    is_nested: bool = False  # its YAML may hold lists and mappings within one another
    is_path: bool = False  # `~` and variables in it are expanded
    is_credential: bool = False  # `hitl setup` saves it in credentials.env
    mistaken_env: str | None = None  # a wrong name for `env`, too unlike it to pass for a typo

    def __get__(self, instance: object, owner: type) -> object:
        return self.default

    def read(self, value: object, name: str) -> object:
        return self.parse(parsers.unquoted(value) if isinstance(value, str) else value, name)


def _typed_as_any(make: Callable[_P, Spec]) -> Callable[_P, Any]:
    return make


# The same as Spec, but an attribute that is declared with it can have the type of its value.
setting = _typed_as_any(Spec)


def secret(env: str, mistaken_env: str | None = None) -> Any:
    return Spec(
        None, parsers.secret, None, env, "secret", is_credential=True, mistaken_env=mistaken_env
    )
