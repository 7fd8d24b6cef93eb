"""The settings as traitlets, for `%config Hitl.idle_after = "30s"` and IPython's config files."""

from typing import Any

import traitlets
from traitlets.config import Configurable

from .._core.errors import UsageError, suggest
from .settings import SPECS

_NAMES = [name for name, spec in SPECS.items() if spec.trust != "secret"]


class _Base(Configurable):
    def overrides(self) -> dict[str, object]:
        """The values set here. None, which each trait starts as, leaves it to the other sources."""
        values = {name: getattr(self, name) for name in _NAMES}
        return {n: SPECS[n].read(v, f"Hitl.{n}") for n, v in values.items() if v is not None}

    @traitlets.validate(*_NAMES)
    def _check(self, proposal: Any) -> object:
        name = proposal.trait.name
        if proposal.value is not None:
            try:
                SPECS[name].read(proposal.value, f"Hitl.{name}")
            except UsageError as error:
                raise traitlets.TraitError(str(error)) from None
        return proposal.value

    def update_config(self, config: Any) -> None:
        for name in set(config.get("Hitl", ())) - set(_NAMES):
            self.config.get("Hitl", {}).pop(name, None)
            raise UsageError(f"Unknown setting Hitl.{name}. {suggest(name, _NAMES)}")
        super().update_config(config)


Hitl: type[_Base] = traitlets.MetaHasTraits(  # type: ignore[assignment]
    "Hitl",
    (_Base,),
    {name: traitlets.Any(None, help=SPECS[name].help).tag(config=True) for name in _NAMES},
)
