"""Names as people type them into a filter's field."""

import pytest

import segue
from segue.errors import InputError
from tests.conftest import scan_in_process
from tests.music import song, write

TAGS = [
    ("Miles Davis", "Jazz"),
    ("Miles Davis", "Jazz"),
    ("Betty Davis", "Funk"),
    ("Earth, Wind & Fire", "Pop Rock"),
    ("Earth", "Rock"),
    ("Björk", "Pop"),
    ("Björk feat. Earth", "Pop"),
    ("The Beatles", "Rock"),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    for seed, (artist, genre) in enumerate(TAGS):
        path = folder / "music" / genre / "Live" / f"{seed}.flac"
        write(path, song(seed=seed, seconds=3), artist=artist, genre=genre)
    with segue.Library(folder / "library") as library, pytest.MonkeyPatch.context() as patch:
        scan_in_process(patch)
        library.add(folder / "music")
        yield library


@pytest.mark.parametrize(
    ("filter", "typed", "expected"),
    [
        ("artist", "dav", ["Miles Davis", "Betty Davis"]),
        ("exclude_artist", "BJO", ["Björk"]),
        ("artist", "the be", ["The Beatles", "Betty Davis"]),
        ("artist", "avis", []),
        ("artist", "%", []),
        ("genre", "rock", ["Rock", "Pop Rock"]),
        ("genre", "", ["Jazz", "Pop", "Rock", "Funk", "Pop Rock"]),
        ("sounds", "cal", ["chill"]),
        ("year", "19", []),
    ],
)
def test_suggestions(library, filter, typed, expected):
    assert library.browse.filter_names(filter, typed) == expected


def test_a_folder_is_suggested_as_far_as_it_was_typed(library):
    [root] = library.folders()
    assert library.browse.filter_names("folder", "") == [str(root)]
    assert library.browse.filter_names("folder", "jaz") == [str(root / "Jazz")]
    assert library.browse.filter_names("folder", "jazz/li") == [str(root / "Jazz" / "Live")]


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("miles", ["Miles Davis"]),
        ("Davis, Miles", ["Miles Davis"]),
        ("Earth", ["Earth"]),
        ("Earth, Wind & Fire", ["Earth, Wind & Fire"]),
        ("earth, wi", ["Earth, Wind & Fire"]),
        ("Björk, Earth", ["Björk", "Earth"]),
        (
            "betty,Earth, Wind and Fire , beat;",
            ["Betty Davis", "Earth, Wind and Fire", "The Beatles"],
        ),
    ],
)
def test_artists_are_completed(library, typed, names):
    assert library.browse.complete_filters(exclude_artist=typed) == {"exclude_artist": names}


@pytest.mark.parametrize("typed", [["Jazz"], ["jazz"], ["jaz"], ["/elsewhere/Jazz", "Jazz"]])
def test_a_folder_is_completed_to_where_it_is(library, typed):
    [root] = library.folders()
    assert library.browse.complete_filters(folder=typed) == {"folder": [str(root / "Jazz")]}


def test_commas_always_part_genres(library):
    assert library.browse.complete_filters(genre="pop, rock, fu") == {
        "genre": ["pop", "rock", "Funk"]
    }


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("davis", 'More than one artist fits "davis". Did you mean "Miles Davis" or "Betty'),
        ("Björk, Nobody", 'No track matches the artist "Nobody"'),
    ],
)
def test_what_is_unclear_is_refused(library, typed, message):
    with pytest.raises(InputError, match=message):
        library.browse.complete_filters(exclude_artist=typed)
