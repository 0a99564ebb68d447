from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.lookup.foreign import PathMatcher

FILES = [
    "/m/Mira Holt/Harbour/CD1/01.opus",
    "/m/Mira Holt/Harbour/01 Été.mp3",
    "/m/Jon Aske/Inland/01 Été.mp3",
    "/m/Jon Aske/Inland/Prelude in C.mp3",
    "/m/Twins/Resume.mp3",
    "/m/Twins/Résumé.mp3",
]


def matcher(files=FILES, **options):
    asked = []
    search = SimpleNamespace(files=lambda name, missing: asked.append(name) or files)
    return PathMatcher(SimpleNamespace(search=search), **options), asked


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
