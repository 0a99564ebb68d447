import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.facets.excerpts import LONGEST_SEARCH, RATE, excerpts
from segue.errors import AudioError
from tests.music import Samples


class Sparse:
    """Noise at full scale within some spans of seconds, and `floor` times as loud elsewhere."""

    NOISE = np.random.default_rng(0).uniform(-1, 1, RATE).astype(np.float32)

    def __init__(self, duration, *spans, floor=0.0, readable=np.inf):
        self.duration, self.spans, self.floor, self.readable = duration, spans, floor, readable
        self.reads, self.streamed = [], 0

    def second(self, at):
        return self.NOISE * (1 if any(a <= at < b for a, b in self.spans) else self.floor)

    def read(self, start, seconds, rate):
        self.reads.append((start, seconds))
        times = [at for at in start + np.arange(seconds) if at < self.readable]
        return np.array([self.second(at) for at in times], np.float32).ravel()

    def stream(self, rate):
        for at in range(int(min(self.duration, self.readable))):
            self.streamed += 1
            yield self.second(at)


def all_loud(heard):
    return len(heard) == 3 and np.std(heard, axis=1).min() > 0.5


def test_a_full_track_is_read_at_its_quarters_only():
    sound = Sparse(200, (0, 200))
    assert all_loud(excerpts(sound))
    assert sound.reads == [(47, 6), (97, 6), (147, 6)]
    assert sound.streamed == 0


def test_a_short_track_is_cut_in_thirds():
    samples = np.random.default_rng(0).standard_normal(30 * RATE, np.float32)
    assert np.array_equal(np.concatenate(excerpts(Samples(samples, RATE))), samples)


@pytest.mark.parametrize("floor", [0, 1e-3])
def test_an_excerpt_in_a_pause_is_moved(floor):
    sound = Sparse(200, (0, 90), (110, 200), floor=floor)
    assert all_loud(excerpts(sound))
    assert sound.streamed == 0


@pytest.mark.parametrize(
    "sound",
    [
        Sparse(180, (0, 30)),
        Sparse(180, (0, 30), floor=2**-15),
        Sparse(180, (0, 30), floor=1e-3),
        Sparse(180, (0, 180), readable=30),
        Sparse(180, (175, 180)),
        Sparse(7200, (5000, 5010)),
    ],
    ids=["silence", "dither", "hiss", "truncated", "at the end", "in two hours"],
)
def test_music_is_found_wherever_it_is(sound):
    assert all_loud(excerpts(sound))


def test_the_search_ends_soon_after_the_music():
    sound = Sparse(7200, (0, 20))
    assert all_loud(excerpts(sound))
    assert sound.streamed < 100


def test_the_search_through_silence_is_bounded():
    sound = Sparse(1e7)
    with pytest.raises(AudioError, match="silent"):
        excerpts(sound)
    assert sound.streamed <= LONGEST_SEARCH + 1


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(5 * RATE), "silent"),
        (np.full(60 * RATE, 0.3), "silent"),
        (Sparse.NOISE[: RATE // 2], "less than a second"),
        (np.zeros(0), "less than a second"),
    ],
)
def test_nothing_to_hear_is_an_error(samples, reason):
    with pytest.raises(AudioError, match=reason):
        excerpts(Samples(samples, RATE))


@given(st.integers(RATE, 50 * RATE))
def test_any_length_gives_three_equal_excerpts(length):
    heard = excerpts(Samples(np.resize(Sparse.NOISE, length), RATE))
    assert all_loud(heard)
    assert 0.9 * RATE <= len(heard[0]) <= 10 * RATE
