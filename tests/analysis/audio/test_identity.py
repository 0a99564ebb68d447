import itertools

import numpy as np
import pytest

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.identity import identify, part_of
from tests.music import CODECS, RATE, song, write
from tests.programs import ffmpeg

SONG, OTHER = song("dance", 1, seconds=30), song("dance", 2, seconds=30)


def identity(path):
    with open_audio(path) as decoder:
        return identify(decoder)


@pytest.mark.parametrize("suffix", CODECS)
def test_retagging_keeps_it(tmp_path, suffix):
    before = write(tmp_path / f"a{suffix}", SONG, title="Before")
    after = tmp_path / f"b{suffix}"
    ffmpeg("-i", before, "-c", "copy", "-metadata", f"title={'After' * 2000}", after)
    assert identity(before).matches(identity(after))


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus", ".wav"])
def test_another_container_keeps_it(tmp_path, suffix):
    before = write(tmp_path / f"a{suffix}", SONG)
    ffmpeg("-i", before, "-c", "copy", tmp_path / "b.mka")
    assert identity(before).matches(identity(tmp_path / "b.mka"))


@pytest.mark.parametrize("header", ["0", "1"])
def test_tags_after_an_mp3_keep_it(tmp_path, header):
    path = write(tmp_path / "a.mp3", SONG, options={"write_xing": header})
    before = identity(path)
    picture = np.random.default_rng(0).bytes(200_000)
    item = len(picture).to_bytes(4, "little") + b"\2\0\0\0Cover Art (Front)\0" + picture
    footer = b"APETAGEX" + np.array([2000, len(item) + 32, 1, 0, 0, 0], "<u4").tobytes()
    path.write_bytes(path.read_bytes() + item + footer + b"TAG".ljust(128))
    assert before.matches(identity(path))


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".wav"])
def test_audio_that_only_begins_alike_is_told_apart(tmp_path, suffix):
    silence = np.zeros(20 * RATE, np.float32)
    variants = [
        SONG,
        SONG[: 25 * RATE],
        np.concatenate([SONG[: 12 * RATE], OTHER[12 * RATE :]]),
        np.concatenate([SONG[: 22 * RATE], OTHER[22 * RATE :]]),
        np.concatenate([silence, SONG[: 3 * RATE], silence, silence]),
        np.concatenate([silence, OTHER[: 3 * RATE], silence, silence]),
    ]
    identities = [identity(write(tmp_path / f"a{suffix}", variant)) for variant in variants]
    assert not any(a.matches(b) for a, b in itertools.combinations(identities, 2))


def test_each_range_of_an_image_has_its_own(tmp_path):
    whole = identity(write(tmp_path / "a.flac", SONG))
    first, second = part_of(whole, 0, 15), part_of(whole, 15, None)
    assert (first.duration, second.duration) == (15, 15)
    assert len({whole.head, first.head, second.head}) == 3


def test_plain_tones_are_told_apart(tmp_path):
    time = np.arange(10 * RATE) / RATE
    variants = [np.r_[SONG[:RATE], 0.3 * np.sin(2 * np.pi * hz * time)] for hz in (220, 330)]
    first, second = (identity(write(tmp_path / "a.wav", variant)) for variant in variants)
    assert not first.matches(second)
