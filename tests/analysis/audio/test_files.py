"""Each odd file must give the length and the sound that went into it."""

import random
import struct

import numpy as np
import pytest
import soundfile
import soxr
from scipy.signal import correlate

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.audio.tags import read_properties
from segue.errors import AudioError
from tests.music import CODECS, RATE, song, write
from tests.programs import ffmpeg

SONG = song("dance", 1, seconds=12)
BARE_MP3 = {"write_xing": "0", "id3v2_version": "0"}


def assert_holds(path, samples=SONG, *, at=(1, 5, 9), slack=0.12, likeness=0.9):
    expected = soxr.resample(samples, RATE, 4000)
    with open_audio(path) as decoder:
        sound = DecodedSound(decoder)
        assert sound.duration == pytest.approx(len(samples) / RATE, abs=slack)
        streamed = np.concatenate(list(sound.stream(4000)))
        assert len(streamed) / 4000 == pytest.approx(sound.duration, abs=slack)
        for start in at:
            heard = sound.read(start, 2, 4000)
            assert len(heard) == pytest.approx(8000, abs=4000 * slack)
            around = expected[int((start - slack) * 4000) : int((start + 2 + slack) * 4000)]
            best = np.abs(correlate(around, heard)).max()
            assert best / np.linalg.norm(heard) / np.linalg.norm(around[: len(heard)]) > likeness


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_is_read_whatever_its_name(tmp_path, suffix):
    assert_holds(write(tmp_path / f"a{suffix}", [SONG, SONG]).rename(tmp_path / "a.mp3"))


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.m4a", "alac"),
        ("a.aac", "aac"),
        ("a.mka", "flac"),
        ("a.ac3", "ac3"),
        *(("a.wav", f"pcm_{kind}") for kind in ("u8", "s24le", "s32le", "s64le", "f32le", "f64le")),
    ],
)
def test_other_codecs_and_sample_formats(tmp_path, name, codec):
    assert_holds(write(tmp_path / name, SONG, codec=codec))


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le", "pcm_s32le", "pcm_f32le"])
def test_full_scale_is_one_and_a_range_is_exact(tmp_path, codec):
    with open_audio(write(tmp_path / "a.wav", SONG, codec=codec)) as decoder:
        part = DecodedSound(decoder, 2, 5)
        assert part.duration == 3
        np.testing.assert_allclose(part.read(1, 9, RATE), SONG[3 * RATE : 5 * RATE], atol=0.01)


@pytest.mark.parametrize(
    "gains", [(1, -1), (0, 1), (1, -0.8), (0.5, 0.5, 1, 0, 0.2, 0.2), (1, -1, 0, 0, 1, -1)]
)
def test_channels_never_cancel(tmp_path, gains):
    assert_holds(write(tmp_path / "a.wav", np.outer(gains, SONG)))


def test_samples_that_are_not_sound_are_dropped(tmp_path):
    odd = SONG.copy()
    odd[::5000] = np.resize([np.nan, np.inf, -np.inf, 1e30], len(odd[::5000]))
    soundfile.write(tmp_path / "a.wav", odd, RATE, "FLOAT")
    assert_holds(tmp_path / "a.wav")


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_f32le"), ("a.wv", "wavpack")])
def test_floats_on_an_integer_scale(tmp_path, name, codec):
    soundfile.write(tmp_path / "loud.wav", SONG * 32768, RATE, "FLOAT")
    ffmpeg("-i", tmp_path / "loud.wav", "-c:a", codec, tmp_path / name)
    assert_holds(tmp_path / name)


def test_an_offset_does_not_hide_channels_that_cancel(tmp_path):
    with open_audio(write(tmp_path / "a.wav", [0.3 + SONG, 0.3 - SONG])) as decoder:
        assert DecodedSound(decoder).read(0, 12, RATE).std() == pytest.approx(SONG.std(), rel=0.01)


