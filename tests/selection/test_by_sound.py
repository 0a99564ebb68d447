from dataclasses import replace
from pathlib import Path

import pytest
from mutagen.flac import FLAC

from segue.errors import InputError
from segue.selection import selector
from segue.selection.criteria import criteria
from segue.store.descriptions import StoredTraits
from segue.track import Track, Traits
from segue.vocabulary import WORDS
from tests.music import song, write

TRACK = Track(
    id=1, path=Path("a"), duration=99, tempo=84.6, energy=0.404, words=["jazz", "chill", "piano"]
)


@pytest.mark.parametrize(
    ("field", "met", "not_met"),
    [
        ("tempo", [85, "83 BPM", "80-85", "-90", "160-175 or half", "40–45, double time"], ["86-"]),
        ("tempo", ["160-175 or half or double"], ["160-175", "160-175 or double", 80]),
        ("energy", ["0-0.4", ".4-", "0,3-0,5", "20-40%"], ["0.41-", "-0.39"]),
        ("sounds", ["Calm, piano", "jazz; blues", "mellow jazz"], ["chill, guitar", "rap"]),
    ],
)
def test_values_as_people_type_them(field, met, not_met):
    results = [criteria({field: value})[field].matches(TRACK) for value in met + not_met]
    assert results == [True] * len(met) + [False] * len(not_met)


@pytest.mark.parametrize(
    "values", [{"tempo": "fast"}, {"energy": "0-40"}, {"energy": 0.5}, {"vocals": "no"}]
)
def test_unclear_values_are_refused(values):
    with pytest.raises(InputError):
        criteria(values)


def test_a_genre_of_music_outweighs_the_sound_of_speech():
    speech, talk = criteria({"speech": True})["speech"], replace(TRACK, speech=0.9)
    genres = [None, "Technology", "Comedy", "Hip-Hop"]
    assert [speech.matches(replace(talk, genre=g)) for g in genres] == [True, True, True, False]


@pytest.fixture
def hear(scanned, database):
    def hear(words, *sounds, **traits):
        scores = bytes(200 * (word in sounds) for word in WORDS)
        StoredTraits(database).save(scanned.track(words).id, Traits(**traits, words=scores))

    return hear


@pytest.mark.parametrize("singly", [0, 500])
def test_they_filter_lists_stations_and_rules(scanned, songs, hear, monkeypatch, singly):
    monkeypatch.setattr(selector, "_JUDGED_SINGLY", singly)
    file = FLAC(songs / "organ/3.flac")
    file["bpm"] = "250"
    file.save()
    scanned.add()
    hear("organ1", "chill", "piano", tempo=251, energy=0.004, vocals=0.1)
    hear("organ2", "piano", vocals=0.9)

    def titles(**filters):
        return {track.title[-6:] for track in scanned.playlist("dance0", **filters)[1:]}

    assert titles(tempo="240-") == {"organ1", "organ3"}
    assert titles(energy="0-0", sounds="piano") == titles(instrumental=True) == {"organ1"}
    assert titles(sounds="piano", vocals=False) == {"organ1", "organ2"}
    assert titles(genre="organ", exclude_sounds="piano, chill") == {"organ0", "organ3"}
    scanned.radio("organ1", station="Sung", vocals=True, sounds="piano")
    resumed = scanned.radio(station="Sung")
    assert [str(resumed.why(track))[-13:] for track in resumed.choices(9)] == ["(both: piano)"]
    (scanned.folder / "rules.toml").write_text("[include]\ninstrumental = true")
    assert titles() == {"organ1"}
    with pytest.raises(InputError, match="Choose one"):
        titles(vocals=True, instrumental=True)


def test_untagged_speech_is_kept_apart(scanned, songs, hear):
    scanned.add([write(songs / f"chapter {n}.flac", song(seed=10 + n)) for n in (1, 2)])
    for n in (1, 2):
        hear(f"chapter {n}", speech=0.9)
    assert len(scanned.playlist("dance0")) == 12
    assert len(scanned.playlist("chapter 1")) == 14
    assert len(scanned.playlist("dance0", speech=True)) == 3


def test_jingles_are_kept_apart_unless_there_is_little_else(empty_library, tmp_path):
    def add(name, seconds, seeds):
        paths = [tmp_path / f"{name}{seed}.wav" for seed in seeds]
        for path, seed in zip(paths, seeds, strict=True):
            write(path, song(seed=seed, seconds=seconds))
        empty_library.add(paths)

    add("jingle", 4, range(3))
    add("song", 21, [10])
    assert len(empty_library.playlist("song10")) == 4
    add("song", 21, [11, 12])
    assert 'keeps "short" apart' in (tracks := empty_library.playlist("song10")).notice
    assert (len(tracks), len(empty_library.playlist("jingle0"))) == (3, 6)
