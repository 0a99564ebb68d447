from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.collection.lookup import PathMatcher
from segue.track import Track

FILES = [
    "/m/Mira Holt/Harbour/CD1/01.opus",
    "/m/Mira Holt/Harbour/01 Été.mp3",
    "/m/Jon Aske/Inland/01 Été.mp3",
    "/m/Jon Aske/Inland/Prelude in C.mp3",
    "/m/Twins/Resume.mp3",
    "/m/Twins/Résumé.mp3",
]


def matcher(files=FILES, root="/m", artist=None, **options):
    asked = []
    search = SimpleNamespace(files=lambda name, missing: asked.append(name) or files)
    store = SimpleNamespace(
        search=search,
        files=SimpleNamespace(roots=lambda: [Path(root)]),
        tracks=SimpleNamespace(at=lambda path: [Track(id=1, path=path, duration=1, artist=artist)]),
    )
    return PathMatcher(store, **options), asked


@pytest.mark.parametrize(
    ("foreign", "found", "whole"),
    [
        (r"D:\Music\MIRA HOLT\Harbour\CD1\01.opus", [0], False),
        (r"D:\Music\Jon Aske\Live\CD1\01.opus", [], False),
        ("CD1/01.opus", [0], True),
        ("/Users/me/Inland/01 E\u0301te\u0301.mp3", [2], False),
        ("../inland/./01 été.mp3", [2], True),
        ("01 Été.mp3", [1, 2], True),
        ("/elsewhere/01 Été.mp3", [], False),
        ("/x/Inland/Prelude in C#.mp3", [], False),
        ("Twins/résumé.mp3", [5], True),
        ("/", [], False),
        ("absent.mp3", [], False),
    ],
)
def test_a_path_is_matched_by_its_ending(foreign, found, whole):
    match = matcher()[0].match(foreign)
    assert (list(match.paths), match.whole) == ([Path(FILES[i]) for i in found], whole)


ALBUMS = [
    "CD1/01.opus",
    "Live/CD1/01.opus",
    "Greatest Hits/01.mp3",
    "Greatest Hits/03 Yesterday.mp3",
    "Live/01 Intro.mp3",
    "Live/Wembley/01.mp3",
    "The Very Best Of (Disc 2)/Track 07.mp3",
    "Лучшее/01.mp3",
    "Home/01.mp3",
    "Goldberg Variations/01 Aria.flac",
]


@pytest.mark.parametrize("artist", [None, "Mira Holt"])
@pytest.mark.parametrize("ending", ALBUMS)
@pytest.mark.parametrize("top", ["D:/Music/", "/Users/me/Tunes/", "//nas/x/Rock/", "../", ""])
def test_only_the_music_folder_may_differ(top, ending, artist):
    matching, _ = matcher([own := f"/m/Mira Holt/{ending}"], artist=artist)
    assert matching.file(f"{top}Jon Aske/{ending}".replace("/", "\\")) is None
    assert matching.file(f"{top}Mira Holt/{ending}".replace("/", "\\")) == Path(own)


@pytest.mark.parametrize(
    ("foreign", "own", "artist", "found"),
    [
        ("D:/Music/Live/01.mp3", "/m/Live/01.mp3", None, True),
        ("D:/Music/Jon Aske/Live/01.mp3", "/m/Live/01.mp3", None, False),
        ("D:/Music/Mira Holt/Live/01.mp3", "/m/Live/01.mp3", "Mira Holt", True),
        ("D:/Music/Live/01.mp3", "/m/Mira Holt/Live/01.mp3", "Mira Holt", False),
        ("Live/01 Intro.mp3", "/m/Mira Holt/Live/01 Intro.mp3", None, False),
        ("D:/Stuff/Harbour/01.mp3", "/m/Harbour/01.mp3", None, True),
        ("D:/Music/Harbour/01.mp3", "/m/Mira Holt/Harbour/01.mp3", "Mira Holt", True),
        ("Low Tide.mp3", "/m/Mira Holt/Low Tide.mp3", None, True),
        ("D:/Holt, Mira/Live/01.mp3", "/m/Mira Holt/Live/01.mp3", None, True),
        ("D:/Pop/Mira Holt/Live/01.mp3", "/m/Folk/Mira Holt/Live/01.mp3", None, True),
        ("D:/Pop/Mira Holt/Tide.mp3", "/m/Folk/Mira Holt/Tide.mp3", "Mira Holt", True),
        ("D:/Aske/Bach/Suites/01.mp3", "/m/Holt/Bach/Suites/01.mp3", "Holt", False),
        ("D:/Music/Live/Live/01.mp3", "/m/Live/Live/01.mp3", None, True),
        ("D:/Stuff/Live/Live/01.mp3", "/m/Live/Live/01.mp3", "Live", True),
        ("D:/Stuff/311/311/01.mp3", "/m/311/311/01.mp3", "311", True),
        ("D:/Music/1989/01.mp3", "/m/1989/01.mp3", None, True),
        ("D:/Music/CD1/01.mp3", "/m/CD1/01.mp3", None, False),
    ],
)
def test_other_layouts(foreign, own, artist, found):
    assert matcher([own], artist=artist)[0].file(foreign) == (Path(own) if found else None)


def test_a_person_need_not_type_accents_or_punctuation():
    match = matcher(typed=True)[0].match("inland/01-ete.MP3")
    assert match == ([Path(FILES[2])], True)


@given(
    st.sets(st.lists(st.text("abé ", min_size=1), min_size=2, max_size=4).map(tuple), min_size=1)
)
def test_every_file_is_found_under_another_root(names):
    files = ["/m/" + "/".join(parts) + ".mp3" for parts in names]
    matching, _ = matcher(files)
    for file in files:
        assert Path(file) in matching.match("Z:\\x" + file.replace("/", "\\")).paths


def test_files_of_one_name_are_read_once():
    files = [f"/m/Album {number}/01.mp3" for number in range(500)]
    matching, asked = matcher(files)
    assert [matching.match(f"/other{file}").paths for file in files] == [[Path(f)] for f in files]
    assert len(asked) == 1
