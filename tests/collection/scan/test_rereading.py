"""A code page that the user names mends what is stored, and no later scan spoils it."""

import pytest
from mutagen import id3

from segue.errors import InputError
from tests.music import song, write

ARTIST, PAGE = "Θάλασσα", "cp1253"  # One that is never found without the setting.


@pytest.fixture
def music(tmp_path):
    tags = id3.ID3()
    tags.add(id3.TPE1(encoding=0, text=ARTIST.encode(PAGE).decode("latin-1")))
    tags.save(write(tmp_path / "music/a/song.mp3", song(seed=1)))
    write(tmp_path / f"music/b/{ARTIST}.flac", song(seed=2), artist=ARTIST)
    starts = "".join(f"TRACK 0{n + 1} AUDIO\nINDEX 01 00:0{6 * n}:00\n" for n in (0, 1))
    sheet = f'PERFORMER "{ARTIST}"\nFILE "{ARTIST}.flac" WAVE\n{starts}'
    (tmp_path / "music/b/disc.cue").write_bytes(sheet.encode(PAGE))
    return tmp_path / "music"


def add_under(page, library, *paths):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGUE_ENCODING", page)
        return library.add(*paths)


def artists(library):
    return [track.artist for track in library.tracks(missing=None)]


@pytest.mark.parametrize("first", ["", "koi8-r"])
def test_the_setting_mends_without_analysis_and_only_once(empty_library, music, workers, first):
    add_under(first, empty_library, music)
    assert ARTIST not in artists(empty_library)
    workers.clear()
    add_under(PAGE, empty_library)
    assert (artists(empty_library), workers.analysed) == ([ARTIST] * 3, [])
    workers.clear()
    assert add_under("Windows-1253", empty_library).unchanged == empty_library.add().unchanged == 3
    assert workers.opened == []


def test_the_code_page_outlasts_its_setting(empty_library, music):
    add_under(PAGE, empty_library, music)
    (music / "a/song.mp3").touch()
    write(music / "b/beside.flac", song(seed=3), artist=ARTIST)
    empty_library.add()
    assert artists(empty_library) == [ARTIST] * 4
    empty_library.add(music / f"b/{ARTIST}.flac")
    assert artists(empty_library) == [ARTIST] * 4
    for folder in "ab":
        (music / folder).rename(music / f"moved {folder}")
    empty_library.add()
    assert artists(empty_library) == [ARTIST] * 4


@pytest.mark.parametrize("only_file", [True, False])
def test_a_code_page_that_was_not_recorded_is_not_lost(empty_library, database, music, only_file):
    if not only_file:
        write(music / "b/beside.flac", song(seed=3))
    add_under(PAGE, empty_library, music)
    before = empty_library.tracks()
    for _ in range(2):
        database.rows("UPDATE files SET tag_reader = 0, code_page = NULL")
        assert empty_library.add().new == 0
        assert empty_library.tracks(missing=None) == before
    assert add_under(PAGE, empty_library).failed == 0
    assert empty_library.tracks() == before


def test_a_retag_is_followed(empty_library, music):
    add_under(PAGE, empty_library, path := music / "a/song.mp3")
    tags = id3.ID3()
    tags.add(id3.TPE1(encoding=3, text="Quiet Shore"))
    tags.save(path)
    empty_library.add()
    assert artists(empty_library) == ["Quiet Shore"]


def test_workers_go_by_the_job_and_not_by_their_environment(
    empty_library, music, workers, monkeypatch
):
    submit = workers.submit

    def elsewhere(job, timeout):
        monkeypatch.setenv("SEGUE_ENCODING", "koi8-r")
        return submit(job, timeout)

    monkeypatch.setattr(workers, "submit", elsewhere)
    add_under(PAGE, empty_library, music)
    assert artists(empty_library) == [ARTIST] * 3


def test_an_unknown_name_stops_the_scan_before_it_starts(empty_library, music):
    with pytest.raises(InputError, match="SEGUE_ENCODING is 'greek-ish'"):
        add_under("greek-ish", empty_library, music)
    assert (empty_library.tracks(), empty_library.failures()) == ([], [])
