"""What a transport declares in its `__init__.py`. `%load_ext` reads them all, so keep it light."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .._config import Settings, parsers
from .._config.spec import Spec, secret, setting
from ..channels import Service, Setting


class Entry(NamedTuple):
    title: tuple[str, str]  # as in "Sent to …", in English and in Chinese
    settings: type[Settings] = Settings
    order: int = 100  # in the menu of `hitl setup`, and among those that have credentials
    aliases: tuple[str, ...] = ()  # other values of HITL_TRANSPORT that mean it
    # Given the settings: whether to use it when no transport is named.
    has_credentials: Callable[[Any], object] = lambda settings: False
    is_one_way: bool = False  # it hears no replies, so any other with credentials comes first
    # Given the settings: the name of the transport to use in its place.
    stands_for: Callable[[Any], str] | None = None
    service: Service | None = None  # if it is written against `hitl_jupyter.channels`


def entry_for(name: str, service: Service) -> Entry:
    specs = {setting_name(each): _spec(name, each) for each in service.settings}
    helps = "\n".join(f"{setting_name(each)}: {each.help}." for each in service.settings)
    return Entry(
        (service.title, service.title),
        type("ServiceSettings", (Settings,), {**specs, "__doc__": helps}),
        order=35,
        has_credentials=lambda settings: not missing(service, settings),
        is_one_way=service.is_one_way,
        service=service,
    )


def setting_name(setting: Setting) -> str:
    return setting.variable.lower().removeprefix("hitl_")


def missing(service: Service, settings: Settings) -> list[str]:
    """The required variables that have no value."""
    needed = (each for each in service.settings if each.default is None and each.kind != "allowed")
    return [each.variable for each in needed if not getattr(settings, setting_name(each))]


def _spec(name: str, setting: Setting) -> object:
    section = name.replace("-", "_")
    places = f"{section}.{setting_name(setting).removeprefix(f'{section}_')}", setting.variable
    return {
        "secret": secret(setting.variable),
        "target": Spec(setting.default, parsers.one_name, *places, "recipient"),
        "allowed": Spec((), parsers.names, *places, "recipient"),
        "other": Spec(setting.default, parsers.text, *places, "user"),
    }[setting.kind]


def command_setting(program: str) -> Any:
    """The setting that says how to run another project's program."""
    key = f"{program.replace('-', '_')}_command"
    places = f"transport.{key}", f"HITL_{key.upper()}"
    return setting((program,), parsers.command, *places, "user")
