"""What the radio does to the queue of a real MPD."""

import pytest

from segue.mpd import queue
from segue.mpd.client import connect
from segue.mpd.songs import Songs
from segue.store import Store
from tests.programs import eventually


def test_it_starts_from_the_song_that_plays_and_does_not_interrupt_it(listen):
    listener = listen()
    listener.play("dance/dance3.flac")
    song_id = listener.mpd.status()["songid"]
    listener.tune_in()
    assert listener.mpd.status()["songid"] == song_id
    assert [uri.split("/")[0] for uri in listener.ahead()] == ["dance", "dance"]
    assert listener.lines[0] == "Playing: dance band 3 - dance 3"
    assert listener.lines[1].startswith("Next: dance band")
    assert "(sounds like dance band 3 - dance 3, most in " in listener.lines[1]


def test_a_seed_starts_a_stopped_mpd(listen):
    listener = listen()
    listener.tune_in("plucked 2")
    assert listener.current() == "plucked/plucked2.flac"
    assert len(listener.ahead()) == 2


def test_a_set_starts_with_a_track_that_is_not_to_be_avoided(listen, analysed):
    listener = listen()
    listener.tune_in(analysed / "music/dance", unlike=["dance 0"])
    assert listener.current() == "dance/dance1.flac"


def test_a_seed_waits_for_the_song_that_plays_which_gets_no_verdict(listen):
    listener = listen()
    listener.play("dance/dance0.flac")
    listener.tune_in("organ 0")
    assert listener.current() == "dance/dance0.flac"
    listener.press("next")
    assert listener.current() == "organ/organ0.flac"
    assert listener.server.queue().count("organ/organ0.flac") == 1
    assert listener.verdicts() == {}


def test_a_seed_that_is_playing_is_not_queued_again(listen):
    listener = listen()
    listener.play("organ/organ0.flac")
    listener.tune_in("organ 0")
    assert listener.server.queue().count("organ/organ0.flac") == 1


def test_with_no_seed_it_waits_for_a_song(listen):
    listener = listen()
    listener.tune_in()
    assert listener.lines == ["Waiting for a song to play in MPD."]
    listener.play("dance/dance0.flac")
    eventually(lambda: len(listener.ahead()) == 2)


def test_a_station_resumes_and_can_wait(listen, library):
    library.radio("plucked 0", station="evening")
    listener = listen()
    listener.tune_in(station="evening", wait=True)
    assert listener.server.queue() == []
    listener.tune_out()
    listener.tune_in(station="evening")
    assert listener.current().startswith("plucked/")


def test_skips_steer_the_queue_away(listener):
    for _ in range(6):
        listener.press("next")
        assert len(listener.ahead()) == 2
    assert not all(uri.startswith("organ/") for uri in listener.server.queue()[:8])


def test_what_waits_suits_the_verdict_that_leaving_would_give(listener):
    radio = listener.player.session
    track = radio.trail()[-1].track
    for second, liked in [(1, False), (10, True)]:
        listener.hear(second)
        expected = [f"{t.genre}/{t.path.name}" for t in radio.choices(2, (track, liked))]
        assert listener.ahead() == expected


def test_the_listeners_songs_stay_and_come_first(listener):
    theirs = [listener.mpd.addid(f"dance/dance{number}.flac") for number in range(2)]
    listener.settle()
    assert listener.ahead()[:2] == ["dance/dance0.flac", "dance/dance1.flac"]
    for _ in range(3):
        listener.press("next")
    listener.tune_out()
    assert all(listener.mpd.playlistid(song_id) for song_id in theirs)
    assert listener.ahead() == []


def test_a_song_that_the_listener_deletes_stays_out(listener):
    unwanted = listener.ahead()[0]
    listener.press("deleteid", listener.mpd.status()["nextsongid"])
    assert len(listener.ahead()) == 2
    assert unwanted not in listener.ahead()


def test_a_cleared_queue_stays_empty(listener):
    listener.press("clear")
    assert listener.server.queue() == []
    assert listener.verdicts() == {}


def test_an_undisturbed_queue_is_left_alone(listener):
    version = listener.mpd.status()["playlist"]
    listener.settle()
    assert listener.mpd.status()["playlist"] == version


