"""What Segue writes, opened by real players, with names and tags as odd as they come."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import segue
from segue.errors import InputError
from tests.mpd_server import running_mpd
from tests.music import song, write
from tests.programs import require

NAMES = [
    "#1 hit.flac",
    "-intro.flac",
    'names/100% "it\'s" %20 %s.flac',
    "names/夜の音楽 밤.flac",
    "names/De\u0301ja\u0300 vu.flac",
    "names/a&b <c> [d], e\\f.flac",
]
# MPD 0.23 cannot load the first two from any playlist, and its client cannot read the third back.
WORST_NAMES = [" leading index.flac", "names/two\nlines.flac", os.fsdecode(b"names/caf\xe9.flac")]

SHEET = """FILE "side a.flac" WAVE
  TRACK 04 AUDIO
    INDEX 01 00:00:00
  TRACK 05 AUDIO
    INDEX 01 00:03:00
FILE "side, b.flac" WAVE
  TRACK 06 AUDIO
    INDEX 01 00:00:00
  TRACK 07 AUDIO
    INDEX 01 00:04:00
"""

REPORTER = """
mp.register_event("file-loaded", function()
    local path = mp.get_property("path"):gsub(".", function(c) return ("%02x"):format(c:byte()) end)
    io.stdout:write(("loaded %s %f\\n"):format(path, mp.get_property_number("duration")))
    mp.command("playlist-next force")
end)
"""


@pytest.fixture(scope="module")
def music(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd") / "music"
    for seed, name in enumerate(NAMES + WORST_NAMES):
        tags = {"artist": "<b>&amp;\x1b[2J", "title": "one\n/etc/passwd\r#EXTINF:1,x"}
        write(folder / "new.flac", song(seed=seed, seconds=3), **tags)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / "new.flac").rename(folder / name)
    for seed, (name, cut) in enumerate([("side a.flac", 3), ("side, b.flac", 4)]):
        parts = [song("dance", seed, cut), song("organ", seed, 9 - cut)]
        write(folder / "cue" / name, np.concatenate(parts))
    (folder / "cue" / "album.cue").write_text(SHEET)
    return folder


@pytest.fixture(scope="module")
def library(music):
    with segue.Library(music.parent / "library") as library:
        library.add(music, jobs=1)
        yield library


@pytest.fixture(scope="module")
def mpd(music):
    with running_mpd(music) as server:
        yield server


def files(library, music, names):
    return [library.track(music / name) for name in names]


def cue_tracks(library):
    return [track for track in library.tracks() if track.start is not None][::-1]


def played_by_mpv(playlist, tmp_path):
    """Return the path and the length of all that mpv could load."""
    (tmp_path / "report.lua").write_text(REPORTER)
    options = ["--no-config", "--ao=null", "--pause", "--really-quiet", "--script=report.lua"]
    command = [require("mpv"), *options, playlist]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    rows = [line.split() for line in done.stdout.splitlines() if line.startswith("loaded")]
    return [(os.fsdecode(bytes.fromhex(path)), float(length)) for _, path, length in rows]


def load_in_mpd(mpd, data):
    (mpd.playlists / "mix.m3u").write_bytes(data)
    mpd.client.clear()
    mpd.client.load("mix")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mix.m3u", "mix.m3u8", "mix.pls", "names/mix.m3u"])
@pytest.mark.parametrize("relative", [False, True])
def test_mpv_plays_every_name(library, music, tmp_path, name, relative):
    tracks = files(library, music, NAMES + WORST_NAMES)
    library.export(tracks, music / name, relative=relative)
    played = [os.path.normpath(path) for path, _ in played_by_mpv(music / name, tmp_path)]
    assert played == [str(track.path) for track in tracks]


@pytest.mark.slow
def test_mpv_plays_cue_tracks_as_their_ranges(library, tmp_path):
    library.export(cue_tracks(library), tmp_path / "mix.m3u", player="mpv")
    played = played_by_mpv(tmp_path / "mix.m3u", tmp_path)
    assert [length for _, length in played] == [5, 4, 6, 3]
    assert [path.split(",")[-2] for path, _ in played] == ["4.000", "0.000", "3.000", "0.000"]


@pytest.mark.parametrize("relative", [False, True])
def test_mpd_loads_every_name_that_it_can_hold(library, music, mpd, relative):
    tracks = files(library, music, WORST_NAMES + NAMES)
    data = library.export(tracks, relative_to=music if relative else None)
    load_in_mpd(mpd, data)
    mpd.client.delete((0, int(mpd.client.status()["playlistlength"]) - len(NAMES)))
    assert mpd.queue() == NAMES


@pytest.mark.parametrize("relative", [False, True])
def test_mpd_plays_cue_tracks_as_their_ranges(library, music, mpd, relative):
    data = library.export(
        cue_tracks(library), player="mpd", relative_to=music if relative else None
    )
    load_in_mpd(mpd, data)
    assert mpd.queue() == [f"cue/album.cue/track000{n}" for n in (4, 3, 2, 1)]
    ranges = [entry.get("range") for entry in mpd.client.playlistinfo()]
    assert ranges == ["4.000-", "0.000-4.000", "3.000-", "0.000-3.000"]


def test_mpd_reads_xspf(library, music, mpd):
    [track] = files(library, music, ["-intro.flac"])
    library.export([track], music / "mix.xspf", relative=True)
    mpd.client.clear()
    mpd.client.load("mix.xspf")
    [entry] = mpd.client.playlistinfo()
    assert entry["file"].endswith("-intro.flac")
    assert entry["artist"] == track.artist


def test_ranges_in_the_other_formats(library):
    track = cue_tracks(library)[0]
    assert b"#EXTVLCOPT:start-time=4.000\n#EXTVLCOPT:stop-time=9.000\n" in library.export([track])
    tree = ElementTree.fromstring(library.export([track], format="xspf"))
    options = tree.iter("{http://www.videolan.org/vlc/playlist/ns/0/}option")
    assert [option.text for option in options] == ["start-time=4.000", "stop-time=9.000"]
    [found] = json.loads(library.export([track], format="json"))
    assert (found["start"], found["end"]) == (4, 9)


@pytest.mark.parametrize("name", ["all.m3u", "all.m3u8", "all.xspf", "all.pls"])
@pytest.mark.parametrize("player", [None, "mpv", "mpd"])
@pytest.mark.parametrize("relative", [False, True])
def test_segue_reads_back_what_it_writes(library, music, name, player, relative):
    tracks = [t for t in library.tracks() if player != "mpd" or "\n" not in t.path.name]
    if name == "all.pls" and not player:
        with pytest.raises(InputError, match="part of a file, which PLS cannot say"):
            library.export(tracks, music / name)
        tracks = [track for track in tracks if track.start is None]
    library.export(tracks, music / name, player=player, relative=relative)
    entries = library.sort(music / name)
    assert {entry.track() for entry in entries} == set(tracks)
    before = (music / name).read_bytes()
    after = library.export(entries, music / name, as_written=True)
    assert sorted(unnumbered(after)) == sorted(unnumbered(before))


def unnumbered(data):
    return re.sub(rb"(?m)^(\w+?)\d+=", rb"\1=", data).splitlines()


def test_a_sheet_is_an_album_seed(library, music):
    assert library.playlist(music / "cue" / "album.cue", 3)[0] == cue_tracks(library)[-1]
