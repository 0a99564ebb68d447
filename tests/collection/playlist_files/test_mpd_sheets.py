"""Cue sheets as people have them, and what a real MPD plays of a list that Segue writes."""

import shutil

import numpy as np
import pytest

import segue
from segue.collection.playlist_files.locations import sheet_songs
from segue.errors import InputError
from tests.mpd_server import running_mpd
from tests.music import song, write
from tests.programs import run_segue


def sheet(name="disc.flac", first="INDEX 01 00:00:00", head='TITLE "Album"\n'):
    return (
        f'{head}FILE "{name}" WAVE\nTRACK 01 AUDIO\nTITLE "Отлив"\n{first}\n'
        "TRACK 02 AUDIO\nINDEX 00 00:13:00\nINDEX 01 00:14:00\n"
    )


GAPS_APPENDED = (
    'FILE "1.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 00 00:16:00\n'
    'FILE "2.flac" WAVE\nINDEX 01 00:00:00\n'
)
GAPS_PREPENDED = (
    'FILE "1.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n'
    'FILE "2.flac" WAVE\nTRACK 02 AUDIO\nINDEX 00 00:00:00\nINDEX 01 00:02:00\n'
)
BOTH = [("disc.cue/track0001", "0.000-14.000"), ("disc.cue/track0002", "14.000-")]
FILES = [("1.flac", None), ("2.flac", None)]
# Each folder's files, its sheet, and the songs and ranges that MPD should load.
CASES = {
    "plain": (["disc.flac"], sheet().encode(), BOTH),
    "crlf": (["disc.flac"], sheet().replace("\n", "\r\n").encode(), BOTH),
    "cp1251 titles": (["disc.flac"], sheet().encode("cp1251"), BOTH),
    "mark": (["disc.flac"], sheet().encode("utf-8-sig"), BOTH),
    "pregap": (["disc.flac"], sheet(first="INDEX 00 00:00:00\nINDEX 01 00:02:00").encode(), BOTH),
    "hidden": (["disc.flac"], sheet(first="INDEX 00 00:00:00\nINDEX 01 00:11:00").encode(), BOTH),
    "second sheet": (["disc.flac"], sheet("disc.wav").encode(), None),
    "wav": (["disc.flac"], sheet("disc.wav").encode(), []),
    "case": (["disc.flac"], sheet("DISC.flac").encode(), []),
    "dot": (["disc.flac"], sheet("./disc.flac").encode(), []),
    "lower case": (["disc.flac"], sheet().lower().encode(), []),
    "utf-16": (["disc.flac"], sheet().encode("utf-16"), []),
    "cp1251 name": (["Берег.flac"], sheet("Берег.flac").encode("cp1251"), []),
    "embedded": (["disc.flac"], None, []),
    "gaps appended": (["1.flac", "2.flac"], GAPS_APPENDED.encode(), FILES),
    "gaps prepended": (["1.flac", "2.flac"], GAPS_PREPENDED.encode(), FILES),
    "wav files": (["1.flac", "2.flac"], GAPS_APPENDED.replace("flac", "wav").encode(), FILES),
}


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    music = tmp_path_factory.mktemp("sheets") / "music"
    for seed, (case, (names, data, _)) in enumerate(CASES.items()):
        for number, name in enumerate(names):
            parts = [song("dance", 4 * seed + 2 * number + n, 9, 11025) for n in range(2)]
            tags = {} if data else {"cuesheet": sheet()}
            write(music / case / name, np.concatenate(parts), 11025, **tags)
        if data:
            (music / case / "disc.cue").write_bytes(data)
    (music / "second sheet/new.cue").write_text(sheet(), "utf-8")
    return music


@pytest.fixture(scope="module")
def library(music):
    with segue.Library(music.parent / "library") as library:
        library.add(music, jobs=1)
        yield library


@pytest.fixture(scope="module")
def mpd(music):
    with running_mpd(music) as server:
        yield server


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_mpd_loads_just_what_is_written(library, music, mpd, case):
    expected = CASES[case][2]
    if expected is None:
        expected = [(name.replace("disc", "new"), span) for name, span in BOTH]
    tracks, told = library.tracks_of(music / case), []
    other = library.tracks_of(music / "plain")[0]
    file = mpd.playlists / "mix.m3u"
    library.export([*tracks, other], file, player="mpd", tell=told.append)
    mpd.client.clear()
    mpd.client.load("mix")
    *loaded, _ = mpd.client.playlistinfo()
    assert [
        (each["file"].removeprefix(f"{case}/"), each.get("range")) for each in loaded
    ] == expected
    assert [mpd.error_in_playing(each["id"]) for each in loaded] == [None] * len(loaded)
    mpd.client.stop()
    assert file.read_bytes().count(b"#EXTINF") == len(expected) + 1
    assert len(told) == len(tracks) - len(expected)
    assert [entry.id for entry in library.sort(file)].count(0) == 0


@pytest.mark.slow
@pytest.mark.parametrize("case", [case for case in CASES if CASES[case][1]])
def test_segue_foresees_the_songs_that_mpd_makes(music, mpd, case):
    foreseen = [
        (f"track{number:04}", each.start, each.end)
        for number, each in enumerate(sheet_songs(music / case / "disc.cue"), 1)
        if each.file and each.file.exists()
    ]
    made = []
    for each in mpd.client.find("base", case):
        if each["file"].startswith(f"{case}/disc.cue/"):
            start, end = each.get("range", "0-").split("-")
            made.append((each["file"][-9:], float(start), float(end) if end else None))
    assert made == foreseen


def test_what_mpd_cannot_play_is_said(library, music):
    with pytest.raises(InputError, match=r'needs the line FILE "disc\.flac" WAVE'):
        library.export(library.tracks_of(music / "wav"), player="mpd")
    file = music / "mix.m3u"
    tracks = [*library.tracks_of(music / "embedded"), *library.tracks_of(music / "plain")]
    before = library.export(tracks, file)
    done = run_segue(library.folder, "sort", file, "--player", "mpd")
    assert (done.stdout.count("disc.cue/track"), done.stderr.count("Left out: MPD")) == (2, 2)
    done = run_segue(library.folder, "sort", file, "--player", "mpd", "-o", file)
    assert (done.returncode, file.read_bytes()) == (1, before)


@pytest.mark.slow
def test_a_sheet_at_the_top_of_mpds_folder(library, music, empty_library):
    tracks, told = library.tracks_of(folder := music / "plain"), []
    with running_mpd(folder) as mpd:
        assert "Failed to decode" in mpd.error_in_playing(mpd.client.addid("disc.cue/track0001"))
    with pytest.raises(InputError, match="folder of its own"):
        library.export(tracks, player="mpd", relative_to=folder)
    empty_library.add(folder)
    empty_library.export(empty_library.tracks(), player="mpd", tell=told.append)
    assert [line.split(",")[0] for line in told] == [f"If {folder} is MPD's music folder"]


def test_a_copy_stands_for_a_track_that_mpd_cannot_name(music, empty_library, tmp_path):
    for name in ("a", "b"):
        shutil.copytree(music / "wav", tmp_path / "music" / name)
    mended = tmp_path / "music/b/disc.cue"
    mended.write_text(sheet(), "utf-8")
    empty_library.add(tmp_path / "music")
    data = empty_library.export(
        empty_library.browse.tracks_at(tmp_path / "music/a/disc.flac"), player="mpd"
    )
    assert data.decode().splitlines()[2::2] == [f"{mended}/track000{n}" for n in (1, 2)]