def test_a_wav_that_goes_on_after_its_header_says(tmp_path):
    data = bytearray(write(tmp_path / "a.wav", SONG).read_bytes())
    struct.pack_into("<I", data, data.index(b"data") + 4, 2 * RATE)
    (tmp_path / "a.wav").write_bytes(data)
    assert_holds(tmp_path / "a.wav")


def test_a_large_chunk_after_a_wavs_samples_is_not_sound(tmp_path):
    path = write(tmp_path / "a.wav", SONG)
    path.write_bytes(path.read_bytes() + struct.pack("<4sI200000x", b"id3 ", 200000))
    assert_holds(path)


def test_a_giant_tag_is_passed_over(tmp_path):
    audio, size = write(tmp_path / "a.mp3", SONG, options=BARE_MP3).read_bytes(), 200 << 20
    with (tmp_path / "a.mp3").open("wb") as file:
        file.write(b"ID3\3\0\0" + bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0)))
        file.write(struct.pack(">4sIHB4s", b"TIT2", size - 10, 0, 0, b"Huge"))
        file.seek(10 + size)
        file.write(audio)
    assert_holds(tmp_path / "a.mp3")
    with open_audio(tmp_path / "a.mp3") as decoder:
        assert read_properties(decoder).tags.title is None


@pytest.mark.parametrize(("suffix", "rate"), [(".aac", 22050), (".ts", RATE)])
def test_joined_broadcast_streams(tmp_path, suffix, rate):
    first = soxr.resample(SONG[: 4 * RATE], RATE, rate)
    parts = [
        write(tmp_path / f"1{suffix}", first, rate, codec="aac"),
        write(tmp_path / f"2{suffix}", SONG[4 * RATE :], codec="aac"),
    ]
    (tmp_path / "joined").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_holds(tmp_path / "joined", slack=0.3)


@pytest.mark.parametrize("cut", [2, 30, 100])
def test_a_chain_whose_links_share_a_serial_number(tmp_path, cut):
    whole, exact = np.tile(SONG, 10), {"fflags": "+bitexact"}
    halves = np.split(soxr.resample(whole, RATE, 8000), [cut * 8000])
    links = [
        write(tmp_path / "a.oga", h, 8000, codec="flac", options=exact).read_bytes() for h in halves
    ]
    (tmp_path / "a.oga").write_bytes(b"".join(links))
    assert_holds(tmp_path / "a.oga", whole, at=(1, 110))


def test_any_bytes_under_a_headerless_formats_name_are_not_audio(tmp_path):
    (tmp_path / "script.al").write_text("print 'hello';\n" * 5000)
    with pytest.raises(AudioError), open_audio(tmp_path / "script.al"):
        pass


@pytest.mark.parametrize(
    "options",
    [
        "-f mp3 -q:a 2 -write_xing 0",
        "-f flac",
        "-f wav",
        "-f adts",
        "-f matroska -c:a flac",
        "-f wv",
    ],
)
def test_a_length_that_the_header_leaves_out(tmp_path, options):
    late = np.concatenate([np.zeros(2 * RATE, np.float32), SONG])
    piped = ffmpeg("-i", write(tmp_path / "a.wav", late), *options.split(), "-")
    (tmp_path / "piped").write_bytes(piped)
    assert_holds(tmp_path / "piped", late, at=(3, 11))


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".wav", ".opus", ".wma", ".wv"])
def test_a_truncated_file_has_the_length_that_is_left(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}", SONG)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert_holds(path, SONG[: 8 * RATE], at=(2, 4), slack=1.1)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus", ".wma", ".wv", ".wav"])
@pytest.mark.parametrize("damage", [bytes(3000), random.Random(0).randbytes(3000)], ids=len)
def test_damage_in_the_middle_spares_the_rest(tmp_path, suffix, damage):
    path = write(tmp_path / f"a{suffix}", SONG)
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 8 * 4)
        file.write(damage)
    assert_holds(path, at=(1.5,), slack=1.3)
    with open_audio(path) as decoder:
        assert DecodedSound(decoder).read(8, 2, RATE).std() == pytest.approx(SONG.std(), rel=0.3)


