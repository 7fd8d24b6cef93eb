"""The settings as traitlets, for `%config Hitl.idle_after = "30s"` and IPython's config files."""

from typing import Any

import traitlets
from traitlets.config import Configurable

from .._core.errors import UsageError, suggest
from .settings import Table
from .spec import Spec


class Traits(Configurable):
    _specs: dict[str, Spec]

    def overrides(self) -> dict[str, object]:
        """The values set here. A trait that is None leaves its setting to the other sources."""
        given = {name: value for name in self._specs if (value := getattr(self, name)) is not None}
        return {name: self._specs[name].read(given[name], f"Hitl.{name}") for name in given}

    def update_config(self, config: Any) -> None:
        for name in config.get("Hitl", {}).keys() - self._specs.keys():
            self.config.get("Hitl", {}).pop(name, None)
            raise UsageError(f"Unknown setting Hitl.{name}. {suggest(name, self._specs)}")
        super().update_config(config)


def make(table: Table, shell: Any) -> Traits:
    """An object of a class named Hitl, with a trait for each setting that is no secret."""
    specs = {name: spec for name, spec in table.specs.items() if spec.trust != "secret"}

    @traitlets.validate(*specs)
    def check(self: Traits, proposal: Any) -> object:
        name = proposal.trait.name
        if proposal.value is not None:
            try:
                specs[name].read(proposal.value, f"Hitl.{name}")
            except UsageError as error:
                raise traitlets.TraitError(str(error)) from None
        return proposal.value

    members = {n: traitlets.Any(None, help=table.help.get(n, "")).tag(config=True) for n in specs}
    hitl = traitlets.MetaHasTraits("Hitl", (Traits,), members | {"_specs": specs, "_check": check})
    traits: Traits = hitl(parent=shell)
    return traits
