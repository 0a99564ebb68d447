import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Unpack, get_origin

import pytest
from hypothesis import given
from hypothesis import strategies as st

import segue
from segue import Library
from segue.errors import InputError, NoModelError, SegueError
from segue.selection.filters import FILTERS, FilterKeywords, Filters
from segue.selection.request import Request
from segue.track import TrackId, TrackIds
from tests.music import song, write

SET = TrackIds((3, 4))


def through_json(request, roots=()):
    return Request.from_stored(json.loads(json.dumps(request.stored(roots))))


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "seeds": st.lists(st.sampled_from(["so what", "album:x", TrackId(3), SET])),
            "exclude_within": st.lists(st.sampled_from(["album:x", TrackId(3), SET]), min_size=1),
            "method": st.sampled_from(["facets", "moc"]),
            "strategy": st.just("s2"),
            "n": st.integers(1, 99),
            "minutes": st.floats(1, 99),
            "order": st.just("rank"),
            "variety": st.floats(0, 1),
            "genre": st.just(["jazz, soul", "rock"]),
            "exclude_year": st.just(["1990s"]),
            "spacing": st.integers(0, 20),
            "keep_copies": st.booleans(),
            "rules": st.booleans(),
        },
    )
)
def test_a_stored_request_is_the_same_request(keywords):
    request = Request().updated(**keywords)
    assert through_json(request).updated(request.seeds) == request


def test_it_means_the_same_from_another_folder(scanned, songs, tmp_path, monkeypatch):
    monkeypatch.chdir(songs)
    write(tmp_path / "new.flac", song(seed=9))
    (songs / "mine.toml").touch()
    seeds = [scanned.track("dance0"), scanned.track("../new.flac"), "organ", "album:x"]
    request = Request().updated(seeds, folder="./plucked", rules="mine.toml", weights={"rhythm": 2})
    stored = through_json(request)
    assert stored.seeds == [TrackId(1), str(tmp_path / "new.flac"), str(songs / "organ"), "album:x"]
    assert stored.filters.included == {"folder": [str(songs / "plucked")]}
    assert (stored.filters.rules, stored.weights) == (str(songs / "mine.toml"), {"rhythm": 2})


def test_ids_are_stored_as_text_and_read_as_ids():
    texts, seeds = ["id:3", "id:3,", "id:3,4,"], [TrackId(3), TrackIds((3,)), SET]
    filters = {"within": texts, "exclude_within": ["id:0,"]}
    stored = {"seeds": texts, "unlike": texts, "filters": filters, "method": None, "strategy": "gp"}
    request = Request.from_stored(stored)
    assert (request.seeds, request.unlike) == (seeds, seeds)
    assert request.filters == Filters.of(within=seeds, exclude_within=[TrackIds(())])
    assert request.stored() == stored


def test_a_mistyped_keyword_is_named(scanned):
    with pytest.raises(InputError, match=r'or filter "minuts"\. Did you mean "minutes"'):
        scanned.playlist("dance0", minuts=3)
    with pytest.raises(InputError, match=r'radio\(\) has no option or filter "minutes"\. Choose'):
        scanned.radio("dance0", minutes=5)


def test_editors_know_every_filter():
    assert FilterKeywords.__annotations__.keys() == FILTERS.keys()


TYPED_CALLS = """
from pathlib import Path
from segue import Library

library = Library()
tracks = library.tracks(year=1994, genre=["a", "b"], folder=Path("a"), exclude_year=(1990, "2000s"))
library.playlist("a", within=tracks, exclude_within=["b.m3u", tracks[0]], rating=4.5, vocals=True)
library.radio(tracks, within=library.playlist(), tempo=120, spacing=0, rules=Path("mine.toml"))
library.playlist("a", minuts=3)  # refused
library.similar("a", genre=tracks)  # refused
library.tracks(vocals="yes")  # refused
print([each.similarity for each in library.similar("a")])
library.similar("a")[0].title  # refused
"""


@pytest.mark.slow
def test_a_type_checker_takes_natural_calls_and_refuses_mistakes(tmp_path):
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "-c", TYPED_CALLS]
    source = Path(segue.__file__).parents[1]
    # Outside the project's folder, since its settings name the files to check.
    environment = os.environ | {"MYPYPATH": str(source)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    refused = [n for n, line in enumerate(TYPED_CALLS.splitlines(), 1) if "# refused" in line]
    found = re.findall(r"^<string>:(\d+): error", done.stdout, re.MULTILINE)
    assert sorted(set(map(int, found))) == refused, done.stdout + done.stderr


def test_a_filter_declares_that_it_needs_the_model(scanned):
    def lacks_model(name):
        try:
            scanned.check_filters(**{name: "piano" if name.endswith("sounds") else True})
        except SegueError as error:
            return isinstance(error, NoModelError)
        return False

    declared = [name for name, option in FILTERS.items() if option.needs_model]
    assert declared == list(filter(lacks_model, FILTERS))
    assert "exclude_sounds" in declared


def test_a_filter_declares_that_it_names_files():
    naming = {name for name, option in FILTERS.items() if option.names_files}
    assert naming == {"within", "exclude_within", "rules"}


def test_no_method_hides_its_keywords():
    for name, method in vars(Library).items():
        if callable(method) and not name.startswith("_"):
            for each in inspect.signature(method).parameters.values():
                assert each.kind != each.VAR_POSITIONAL, name
                assert each.kind != each.VAR_KEYWORD or get_origin(each.annotation) is Unpack, name


NEW_FILTER = """
import json, sys
from segue.selection import criteria

class Disc(criteria.base.Range):
    field, about = "disc_number", "these discs"
    parse = staticmethod(lambda text: (int(text), int(text)))

criteria.CRITERIA["disc"] = Disc

import segue, typer
from segue.cli.commands import path, playlist, radio
from segue.web.api.common import FilterOptions, given

for command in (path, playlist, radio):
    assert {"disc", "exclude_disc"} <= {p.name for p in typer.main.get_command(command.app).params}
with segue.Library(sys.argv[1]) as library:
    lists = [library.playlist("dance0", **given(FilterOptions(disc=["2"])))]
    lists.append(library.radio("dance0", station="s", disc=2).choices(20))
    (library.folder / "rules.toml").write_text("include.disc = 2")
    lists.append(library.playlist("dance0"))
print(json.dumps([[track.disc_number for track in tracks] for tracks in lists]))
"""


def test_a_filter_declared_once_is_everywhere(scanned, songs):
    scanned.add(write(songs / "new.flac", song(seed=9), disc="2"))
    done = subprocess.run([sys.executable, "-c", NEW_FILTER, scanned.folder], capture_output=True)
    assert json.loads(done.stdout or "0") == [[None, 2], [2], [None, 2]], done.stderr
