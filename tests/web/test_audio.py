"""Conditional and unknown ranges (RFC 9110), and ReplayGain from tags."""

import os

import pytest

from tests.music import song, write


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
