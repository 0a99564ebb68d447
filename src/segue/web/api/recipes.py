"""A playlist's request as the API takes and shows it, and what a form for one may offer."""

import re
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from segue.errors import NoModelError, NotAnalysedError
from segue.library import Library
from segue.selection.filters import FILTER_OPTIONS
from segue.text import one_line
from segue.track import Playlist
from segue.web.api.common import (
    Body,
    FilterOptions,
    Id,
    Served,
    Text,
    Texts,
    Weights,
    given,
)

router = APIRouter(prefix="/filters")

MOST_TRACKS = 1000
Set = Annotated[list[Id], Field(min_length=1, max_length=10 * MOST_TRACKS)]
Seeds = Annotated[list[Id | Set | Text], Field(max_length=MOST_TRACKS)]

_FILES = "within", "exclude_within", "rules"


class Measure(Body):
    method: Text | None = None
    weights: Weights = Field(default={})


class RecipeFilters(FilterOptions):
    within: Texts = Field(default=[])
    exclude_within: Texts = Field(default=[])
    rules: bool | Text = True


class Recipe(Measure):
    """A seed is a track's id, or a list of ids that stands for one sound, as an album does.

    With the order `path`, it travels from the first seed to the last.

    The API reads no file by name. So text as a seed, `within` and a file of `rules` are taken only
    if the playlist's request has them already.
    """

    seeds: Seeds = Field(default=[])
    unlike: Seeds = Field(default=[])
    n: int | None = Field(None, ge=1, le=10 * MOST_TRACKS)
    minutes: float | None = Field(None, gt=0, le=10_000)
    order: Literal["flow", "rank", "rising", "falling", "arc", "path"] = "flow"
    variety: float = Field(0, ge=0, le=1)
    random_seed: int | None = Field(None, ge=0, lt=2**53)
    filters: RecipeFilters = RecipeFilters()

    def keywords(self, library: Library, earlier: Playlist | None = None) -> dict[str, Any]:
        """Return those of `Library.playlist`."""
        stored = earlier.request.stored() if earlier is not None and earlier.request else {}
        known = {one_line(text): text for text in _texts(stored)}

        def trusted(text: str) -> str:
            if text not in known:
                raise HTTPException(400, f'Give a track\'s id in place of "{one_line(text)}".')
            return known[text]

        def spelled(seed: int | list[int] | str) -> str:
            if isinstance(seed, list):
                return f"id:{','.join(map(str, seed))},"
            return f"id:{seed}" if isinstance(seed, int) else trusted(seed)

        filters = given(self.filters)
        for name, value in filters.items():
            read = trusted if name in _FILES else lambda text: known.get(text, text)
            if not isinstance(value, int):
                filters[name] = read(value) if isinstance(value, str) else list(map(read, value))
        seeds = {"seeds": list(map(spelled, self.seeds)), "unlike": list(map(spelled, self.unlike))}
        return (
            self.model_dump(exclude={"filters"})
            | seeds
            | library.browse.complete_filters(**filters)
        )


class RecipeView(BaseModel):
    request: dict[str, Any]
    """As `PUT playlists/ID/request` takes it."""

    titles: dict[int, str]
    """Of its seeds that are in the library."""

    @classmethod
    def of(cls, library: Library, playlist: Playlist) -> Self:
        request = _printable(playlist.request.stored())
        del request["strategy"]
        for name in ("seeds", "unlike"):
            request[name] = list(map(_seed, request.get(name, [])))
        ids = [seed for seed in (*request["seeds"], *request["unlike"]) if isinstance(seed, int)]
        titles = {t.id: t.title or one_line(t.path.stem) for t in library.tracks_by_id(ids)}
        return cls(request=request, titles=titles)


class Filter(BaseModel):
    kind: Literal["texts", "switch", "number"]
    help: str
    lacks: Literal["model", "scan"] | None
    """What must come before it can be used."""


@router.get("")
def filters(services: Served) -> dict[str, Filter]:
    """List the filters that a request may have."""
    kinds: dict[Any, Any] = {list[str]: "texts", bool: "switch", int: "number"}
    model = _lacking(services.library, vocals=True)
    return {
        name: Filter(
            kind=kinds[option.kind],
            help=option.help,
            lacks=model if "needs the model" in option.help else None,
        )
        for name, option in FILTER_OPTIONS.items()
    }


@router.get("/{name}/names")
def names(
    services: Served, name: Text, q: Text = "", limit: Annotated[int, Query(ge=1, le=50)] = 8
) -> list[str]:
    """Suggest the library's genres, artists or folders, or the model's words, for typed text."""
    return list(map(one_line, services.library.browse.filter_names(name, q, limit)))


@router.post("/complete")
def complete(services: Served, body: FilterOptions) -> dict[str, Any]:
    """Complete parts of names, and take lists of names apart, as is done for a playlist."""
    filters: dict[str, Any] = _printable(services.library.browse.complete_filters(**given(body)))
    return filters


def _lacking(library: Library, **filters: Any) -> Literal["model", "scan"] | None:
    try:
        library.check_filters(**filters)
    except NoModelError:
        return "model"
    except NotAnalysedError:
        return "scan"
    return None


def _seed(text: str) -> int | list[int] | str:
    if not re.fullmatch(r"id:\d[\d,]*", text):
        return text
    ids = list(map(int, re.findall(r"\d+", text)))
    return ids if "," in text else ids[0]


def _texts(stored: dict[str, Any]) -> list[str]:
    values = [
        stored.get("seeds", []),
        stored.get("unlike", []),
        *stored.get("filters", {}).values(),
    ]
    listed = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [each for each in listed if isinstance(each, str)]


def _printable(value: Any) -> Any:
    """A path may hold bytes that JSON cannot."""
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return one_line(value) if isinstance(value, str) else value
