import os
from contextlib import closing

import numpy as np
import pytest
import soundfile

from segue.analysis.audio.files import open_audio, open_paged
from segue.analysis.audio.sndfile import SndfileDecoder
from segue.analysis.audio.tags import read_properties
from segue.collection.scan.walk import stamp_of
from segue.collection.scan.worker import Examiner, Job
from tests.music import RATE, song, write

SONG = song("dance", seconds=10)


def properties(path):
    with open_audio(path) as decoder:
        return read_properties(decoder)


def rate_of_packets(path):
    with open_audio(path) as decoder:
        return 8 * sum(map(len, decoder.payload(0, decoder.duration))) / decoder.duration


@pytest.mark.parametrize(
    ("name", "encoder", "codec"),
    [
        ("a.mp3", None, "mp3"),
        ("a.flac", None, "flac"),
        ("a.m4a", None, "aac"),
        ("a.m4a", "alac", "alac"),
        ("a.opus", None, "opus"),
        ("a.wv", None, "wavpack"),
        ("a.wma", None, "wmav2"),
        ("a.wav", None, "pcm_s16le"),
        ("a.mka", "flac", "flac"),
    ],
)
def test_the_bitrate_leaves_out_the_tags(tmp_path, name, encoder, codec):
    path = write(tmp_path / name, SONG, codec=encoder, comment="words " * 5000, lyrics="la" * 15000)
    found = properties(path)
    assert found.codec == codec
    assert found.bitrate == pytest.approx(rate_of_packets(path), rel=0.03)


def test_a_constant_rate_is_round(tmp_path):
    assert properties(write(tmp_path / "a.mp3", SONG)).bitrate == 96000


def test_the_bitrate_of_a_chain(tmp_path):
    links = [write(tmp_path / "a.opus", half).read_bytes() for half in np.split(SONG, 2)]
    (path := tmp_path / "a.opus").write_bytes(b"".join(links))
    assert properties(path).bitrate == pytest.approx(rate_of_packets(path), rel=0.03)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        *(("a.wav", kind) for kind in ("PCM_U8", "PCM_16", "FLOAT", "ULAW", "IMA_ADPCM")),
        ("a.aiff", "PCM_24"),
        ("a.flac", "PCM_16"),
        ("a.ogg", "VORBIS"),
        ("a.caf", "ALAC_16"),
        ("a.mp3", "MPEG_LAYER_III"),
    ],
)
def test_both_decoders_agree(tmp_path, name, subtype):
    soundfile.write(path := tmp_path / name, SONG, RATE, subtype)
    with open_paged(path) as file, closing(SndfileDecoder(path, file)) as decoder:
        found = read_properties(decoder)
    assert found.codec == properties(path).codec
    assert found.bitrate == pytest.approx(properties(path).bitrate, rel=0.03)


def test_a_worker_reports_them(tmp_path):
    os.utime(path := write(tmp_path / "a.wav", SONG), (0, 1e9))
    outcome = Examiner("facets", np.empty(0, np.int64))(
        Job(path, stamp_of(path.stat()), changed=True)
    )
    assert (outcome.codec, outcome.bitrate, outcome.modified) == ("pcm_s16le", 16 * RATE, 1e9)