def test_a_song_that_has_just_begun_is_not_removed(listen, library):
    listener = listen()
    listener.play("organ/organ0.flac")
    client = connect({"MPD_HOST": str(listener.server.socket)})
    own = queue.MpdQueue(client, Songs(Store(library.folder), listener.server.music))
    own.set_waiting([library.track("dance 0"), library.track("dance 1")], None)
    listener.mpd.next()
    own.set_waiting([], None)
    client.close()
    assert listener.current() == "dance/dance0.flac"
    assert listener.ahead() == []


def test_only_its_own_old_songs_are_trimmed(listener, monkeypatch):
    monkeypatch.setattr(queue, "KEPT_BEHIND", 2)
    for _ in range(3):
        listener.press("next")
    assert listener.server.queue()[0] == "organ/organ0.flac"
    assert len(listener.server.queue()) == 1 + 2 + 2


def test_it_says_when_nothing_is_left(listen):
    listener = listen()
    listener.tune_in("organ 0", artist="dance band 1")
    listener.press("next")
    assert listener.current() == "dance/dance1.flac"
    assert len(listener.said("Nothing is left to play.")) == 1
    listener.hear_out()
    assert listener.verdicts() == {"dance/dance1.flac": "accepted"}


def test_it_goes_on_after_mpd_restarts(listener):
    listener.press("pause", 1)
    before, song = listener.server.queue(), listener.current()
    listener.server.stop()
    eventually(lambda: listener.said("Lost MPD"))
    listener.server.start()
    listener.settle()
    assert listener.server.queue() == before
    listener.press("play")
    listener.press("next")
    assert listener.verdicts() == {song: "skipped"}
    assert len(listener.ahead()) == 2
    assert len(set(listener.server.queue())) == len(before) + 1


@pytest.mark.parametrize("restarted", ["mpd", "segue"])
@pytest.mark.parametrize(("heard", "verdict"), [(1, "skipped"), (10.5, "accepted")])
def test_what_was_heard_outlasts_a_restart_and_a_seek_is_still_not_heard(
    listen, library, restarted, heard, verdict
):
    library.radio("organ 0", station="evening")
    listener = listen()
    listener.tune_in(station="evening")
    song = listener.current()
    listener.hear(heard)
    listener.press("seekcur", 8)
    if restarted == "mpd":
        listener.server.stop()
        eventually(lambda: listener.said("Lost MPD"))
        listener.server.start()
        listener.settle()
    else:
        listener.tune_out()
        listener.tune_in(station="evening")
    listener.press("play")
    listener.press("next")
    assert listener.verdicts() == {song: verdict}


@pytest.mark.parametrize("content", ["5", '[null, 1, 0, [["a"]]]', '["evening", 1, "now", []]'])
def test_a_damaged_record_of_the_queue_is_passed_over(listen, library, content):
    library.radio("organ 0", station="evening")
    (library.folder / "mpd-queue.json").write_text(content)
    listener = listen()
    listener.tune_in(station="evening")
    assert len(listener.ahead()) == 2


def test_songs_left_by_a_killed_radio_are_not_the_listeners_picks(listener, monkeypatch):
    left = listener.ahead()
    with monkeypatch.context() as killed:
        killed.setattr("segue.mpd.queue.MpdQueue.drop", lambda *_: None)
        listener.press("pause", 1)
        listener.tune_out()
    assert listener.ahead() == left
    listener.tune_in("organ 0")
    assert len(listener.ahead()) == 2
    listener.press("play")
    listener.press("next")
    assert "accepted" not in listener.verdicts().values()


def test_a_pick_that_was_waiting_too_does_not_follow_itself(listener):
    pick = listener.ahead()[0]
    listener.mpd.command_list_ok_begin()
    listener.mpd.addid(pick, 0)
    listener.mpd.play(0)
    listener.mpd.pause(1)
    listener.mpd.command_list_end()
    listener.settle()
    assert pick not in listener.ahead()


def test_filters_alone_start_a_stopped_mpd(listen):
    listener = listen()
    listener.tune_in(genre="dance")
    assert listener.mpd.status()["state"] == "play"
    assert [uri[:5] for uri in listener.server.queue()] == ["dance"] * 3


@pytest.mark.parametrize("options", [{"genre": "dance", "wait": True}, {"spacing": 2}])
def test_without_a_choice_of_music_or_leave_to_start_it_waits(listen, options):
    listener = listen()
    listener.tune_in(**options)
    assert listener.lines == ["Waiting for a song to play in MPD."]
