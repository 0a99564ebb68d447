import shutil

import pytest

from segue.errors import InputError
from tests.music import song, write
from tests.stations import analysed, library

__all__ = ["analysed", "library"]


def genres(tracks):
    return {track.genre for track in tracks}


@pytest.mark.parametrize(
    "data",
    [
        b'[exclude]\ngenre = ["organ"]\n',
        b'\xef\xbb\xbf# Zo\xc3\xab\r\n\r\n[Exclude]\r\nGenres = "ORGAN"\r\n',
        '# Zoë\r[exclude]\rfolder = "organ"'.encode("utf-16"),
        "# Zoë\n[include]\ngenre = 'dance, plucked'".encode("cp1252"),
    ],
)
def test_standing_rules_as_people_save_them(library, data):
    (library.folder / "rules.toml").write_bytes(data)
    assert genres(library.playlist("dance 0")) == {"dance", "plucked"}
    assert genres(library.path("dance 0", "dance 1")) == {"dance", "plucked"}
    assert len(library.playlist("dance 0", 24, rules=False)) == 24


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[exclude]\ngenre = “organ”", "line 2.*straight quotes"),
        ("[exclude]\ngerne = 'organ'", 'no "gerne" in \\[exclude\\]'),
        ("exclude = ['organ']", "a table"),
        ("spacing = 'wide'", "whole number"),
        ("[exclude]\nyear = 'old'", "years like"),
        ("[families]\nmine = 3", "list of genres"),
        ("a = " + "[" * 5000, "nested"),
        ("#" * 1_000_001, "limit"),
    ],
    ids=range(8),
)
def test_bad_rules_name_the_file_and_the_cause(library, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=f"mine.toml.*{message}"):
        library.playlist("dance 0", rules=tmp_path / "mine.toml")


def test_some_kinds_are_kept_apart_unless_asked_for(scanned, songs):
    for seed, genre in enumerate(["Christmas", "Holiday", "Audiobook"], 10):
        write(songs / f"{genre}.flac", song("organ", seed), genre=genre)
    scanned.add()
    usual = {"organ", "dance", "plucked"}
    assert genres(scanned.playlist("organ0")) == usual
    assert genres(scanned.playlist(songs / "Holiday.flac")) == usual | {"Christmas", "Holiday"}
    assert genres(scanned.playlist("organ0", genre="audiobook")) == {"organ", "Audiobook"}
    (scanned.folder / "rules.toml").write_text("[apart]\nchristmas = {}\nloud.genre = 'dance'")
    assert genres(scanned.playlist("organ0")) == {"organ", "plucked", "Christmas", "Holiday"}


def test_each_file_of_a_track_is_judged_by_itself(scanned, songs):
    shutil.copytree(songs / "organ", songs / "phone")
    scanned.add()
    assert {t.path.parent.name for t in scanned.playlist("dance0", folder="phone")[1:]} == {"phone"}
    assert len(scanned.playlist("dance0", exclude_folder="phone")) == 12


def test_the_listener_can_change_the_families(library):
    assert genres(library.playlist("organ 0", stay_in_genre=True)) == {"organ"}
    (library.folder / "rules.toml").write_text("[families]\nmine = ['organ', 'dance']")
    assert genres(library.playlist("organ 0", stay_in_genre=True)) == {"organ", "dance"}


@pytest.mark.parametrize(
    ("rule", "filters", "expected"),
    [
        ("[exclude]\ngenre = 'organ, plucked'", {"genre": "organ"}, 4),
        ("[exclude]\ngenre = 'organ'", {"artist": "Organ Band 1"}, 1),
        ("[include]\ngenre = 'dance'", {"genre": "organ"}, 4),
        ("[apart]\nchurch.genre = 'organ'", {"artist": "Organ Band 1"}, 1),
        ("[exclude]\nfolder = 'organ'", {"genre": "organ"}, 0),
    ],
)
def test_a_rule_about_a_genre_yields_to_what_is_asked_for(scanned, rule, filters, expected):
    (scanned.folder / "rules.toml").write_text(rule)
    assert len(scanned.playlist("dance0", **filters)) == 1 + expected


def test_asking_for_pop_is_not_asking_for_christmas(scanned, songs):
    for seed, genre in enumerate(["Pop", "Pop; Christmas", "Carols; Christmas"], 10):
        write(songs / f"{seed}.flac", song("organ", seed), genre=genre)
    scanned.add()
    tracks = scanned.playlist("organ0", genre="pop")
    assert genres(tracks[1:]) == {"Pop"}
    assert 'the rule that keeps "christmas" apart' in tracks.notice
    assert len(scanned.playlist("organ0", genre="carols")) == 2


@pytest.mark.parametrize(
    ("name", "value", "near"),
    [
        ("artist", "Orgna Band 1", "Organ Band 1"),
        ("artist", "Band 2", "Dance Band 2"),
        ("genre", "dance, orgn", "organ"),
        ("folder", "pluked", "plucked"),
        ("pattern", "*.mp3", None),
    ],
)
def test_a_value_that_matches_nothing(scanned, name, value, near):
    question = f'Did you mean .*"{near}"' if near else "$"
    for keyword in (name, f"exclude_{name}"):
        with pytest.raises(InputError, match=f'No track matches the {name} ".*"\\. ?{question}'):
            scanned.check_filters(**{keyword: value})
    assert f"No track matches the {name}" in scanned.playlist("dance0", **{name: value}).notice
    (scanned.folder / "rules.toml").write_text(f"[exclude]\n{name} = '{value}'")
    [notice] = scanned.check_filters(year="1890s", pattern="ORGAN/?.flac")
    assert scanned.playlist("organ0", 2).notice == notice
    assert notice.startswith(f"In the rules, under [exclude]: No track matches the {name}")


def test_a_shortage_names_the_rule(scanned):
    (scanned.folder / "rules.toml").write_text("[exclude]\nartist = 'Organ Band 1'")
    assert 'the rule [exclude] artist "Organ Band 1"' in scanned.playlist("dance0").notice
