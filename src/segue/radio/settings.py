"""What a radio was asked for, in the form that a station stores."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from segue import methods
from segue.paths import absolute
from segue.radio import strategies
from segue.selection import Filters
from segue.selection.criteria import folders_named


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = methods.DEFAULT
    strategy: str = strategies.DEFAULT
    filters: Filters = field(default_factory=Filters)
    rewound: float = 0.0
    """When the station was last allowed to play its tracks again."""

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        values: dict[str, Any] = stored | {"filters": Filters(**stored.get("filters", {}))}
        return cls(**values)

    def stored(self, roots: Collection[Path] = ()) -> dict[str, Any]:
        """Paths are made absolute, since a station may be resumed from another working folder."""
        filters = {
            each.name: _stored_filter(each.name, value, roots)
            for each in fields(Filters)
            if (value := getattr(self.filters, each.name)) != each.default
        }
        return vars(self) | {"filters": filters}


def _stored_filter(name: str, value: Any, roots: Collection[Path]) -> Any:
    if value is None or isinstance(value, bool) or name == "spacing":
        return value
    if name == "rules":
        return str(absolute(value))
    texts = [str(each) for each in (value if isinstance(value, list | tuple) else [value])]
    if name.endswith("folder"):
        return sorted({folder for text in texts for folder in folders_named(text, roots)})
    return texts
