"""The radio while a real MPD's database changes."""

import pytest

from tests.programs import eventually
from tests.stations import own_music, write_song


@pytest.fixture
def music(library, analysed, tmp_path, workers):
    return own_music(library, analysed, tmp_path / "music")


def paused_on(listener, uri, **options):
    listener.play(uri)
    listener.mpd.pause(1)
    listener.tune_in(**options)
    return listener


@pytest.mark.parametrize("count", [1, 8], ids=["same fit", "new fit"])
def test_new_music_plays_and_the_song_goes_on(listen, library, music, count):
    write_song(music, "dance", 0, artist="the new band")
    library.add()
    listener = paused_on(listen(music), "organ/organ0.flac", artist="the new band")
    song_id = listener.mpd.status()["songid"]
    for number in range(20, 20 + count):
        write_song(music, "organ", number, artist="the new band")
    listener.server.update()
    eventually(lambda: any(uri.startswith("organ/organ2") for uri in listener.ahead()))
    eventually(lambda: listener.said(f"Followed MPD's update: {count} new."))
    assert listener.mpd.status()["songid"] == song_id


def test_a_verdict_spans_the_update_and_a_deleted_song_stays_out(listen, library, music):
    listener = listen(music)
    listener.tune_in("organ 0")
    listener.press("next")
    listener.press("pause", 1)
    song, unwanted = listener.current(), listener.ahead()[0]
    listener.press("deleteid", listener.mpd.status()["nextsongid"])
    (music / "dance/dance7.flac").unlink()
    write_song(music, "dance", 6, title="renamed")
    listener.server.update()
    eventually(lambda: listener.said("1 changed, 1 gone"))
    listener.settle()
    assert library.track("renamed").path.name == "dance6.flac"
    assert unwanted not in listener.ahead()
    listener.press("next")
    assert listener.verdicts() == {song: "skipped"}


def test_a_track_that_mpd_did_not_know_comes_back(listen, library, music):
    listener = listen(music)
    write_song(music, "dance", 20, artist="the new band")
    library.add()
    paused_on(listener, "organ/organ0.flac", artist="the new band")
    assert listener.said("If it is new, run: mpc update")
    listener.server.update()
    eventually(lambda: listener.ahead() == ["dance/dance20.flac"])


def test_it_waits_for_another_scan(listen, library, music):
    listener = paused_on(listen(music), "organ/organ0.flac")
    write_song(music, "organ", 20)
    with library.scanner.lock.hold():
        assert library.scanner.is_scanning()
        listener.server.update()
        listener.settle()
        assert library.count() == 24
    eventually(lambda: listener.said("1 new"))
    assert not listener.said("Could not")


def test_only_folders_that_were_added_are_scanned(listen, library, music, tmp_path):
    listener = paused_on(listen(tmp_path), "music/organ/organ0.flac")
    folders = library.folders()
    write_song(tmp_path / "podcasts", "dance", 21)
    write_song(music, "organ", 20)
    listener.server.update()
    eventually(lambda: listener.said("1 new"))
    assert (library.folders(), library.count()) == (folders, 25)
