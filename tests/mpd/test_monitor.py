from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.mpd.monitor import PlaybackProgress
from segue.track import Track

NEXT = {"songid": "2", "state": "play"}


def follow(looks, unseen=0, **more):
    """Take looks at a song of 200 s, each a time and a position, with "pause" if it is paused."""

    def status(elapsed, state="play"):
        return {"songid": "1", "state": state, "elapsed": elapsed} | more

    (now, *first), *rest = looks
    progress = PlaybackProgress(status(*first), now, Track(id=1, path=Path(), duration=200), unseen)
    for now, *look in rest:
        progress.update(status(*look), now)
    return progress


@pytest.mark.parametrize("mpds_length", [{}, {"duration": "0.000"}, {"duration": "540"}])
@pytest.mark.parametrize(("heard", "cut_short"), [(10, True), (200, False)])
def test_a_length_that_mpd_has_wrong_does_not_count(mpds_length, heard, cut_short):
    progress = follow([(now, now) for now in (0, 1, 2, heard)], **mpds_length)
    assert (progress.at(heard).heard, progress.was_cut_short(NEXT, heard)) == (heard, cut_short)


@pytest.mark.parametrize(
    ("then", "now", "heard"),
    [
        ([(3, 150), (10, 157)], 12, 12),
        ([(30, 30), (31, 0), (40, 9)], 40, 31),
        ([(30, 30), (31, 20), (71, 60)], 71, 60),
        ([(2, 100), (12, 110), (12, 50), (22, 60), (22, 105), (32, 115)], 32, 27),
        ([(5, 5, "pause"), (500, 5, "pause"), (501, 5)], 503, 7),
        ([(199, 199)], 900, 200),
    ],
    ids=["forward", "back", "back and past", "to and fro", "pause", "end"],
)
def test_it_counts_the_seconds_that_sounded(then, now, heard):
    assert follow([(0, 0), (1, 1), (2, 2), *then]).at(now).heard == heard


def test_the_part_before_the_first_look_counts_only_if_it_had_time_to_play():
    looks = [(0, 100), (1, 101), (2, 102)]
    assert [follow(looks, unseen).at(2).heard for unseen in (0.5, 1000)] == [2.5, 102]


def test_an_output_that_races_is_not_heard():
    assert follow([(0, 0), (0.1, 50), (0.2, 100), (0.3, 199)]).at(0.3).heard == 0


def test_looks_in_quick_succession_prove_no_pace():
    progress = follow([(0, 0), (0.02, 0.045), (0.021, 0.091)])
    assert not progress.was_cut_short(NEXT, 0.03)


@pytest.mark.parametrize("xfade", [0, 8])
def test_the_next_songs_position_under_the_old_id_is_no_repeat_and_no_skip(xfade):
    looks = [(0, 0), (1, 1), (2, 2), (3, 199), (4, xfade)]
    progress = follow(looks, xfade=xfade)
    assert (progress.looped, progress.was_cut_short(NEXT, 4)) == (False, False)
    assert follow([*looks, (5, xfade + 1)], xfade=xfade).looped


def test_a_crossfade_is_the_end_of_a_song():
    looks = [(0, 0), (1, 1), (2, 2), (3, 190), (5, 192)]
    assert [follow(looks, xfade=s).was_cut_short(NEXT, 5) for s in ("0", "8")] == [True, False]


@given(st.lists(st.tuples(st.integers(0, 150), st.integers(1, 40)), max_size=8))
def test_each_second_of_the_song_counts_once(stretches):
    looks, now, seconds = [(0, 0), (1, 1), (2, 2)], 2, {0, 1}
    for start, length in stretches:
        looks += [(now, start), (now + length, start + length)]
        now += length
        seconds |= set(range(start, start + length))
    assert follow(looks).at(now).heard == len(seconds)
