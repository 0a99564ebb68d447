"""Matching a real MPD's songs with the library's tracks."""

import os
import shutil

import numpy as np
import pytest

from segue.players.mpd import MpdError
from tests.music import song, write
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
