"""What a playlist can be asked to be, as the API takes and shows it, and what a form may offer."""

from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from segue.errors import NoModelError, NotAnalysedError
from segue.library import Library
from segue.selection.filters import FILTERS
from segue.selection.seeds import seed_from_stored
from segue.text import one_line
from segue.track import Playlist, Seed, Track, TrackId, TrackIds
from segue.web.api.common import (
    HTTP_FILTERS,
    Body,
    FilterOptions,
    Id,
    Number,
    Served,
    Text,
    Texts,
    Weights,
    given,
)

router = APIRouter(prefix="/filters", tags=["playlists"])

MOST_TRACKS = 1000
MOST_STORED = 10 * MOST_TRACKS

Ids = Annotated[list[Id], Field(max_length=MOST_TRACKS)]
IdSet = Annotated[list[Id], Field(min_length=1, max_length=MOST_STORED)]
SeedList = Annotated[list[Id | IdSet | Text], Field(max_length=MOST_TRACKS)]


class Measure(Body):
    """How likeness is measured."""

    method: Text | None = None
    weights: Weights = Field(default={})


class SortBody(Measure):
    tracks: Ids


class Recipe(Measure):
    """What the requests for a new playlist share. Each field is a keyword of the library's."""

    filters: FilterOptions = FilterOptions()

    def options(self) -> dict[str, Any]:
        """Return the keywords that are neither seeds nor filters."""
        return self.model_dump(exclude={"seeds", "unlike", "first", "last", "filters"})


class PathRecipe(Recipe):
    first: Id
    last: Id
    n: int = Field(20, ge=2, le=MOST_TRACKS)


class SimilarRecipe(Recipe):
    seeds: Ids
    unlike: Ids = Field(default=[])
    n: int | None = Field(None, ge=1, le=MOST_TRACKS)
    minutes: float | None = Field(None, gt=0, le=3000)
    order: Literal["flow", "rank"] = "flow"
    variety: float = Field(0, ge=0, le=1)
    random_seed: Number = 0


class StoredFilters(FilterOptions):
    within: Texts = Field(default=[])
    exclude_within: Texts = Field(default=[])
    rules: bool | Text = True


class StoredRecipe(Recipe):
    """The request of a draft or a saved playlist.

    A seed is a track's id, or a list of ids that stands for one sound, as an album does.

    With the order `path`, it travels from the first seed to the last.

    The API reads no file by name. So text as a seed, `within` and a file of `rules` are taken only
    if the playlist's request has them already.
    """

    seeds: SeedList = Field(default=[])
    unlike: SeedList = Field(default=[])
    n: int | None = Field(None, ge=1, le=MOST_STORED)
    minutes: float | None = Field(None, gt=0, le=10_000)
    order: Literal["flow", "rank", "rising", "falling", "arc", "path"] = "flow"
    variety: float = Field(0, ge=0, le=1)
    random_seed: Number | None = None
    filters: StoredFilters = StoredFilters()

    def keywords(self, library: Library, earlier: Playlist | None = None) -> dict[str, Any]:
        """Return those of `Library.playlist`. `earlier` is the list that is being revised."""
        stored = earlier.request.stored() if earlier is not None and earlier.request else {}
        known = {one_line(text): text for text in _texts(stored)}

        def trusted(text: str) -> Seed:
            if text not in known:
                raise HTTPException(400, f'Give a track\'s id in place of "{one_line(text)}".')
            return seed_from_stored(known[text])

        def typed(seed: int | list[int] | str) -> Seed:
            if isinstance(seed, list):
                return TrackIds.of(seed)
            return TrackId(seed) if isinstance(seed, int) else trusted(seed)

        filters = given(self.filters)
        for name, value in filters.items():
            read = trusted if FILTERS[name].names_files else lambda text: known.get(text, text)
            if not isinstance(value, int):
                filters[name] = read(value) if isinstance(value, str) else list(map(read, value))
        seeds = {"seeds": list(map(typed, self.seeds)), "unlike": list(map(typed, self.unlike))}
        return self.options() | seeds | library.browse.complete_filters(**filters)


class RecipeView(BaseModel):
    request: dict[str, Any]
    """As `PUT playlists/ID/request` takes it."""

    titles: dict[int, str]
    """Of its seeds that are in the library."""

    @classmethod
    def of(cls, library: Library, playlist: Playlist) -> Self:
        request = _printable(playlist.request.stored())
        del request["strategy"]
        request["seeds"] = list(map(_shown, playlist.request.seeds))
        request["unlike"] = list(map(_shown, playlist.request.unlike))
        ids = [seed for seed in (*request["seeds"], *request["unlike"]) if isinstance(seed, int)]
        titles = {t.id: t.title or one_line(t.path.stem) for t in library.tracks_by_id(ids)}
        return cls(request=request, titles=titles)


class FilterView(BaseModel):
    kind: Literal["texts", "switch", "number"]
    help: str
    lacks: Literal["model", "scan"] | None
    """What must come before it can be used."""


@router.get("")
def filters(services: Served) -> dict[str, FilterView]:
    """List the filters that a request may have."""
    types: dict[Any, Any] = {list[str]: "texts", bool: "switch", int: "number"}
    model = _lacking(services.library, vocals=True)
    return {
        name: FilterView(
            kind=types[option.kind],
            help=option.help,
            lacks=model if option.needs_model else None,
        )
        for name, option in HTTP_FILTERS.items()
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


def _shown(seed: Seed) -> int | list[int] | str:
    """Return a stored request's seed as a `StoredRecipe` takes it."""
    if isinstance(seed, TrackIds):
        return list(seed.ids)
    return seed.id if isinstance(seed, TrackId | Track) else one_line(seed)


def _texts(stored: dict[str, Any]) -> list[str]:
    values = [
        stored.get("seeds", []),
        stored.get("unlike", []),
        *stored.get("filters", {}).values(),
    ]
    listed = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [each for each in listed if isinstance(each, str)]


def _printable(value: Any) -> Any:
    """Replace what JSON cannot hold, such as a path's bytes, in all texts of a value."""
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return one_line(value) if isinstance(value, str) else value
