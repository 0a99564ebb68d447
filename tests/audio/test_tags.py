import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.audio.files import open_audio
from segue.audio.tags import LONGEST_TAG, read_tags
from segue.tags import FileTags
from tests.music import song, write

SONG = song(seconds=2)


def tags_of(path):
    with open_audio(path) as decoder:
        return read_tags(decoder.metadata)


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus", ".wma", ".wv"])
def test_tags_of_each_format(tmp_path, suffix):
    text = {"artist": "Zoë", "title": "夜", "album": "A", "album_artist": "B", "genre": "Jazz"}
    path = write(tmp_path / f"a{suffix}", SONG, date="1999-05-01", **text)
    assert tags_of(path) == FileTags(year=1999, **text)


@pytest.mark.parametrize(("encoding", "title"), [("cp1252", "Été à Orléans"), ("cp1251", "Лето")])
def test_id3v1_in_a_legacy_code_page(tmp_path, monkeypatch, encoding, title):
    if encoding != "cp1252":
        monkeypatch.setenv("SEGUE_ENCODING", encoding)
    path = write(tmp_path / "a.mp3", SONG, options={"id3v2_version": "0"})
    path.write_bytes(
        path.read_bytes() + struct.pack("3s30s94xB", b"TAG", title.encode(encoding), 255)
    )
    assert tags_of(path).title == title


@given(st.binary() | st.text().map(str.encode), st.integers(1, 3000))
def test_any_value_becomes_one_short_line(value, repeats):
    title = read_tags({"title": (value * repeats).decode(errors="surrogateescape")}).title or ""
    assert len(title) <= LONGEST_TAG
    assert len(title.splitlines()) <= 1
    assert b"\0" not in title.encode()
