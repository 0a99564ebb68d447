"""Which of the listener's doings count, against a real MPD."""

from contextlib import suppress

import pytest
from mpd import CommandError

from tests.programs import eventually
from tests.stations import own_music


def test_leaving_early_is_a_skip_and_hearing_out_is_a_yes(listener):
    first = listener.current()
    listener.press("next")
    second = listener.current()
    listener.hear_out()
    assert listener.verdicts() == {first: "skipped", second: "accepted"}


def test_next_near_the_end_is_a_yes(listener):
    song = listener.current()
    listener.hear(10)
    listener.press("next")
    assert listener.verdicts() == {song: "accepted"}


def test_a_song_that_really_plays_to_its_end_is_a_yes(listener):
    song = listener.current()
    eventually(listener.verdicts)
    [play] = [play for play in listener.library.history() if play.verdict == "accepted"]
    assert listener.verdicts() == {song: "accepted"}
    assert play.heard == pytest.approx(12, abs=1)


def test_seeking_to_the_end_is_no_yes(listener):
    before = listener.current()
    listener.press("pause", 1)  # Or a radio that is held up would miss the last half second.
    listener.press("seekcur", 11.5)
    listener.mpd.pause(0)
    eventually(lambda: listener.current() != before)
    listener.settle()
    assert listener.verdicts() == {}


def test_sampling_a_song_and_leaving_it_is_a_skip(listener):
    song = listener.current()
    listener.press("pause", 1)
    listener.press("seekcur", 10)
    listener.press("next")
    assert listener.verdicts() == {song: "skipped"}


def test_next_in_between_is_no_verdict(listener):
    listener.hear(7)
    listener.press("next")
    assert listener.verdicts() == {}


def test_pause_seek_and_stop_are_no_verdict(listener):
    for button in [("pause", 1), ("pause", 0), ("seekcur", 5), ("seekcur", 1), ("stop",)]:
        listener.press(*button)
    listener.press("playid", listener.mpd.status()["nextsongid"])
    assert listener.verdicts() == {}


@pytest.mark.parametrize("random", [0, 1])
def test_previous_is_no_verdict_and_takes_back_a_skip(listener, random):
    listener.press("random", random)
    skipped = listener.current()
    listener.press("next")
    left = listener.current()
    listener.press("previous")
    assert listener.current() == skipped
    assert listener.verdicts() == {}
    listener.press("next")
    assert listener.current() == left
    assert listener.server.queue().count(left) == 1


def test_going_back_and_forth_does_not_spoil_a_yes(listener):
    song = listener.current()
    listener.hear_out()
    listener.press("previous")
    listener.press("next")
    assert listener.verdicts() == {song: "accepted"}


def test_a_pick_by_hand_is_a_yes(listener):
    left = listener.current()
    listener.play("dance/dance0.flac")
    eventually(lambda: listener.said("Your pick: dance band 0"))
    listener.settle()
    assert listener.verdicts() == {left: "skipped", "dance/dance0.flac": "accepted"}
    assert len(listener.ahead()) == 2
    assert len(listener.server.queue()) == 5


def test_replacing_the_queue_is_no_skip(listener):
    listener.mpd.command_list_ok_begin()
    listener.mpd.clear()
    listener.mpd.add("dance/dance0.flac")
    listener.mpd.play(0)
    listener.press("command_list_end")
    assert listener.verdicts() == {"dance/dance0.flac": "accepted"}


def test_missing_and_broken_files_are_no_verdict(listen, library, analysed, tmp_path):
    listener = listen(own_music(library, analysed, tmp_path / "music"))
    listener.play("organ/organ0.flac")
    listener.tune_in()
    lost = listener.ahead()[0]
    (listener.server.music / lost).unlink()
    with suppress(CommandError):
        listener.mpd.next()
    listener.settle()
    listener.hear(10)
    broken = listener.ahead()
    for uri in broken:
        (listener.server.music / uri).write_bytes(b"not music")
    heard = listener.current()
    listener.hear_out()
    eventually(lambda: listener.mpd.currentsong().get("file") not in (None, heard, *broken))
    listener.settle()
    assert listener.mpd.status()["state"] == "play"
    assert listener.verdicts() == {heard: "accepted"}
    assert not {lost, broken[0]} & set(listener.ahead())


def test_a_failed_output_is_no_verdict(listener):
    listener.press("disableoutput", 0)
    eventually(lambda: "error" in listener.mpd.status())
    listener.settle()
    listener.press("next")
    listener.press("next")
    assert listener.verdicts() == {}


def test_an_output_that_races_leaves_no_trace(listen):
    listener = listen(output='audio_output {\n type "null"\n name "racing"\n sync "no"\n}')
    listener.tune_in("organ 0")
    eventually(lambda: listener.said("Check its log") or listener.said("Nothing is left"))
    eventually(lambda: listener.mpd.status()["state"] == "stop")
    listener.settle()
    assert [step.verdict for step in listener.library.history()] == ["seed"]


@pytest.mark.parametrize("mode", ["random", "repeat", "single", "consume"])
def test_it_works_in_every_mode(listener, mode):
    listener.press(mode, 1)
    first, [promised] = listener.current(), listener.said("Next")[-1:]
    listener.press("next")
    second = listener.current()
    assert listener.mpd.currentsong()["title"] + " (" in promised
    listener.hear_out()
    assert listener.verdicts() == {first: "skipped", second: "accepted"}
    assert listener.current() not in (first, second, "organ/organ0.flac")
    assert listener.mpd.status()[mode] == "1"
    assert listener.mpd.status()["state"] == ("pause" if mode == "single" else "play")


def test_a_song_on_a_loop_is_one_yes(listener):
    song = listener.current()
    listener.mpd.repeat(1)
    listener.mpd.single(1)
    listener.hear(11.5)
    listener.mpd.pause(0)
    eventually(listener.verdicts)
    listener.press("next")
    assert listener.verdicts() == {song: "accepted"}


def test_hearing_the_start_twice_is_still_a_skip(listener):
    song = listener.current()
    listener.hear(5)
    listener.press("seekcur", 0)
    listener.press("pause", 0)
    eventually(lambda: float(listener.mpd.status()["elapsed"]) > 1.5)
    listener.press("next")
    assert listener.verdicts() == {song: "skipped"}
