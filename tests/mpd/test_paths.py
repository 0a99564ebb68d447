"""Matching a real MPD's songs with the library's tracks."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from segue.mpd.client import MpdAddress, MpdClient, MpdError
from segue.mpd.songs import _configured
from tests.music import song, with_cue_block, write
from tests.stations import own_music, write_song


class Escaping:
    def __init__(self, file):
        self._file, self.close = file, file.close

    def readline(self):
        return self._file.readline().decode(errors="backslashreplace").encode()


def over_tcp(listener):
    return {"MPD_HOST": "127.0.0.1", "MPD_PORT": str(listener.server.port)}


@pytest.mark.parametrize("tcp", [False, True])
def test_it_finds_a_folder_that_mpd_has_under_another_name(listen, analysed, tmp_path, tcp):
    listener = listen(shutil.copytree(analysed / "music", tmp_path / "elsewhere"))
    listener.play("dance/dance0.flac")
    listener.tune_in(**{"environment": over_tcp(listener)} if tcp else {})
    assert len(listener.ahead()) == 2


def test_it_keeps_to_the_part_of_the_library_that_mpd_has(listen, analysed):
    listener = listen(analysed / "music/dance")
    listener.tune_in("organ 0", environment=over_tcp(listener))
    assert [uri[:5] for uri in listener.server.queue()] == ["dance"] * 3
    assert listener.said(f"organ0.flac. It is not in {analysed / 'music/dance'}")


def test_paths_that_do_not_match_are_named(listen, tmp_path):
    write(tmp_path / "other/organ0.flac", song(seconds=30))
    listener = listen(tmp_path / "other")
    with pytest.raises(MpdError, match=r"organ0.flac, do not match.*segue add .*other"):
        listener.tune_in("organ 0", station="s")
    with pytest.raises(MpdError, match=r"do not match.*--music-dir"):
        listener.tune_in("organ 0", environment=over_tcp(listener))
    assert listener.library.stations() == []


def test_a_given_folder_is_checked(listen, analysed):
    listener = listen()
    with pytest.raises(MpdError, match=f"seems to be {analysed / 'music'}, not"):
        listener.tune_in("organ 0", music_dir=analysed)
    listener.tune_in("organ 0", music_dir=analysed / "music")
    assert len(listener.ahead()) == 2


def test_a_song_that_is_not_in_the_library_can_be_the_seed(listen, library, analysed, tmp_path):
    music = own_music(library, analysed, tmp_path / "music")
    write_song(music, "dance", 77)
    listener = listen(music)
    listener.play("dance/dance77.flac")
    listener.tune_in()
    assert [uri[:5] for uri in listener.ahead()] == ["dance"] * 2


def test_odd_names_and_files_unknown_to_mpd(listen, library, tmp_path):
    music = tmp_path / "odd"
    playable = ['say "hi" \\ é.flac', os.fsdecode(b"caf\xe9.flac")]
    names = [*playable, 'two\nclear\n".flac']
    for number, name in enumerate(names):
        write(music / "new.flac", song("dance", 60 + number)).rename(music / name)
    listener = listen(music)
    # The tests' own client would refuse names that are not UTF-8.
    listener.mpd._rbfile = Escaping(listener.mpd._rbfile)
    write(music / "new.flac", song("dance", 70))
    library.add([music], jobs=1)
    listener.tune_in("dance 0")
    listener.press("next")
    assert sorted(listener.server.queue()) == ["caf\\xe9.flac", playable[0]]
    assert listener.said("MPD cannot play")


SHEET = """FILE "image.flac" WAVE
TRACK 03 AUDIO
  TITLE "one"
  INDEX 01 00:00:00
TRACK 04 AUDIO
  TITLE "two"
  INDEX 00 00:11:00
  INDEX 01 00:12:00
TRACK 05 AUDIO
  TITLE "three"
  INDEX 01 00:24:00
