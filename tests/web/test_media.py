import io
import os

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from segue.analysis.audio.covers import cover
from segue.track import Track
from segue.web.media import Wav, gain
from tests.music import RATE, song, write
from tests.programs import ffmpeg

STEREO = np.stack([song("plucked"), song("dance")])


def track_at(path, **span):
    return Track(id=1, path=path, duration=12, **span)


def whole(wav):
    return b"".join(wav.read(0, wav.size))


def samples_of(data):
    return soundfile.read(io.BytesIO(data), dtype="int16")[0]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "alac"), ("a.wv", "wavpack"), ("a.aiff", "pcm_s16be")]
)
def test_lossless_files_keep_every_sample_from_any_byte_on(tmp_path, name, codec):
    source, path = write(tmp_path / "source.wav", STEREO), tmp_path / name
    ffmpeg("-i", source, "-c:a", codec, path)
    wav = Wav(track_at(path))
    data = whole(wav)
    assert np.array_equal(samples_of(data), samples_of(source.read_bytes()))

    @given(st.integers(0, wav.size - 1), st.integers(1, 300_000))
    def check(start, length):
        stop = min(start + length, wav.size)
        assert b"".join(wav.read(start, stop)) == data[start:stop]

    check()


def test_a_cue_track_is_just_its_range(tmp_path):
    path = write(tmp_path / "image.wav", STEREO)
    data = whole(Wav(track_at(path, start=3.0, end=7.0)))
    assert np.array_equal(samples_of(data), samples_of(path.read_bytes())[3 * RATE : 7 * RATE])


@pytest.mark.parametrize(("channel", "sides"), [(0, [1, 0]), (2, [1, 1]), (5, [0, 1])])
def test_surround_channels_keep_their_sides(tmp_path, channel, sides):
    samples = np.zeros((RATE, 6))
    samples[:, channel] = song(seconds=1)
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    assert samples_of(whole(Wav(track_at(tmp_path / "a.wav")))).any(axis=0).tolist() == sides


def test_a_rate_too_high_for_browsers_is_lowered_at_the_same_pitch(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.sin(np.arange(384000) * 2 * np.pi / 384) / 2, 384000)
    samples, rate = soundfile.read(io.BytesIO(whole(Wav(track_at(tmp_path / "a.wav")))))
    assert (rate, samples.shape) == (48000, (48000, 2))
    assert np.abs(np.fft.rfft(samples[:, 1])).argmax() == 1000


@pytest.mark.parametrize(("name", "kind"), [("a.flac", "audio/flac"), ("a.wma", "audio/wav")])
def test_ranges_are_served_and_nothing_is_written(api, empty_library, tmp_path, name, kind):
    path = write(tmp_path / "music" / name, STEREO)
    empty_library.add([path])

    def ask(wanted):
        return api.get("tracks/1/audio", headers={"range": f"bytes={wanted}"})

    everything = api.get("tracks/1/audio")
    data, size = everything.content, len(everything.content)
    assert (everything.status_code, everything.headers["content-type"]) == (200, kind)
    part = ask("10-9999")
    assert (part.status_code, part.content) == (206, data[10:10000])
    assert part.headers["content-range"] == f"bytes 10-9999/{size}"
    assert len(ask("-100").content) == len(ask(f"{size - 100}-{2 * size}").content) == 100
    for wanted in (f"{size}-", "5-2", "-0", "a-b", "", "0-1,5-9", "9" * 5000 + "-"):
        refusal = ask(wanted)
        assert (refusal.status_code, refusal.headers["content-range"]) == (416, f"bytes */{size}")
        assert "range" in refusal.json()["detail"]
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_is_gone_or_no_longer_audio_is_not_served(api, scanned):
    gone, replaced = scanned.tracks()[:2]
    gone.path.unlink()
    replaced.path.write_text("a private letter")
    for track in (gone, replaced):
        for part in ("audio", "audio?transcode=true", "loudness"):
            answer = api.get(f"tracks/{track.id}/{part}")
            assert (answer.status_code, answer.json()["detail"][:11]) == (404, "Cannot play")
        assert api.get(f"tracks/{track.id}/cover").status_code == 204