def test_junk_before_the_audio(tmp_path):
    path = write(tmp_path / "a.mp3", SONG, options=BARE_MP3)
    junk = bytes(random.Random(0).choices(range(255), k=6000))
    path.write_bytes(junk + path.read_bytes())
    assert_holds(path)


@pytest.mark.parametrize("options", [BARE_MP3, {}], ids=["bare", "with headers"])
def test_rate_and_channels_change_in_mid_stream(tmp_path, options):
    first = soxr.resample(SONG[: 4 * RATE], RATE, 32000)
    parts = [
        write(tmp_path / "1.mp3", first, 32000, options=options),
        write(tmp_path / "2.mp3", [SONG[4 * RATE :]] * 2, options=options),
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_holds(tmp_path / "a.mp3", slack=0.3)


def vorbis(path, samples, rate=RATE):
    soundfile.write(path, soxr.resample(samples, RATE, rate), rate, "VORBIS")
    return path.read_bytes()


def test_a_chain_of_unlike_ogg_streams(tmp_path):
    links = [
        vorbis(tmp_path / "1.ogg", SONG[: 4 * RATE], 22050),
        vorbis(tmp_path / "2.ogg", np.stack([SONG[4 * RATE : 8 * RATE]] * 2, axis=1)),
        write(tmp_path / "3.opus", SONG[8 * RATE :]).read_bytes(),
    ]
    (tmp_path / "a.ogg").write_bytes(b"".join(links))
    assert_holds(tmp_path / "a.ogg", at=(1, 3, 9))


def test_repeated_vorbis_headers_which_ffmpeg_refuses(tmp_path):
    data, pages = vorbis(tmp_path / "a.ogg", SONG), []
    for _ in range(3):
        body = 27 + data[26]
        end = body + sum(data[27:body])
        pages.append((data[:end], data[27:body], data[body:end]))
        data = data[end:]
    whole, lacing, bodies = zip(*pages, strict=True)
    page = bytearray(whole[2][:22] + bytes(4) + bytes([sum(map(len, lacing))]))
    page += b"".join(lacing + bodies)
    checksum = 0
    for byte in page:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    page[22:26] = struct.pack("<I", checksum)
    (tmp_path / "a.ogg").write_bytes(whole[0] + whole[1] + page + data)
    assert_holds(tmp_path / "a.ogg")


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_the_main_audio_of_a_longer_video(tmp_path, name):
    other, main = write(tmp_path / "1.wav", song("organ")), write(tmp_path / "2.wav", SONG)
    streams = "-map 0 -map 1 -map 2 -c:v mpeg4 -c:a aac -disposition:a:0 0 -disposition:a:1 default"
    video = ["-f", "lavfi", "-i", "color=size=32x32:rate=2:duration=20"]
    ffmpeg(*video, "-i", other, "-i", main, *streams.split(), tmp_path / name)
    assert_holds(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>This download has expired.</html>" * 40, "not audio"),
        (b"ffconcat version 1.0\nfile real.wav\n", "not audio"),
    ],
)
def test_what_is_not_audio_is_refused(tmp_path, content, reason):
    write(tmp_path / "real.wav", SONG)
    (tmp_path / "a.mp3").write_bytes(content)
    with pytest.raises(AudioError, match=reason), open_audio(tmp_path / "a.mp3"):
        pass


@pytest.mark.parametrize(("rate", "seconds"), [(8000, 5), (44100, 4)])
def test_an_ogg_file_of_one_page(tmp_path, rate, seconds):
    source, path = write(tmp_path / "a.wav", SONG[: seconds * RATE]), tmp_path / "a.ogg"
    ffmpeg("-i", source, "-ar", rate, "-c:a", "libvorbis", "-q:a", 0, "-page_duration", 10**8, path)
    with open_audio(path) as decoder:
        assert decoder.duration == pytest.approx(seconds, abs=0.1)
