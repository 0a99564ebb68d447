"""What tracks can be filtered by.

A new filter is a class in this package and a line in CRITERIA. The command line, Python, the HTTP
API and rules.toml then have it, with its opposite. Editors learn of it from `FilterKeywords`.
"""

from collections.abc import Mapping

from segue.selection.criteria.base import Criterion, Roots, Values
from segue.selection.criteria.history import Added, Played, Stars, Within
from segue.selection.criteria.sound import Energy, Instrumental, Sounds, Speech, Tempo, Vocals
from segue.selection.criteria.tags import Artist, Duration, Folder, Genre, Pattern, Year

CRITERIA: dict[str, type[Criterion]] = {
    "genre": Genre,
    "artist": Artist,
    "folder": Folder,
    "pattern": Pattern,
    "year": Year,
    "duration": Duration,
    "tempo": Tempo,
    "energy": Energy,
    "speech": Speech,
    "vocals": Vocals,
    "instrumental": Instrumental,
    "sounds": Sounds,
    "rating": Stars,
    "played": Played,
    "added": Added,
    "within": Within,
}


def criteria(values: Mapping[str, Values], roots: Roots = ()) -> dict[str, Criterion]:
    """Return a criterion for each name that has values. Refuse any that is unclear."""
    listed = {name: CRITERIA[name].values(name, given) for name, given in values.items()}
    return {name: CRITERIA[name](each, roots) for name, each in listed.items() if each}
