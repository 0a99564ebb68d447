"""Reading all tags again, as after an upgrade, never spoils what is stored."""

import pytest
from mutagen import id3

from tests.music import song, write

ARTISTS = {"cp1251": "Тихий Берег", "cp932": "港の、灯"}


def reread(library):
    library._store._database.rows("UPDATE files SET tag_reader = 0, codec = NULL")
    return library.add()


@pytest.mark.parametrize("later", [None, "gbk"])
@pytest.mark.parametrize("page", ARTISTS)
def test_text_in_a_code_page_outlasts_its_setting(
    empty_library, tmp_path, monkeypatch, page, later
):
    artist, music = ARTISTS[page], tmp_path / "music"
    tags = id3.ID3()
    tags.add(id3.TPE1(encoding=0, text=artist.encode(page).decode("latin-1")))
    tags.save(write(music / "a/song.mp3", song(seed=1)))
    write(music / f"b/{artist}.flac", song(seed=2))
    starts = "".join(f"TRACK 0{n} AUDIO\nINDEX 01 00:0{6 * n}:00\n" for n in (0, 1))
    sheet = f'PERFORMER "{artist}"\nFILE "{artist}.flac" WAVE\n{starts}'
    (music / "b/disc.cue").write_bytes(sheet.encode(page))
    monkeypatch.setenv("SEGUE_ENCODING", page)
    empty_library.add(music)
    before = empty_library.tracks()
    assert [track.artist for track in before] == [artist] * 3

    monkeypatch.setenv("SEGUE_ENCODING", later) if later else monkeypatch.delenv("SEGUE_ENCODING")
    assert reread(empty_library).new == 0
    assert [(t.id, t.artists, t.start) for t in empty_library.tracks(missing=None)] == [
        (t.id, [artist], t.start) for t in before
    ]
    monkeypatch.setenv("SEGUE_ENCODING", page)
    assert empty_library.add(retry=True).failed == 0
    assert empty_library.tracks() == before


def test_a_misreading_is_mended_and_a_retag_is_followed(empty_library, tmp_path, monkeypatch):
    tags, artist = id3.ID3(), ARTISTS["cp1251"]
    tags.add(id3.TPE1(encoding=0, text=artist.encode("cp1251").decode("latin-1")))
    tags.save(path := write(tmp_path / "song.mp3", song()))
    empty_library.add(path)
    monkeypatch.setenv("SEGUE_ENCODING", "cp1251")
    reread(empty_library)
    assert empty_library.track(path).artist == artist
    tags.add(id3.TPE1(encoding=3, text="Quiet Shore"))
    tags.save(path)
    empty_library.add()
    assert empty_library.track(path).artist == "Quiet Shore"