"""


@pytest.mark.parametrize("without_sheet", [False, True])
def test_cue_tracks(listen, library, tmp_path, without_sheet):
    music = tmp_path / "cue"
    samples = np.concatenate([song("dance", number) for number in range(40, 43)])
    write(music / "album/image.flac", samples)
    (music / "album/sheet.cue").write_text(SHEET)
    library.add([music], jobs=1)
    if without_sheet:
        (music / "album/sheet.cue").unlink()
    listener = listen(music)
    if without_sheet:
        listener.tune_in("two", environment=over_tcp(listener))
    else:
        listener.play("album/sheet.cue/track0002")
        listener.tune_in(environment=over_tcp(listener))
    queue = listener.mpd.playlistinfo()
    assert sorted(float(each["range"].split("-")[0]) for each in queue) == [0, 12, 24]
    assert all(each["file"].endswith(".flac") == without_sheet for each in queue)
    listener.press("next")
    start = float(listener.mpd.currentsong()["range"].split("-")[0])
    listener.hear_out()
    steps = [(step.track.start, step.verdict) for step in library.history()]
    assert steps[:2] == [(12, "seed"), (start, "accepted")]


@pytest.mark.parametrize("start", [2, 7])
@pytest.mark.parametrize("queued_by", ["listener", "radio"])
def test_a_first_track_with_a_pregap(listen, library, tmp_path, queued_by, start):
    music = tmp_path / "cue"
    write(music / "album/image.flac", np.concatenate([song("dance", n) for n in range(40, 43)]))
    pregap = f"INDEX 00 00:00:00\n  INDEX 01 00:0{start}:00"
    (music / "album/sheet.cue").write_text(SHEET.replace("INDEX 01 00:00:00", pregap))
    library.add([music], jobs=1)
    listener = listen(music)
    if queued_by == "listener":
        listener.play("album/sheet.cue/track0001")
        listener.tune_in()
    else:
        listener.tune_in("one")
        assert listener.mpd.currentsong()["range"] == f"{start}.000-12.000"
    assert listener.current() == "album/sheet.cue/track0001"
    assert listener.said("Playing: one")


@pytest.mark.parametrize(
    ("folder", "data"),
    [
        ("", SHEET.encode()),
        ("album", SHEET.replace("flac", "wav").encode()),
        ("album", SHEET.encode("utf-16")),
        ("album", None),
    ],
    ids=["at the top", "wav", "utf-16", "embedded"],
)
def test_a_range_plays_where_mpd_cannot_use_the_sheet(listen, library, tmp_path, folder, data):
    music = tmp_path / "cue"
    samples = np.concatenate([song("dance", number) for number in range(40, 43)])
    write(music / folder / "image.flac", samples, **{} if data else {"cuesheet": SHEET})
    if data:
        (music / folder / "sheet.cue").write_bytes(data)
    library.add([music], jobs=1)
    listener = listen(music)
    listener.tune_in("two")
    assert listener.current().endswith("image.flac")
    assert listener.mpd.currentsong()["range"] == "12.000-24.000"
    assert (listener.mpd.status()["state"], len(listener.ahead())) == ("play", 2)


def test_a_track_of_flacs_own_cue_block_plays_as_a_range(listen, library, tmp_path):
    samples = np.concatenate([song("dance", number) for number in range(40, 43)])
    image = write(tmp_path / "cue/album/image.flac", samples)
    library.add([with_cue_block(image, [(start, {1: 0}) for start in (0, 12, 24)], 36)], jobs=1)
    listener = listen(tmp_path / "cue")
    listener.tune_in(f"id:{library.browse.tracks_at(image)[1].id}")
    assert listener.current() == "album/image.flac"
    assert listener.mpd.currentsong()["range"] == "12.000-24.000"
    assert (listener.mpd.status()["state"], len(listener.ahead())) == ("play", 2)


def test_a_copy_in_mpds_folder_stands_for_a_track_outside(listen, library, analysed, tmp_path):
    (music := tmp_path / "copies").mkdir()
    for number in range(3):
        shutil.copy(analysed / f"music/dance/dance{number}.flac", music / f"{number}.flac")
    library.add([music], jobs=1)
    listener = listen(music)
    listener.tune_in(analysed / "music/dance/dance0.flac")
    assert (listener.current(), sorted(listener.ahead())) == ("0.flac", ["1.flac", "2.flac"])


def test_the_music_folder_is_one_of_the_lines_that_mpd_0_24_gives():
    def answer(server):
        with server.accept()[0] as connection, connection.makefile("rb") as lines:
            connection.sendall(b"OK MPD 0.24.0\n")
            while lines.readline() not in (b"command_list_end\n", b""):
                pass
            config = b"music_directory: /m: x\nplaylist_directory: /p\npcre: 1\n"
            connection.sendall(config + b"list_OK\nOK\n")

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as pool:
        pool.submit(answer, server)
        client = MpdClient(MpdAddress(*server.getsockname()))
        assert str(_configured(client)) == "/m: x"
        client.close()
