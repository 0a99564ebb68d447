"""What front ends ask of the library."""

import inspect
import pydoc
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from segue import Library
from segue.errors import InputError


def test_threads_share_the_loaded_sessions(empty_library):
    with ThreadPoolExecutor(8) as threads:
        assert len({*threads.map(lambda _: empty_library.sessions, range(8))}) == 1


def test_search_and_pages(scanned, songs):
    found = scanned.search("ETU org")
    assert [track.title for track in found] == [f"Étude organ{n}" for n in range(4)]
    assert scanned.search("etu org", limit=2, offset=1) == found[1:3]
    assert scanned.search('"*') == []
    shutil.rmtree(songs / "dance")
    scanned.add()
    assert (scanned.count(), scanned.count(missing=True)) == (8, 4)
    assert scanned.page(5) + scanned.page(5, 5) == scanned.tracks()
    assert scanned.page(9, missing=True) == scanned.tracks(missing=True)
    with pytest.raises(InputError, match="negative"):
        scanned.page(-1)


def test_lookup_in_bulk(scanned, songs):
    assert [track.id for track in scanned.tracks_by_id([7, 99, 2, 7])] == [7, 2, 7]
    assert scanned.browse.track_ids(songs / "organ") == [5, 6, 7, 8]


def test_folders_come_with_what_is_left_out(scanned, songs):
    scanned.add(songs, exclude="organ")
    assert scanned.folders() == {songs: ["organ"]}


def test_an_empty_library_has_empty_lists(empty_library):
    assert empty_library.duplicates() == empty_library.guess_genres() == []


OPEN_ENDED = [
    name
    for name, method in inspect.getmembers(Library, inspect.isfunction)
    if inspect.getfullargspec(method).varkw
]


@pytest.mark.parametrize("name", OPEN_ENDED)
def test_each_method_says_what_a_mistyped_keyword_may_have_meant(empty_library, tmp_path, name):
    method = getattr(empty_library, name)
    parameters = inspect.signature(method).parameters
    needed = [p for p in parameters.values() if p.default is p.empty and p.kind != p.VAR_KEYWORD]
    typed, meant = ("gerne", "genre") if "filters" in parameters else ("fromat", "format")
    with pytest.raises(
        InputError, match=rf'{name}\(\) has no .*"{typed}"\. Did you mean "{meant}"'
    ):
        method(*[tmp_path / "new"] * len(needed), **{typed: "x"})


def test_help_does_not_show_the_environment(monkeypatch):
    monkeypatch.setenv("MPD_HOST", "sesame@nas")
    shown = pydoc.render_doc(Library, renderer=pydoc.plaintext)
    assert "queue_in_mpd(self, tracks" in shown
    assert "sesame" not in shown