def test_another_song_at_a_tracks_old_path_is_not_played_for_it(api, scanned):
    track = scanned.tracks()[0]
    write(track.path, song("organ", 9))
    scanned.add()
    assert api.get(f"tracks/{track.id}/audio").status_code == 404


def test_a_tenth_of_the_amplitude_needs_20_db_more(tmp_path):
    loud, quiet = (write(tmp_path / f"{scale}.flac", song() * scale) for scale in (1, 0.1))
    assert gain(track_at(quiet)) - gain(track_at(loud)) == pytest.approx(20, abs=0.1)


def picture(path, colour):
    ffmpeg("-f", "lavfi", "-i", f"color={colour}:400x200", "-frames:v", 1, path)
    return path


def pixels(jpeg):
    with av.open(io.BytesIO(jpeg)) as file:
        return next(file.decode(video=0)).to_ndarray(format="rgb24")


@pytest.mark.parametrize("name", ["b.flac", "b.mp3", "b.m4a"])
def test_a_cover_comes_from_the_file_or_else_from_its_folder(tmp_path, name):
    bare, path = write(tmp_path / "a.flac", song(seconds=1)), tmp_path / name
    red = picture(tmp_path / "red.png", "red")
    attach = ["-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v", "attached_pic"]
    ffmpeg("-i", bare, "-i", red, *attach, path)
    (tmp_path / "cover.jpg").write_bytes(b"\xff\xd8<script>")
    assert cover(bare, 100) is None
    picture(tmp_path / "Folder.JPG", "blue")
    assert pixels(cover(path, 100)).shape == (50, 100, 3)
    assert pixels(cover(path, 100))[25, 50].tolist() == pytest.approx([255, 0, 0], abs=8)
    assert pixels(cover(bare, 100))[25, 50].tolist() == pytest.approx([0, 0, 255], abs=8)


@pytest.mark.parametrize("query", ["", "?transcode=true"])
def test_a_range_holds_only_in_bytes_and_for_the_same_version(api, scanned, query):
    path = f"tracks/1/audio{query}"
    whole = api.get(path)
    etag = whole.headers["etag"]

    def ask(wanted, version=None):
        answer = api.get(
            path, headers={"range": wanted} | ({"if-range": version} if version else {})
        )
        return answer.status_code, answer.content

    part, everything = (206, whole.content[5:10]), (200, whole.content)
    assert ask("bytes=5-9", etag) == ask("BYTES=5-9") == part
    assert ask("seconds=5-9") == ask("nonsense") == everything
    for other in ('"other"', f"W/{etag}", "Sat, 29 Oct 1994 19:43:31 GMT"):
        assert ask("bytes=5-9", other) == ask("bytes=999999999-", other) == everything
    if date := whole.headers.get("last-modified"):
        assert ask("bytes=5-9", date) == part
    os.utime(scanned.tracks_by_id([1])[0].path, (1, 1))
    assert ask("bytes=5-9", etag) == everything


@pytest.mark.parametrize(
    ("name", "tags", "gains"),
    [
        (
            "a.flac",
            {"REPLAYGAIN_TRACK_GAIN": "-7.5 dB", "REPLAYGAIN_ALBUM_GAIN": "-9 dB"},
            [-7.5, -9],
        ),
        ("a.mp3", {"replaygain_track_gain": "+0.00 dB"}, [0, None]),
        ("a.flac", {"REPLAYGAIN_ALBUM_GAIN": "-3 dB"}, [-3, -3]),
    ],
)
def test_replaygain_comes_from_the_tags(api, empty_library, tmp_path, name, tags, gains):
    empty_library.add([path := write(tmp_path / "music" / name, song(), **tags)])
    assert list(api.get("tracks/1/loudness").json().values()) == gains
    path.unlink()
    assert api.get("tracks/1/loudness").status_code == 404
