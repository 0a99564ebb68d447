import os
import shutil
import unicodedata

import pytest

from segue.collection.playlist_files.reader import read_playlist
from segue.errors import InputError
from tests.music import song, write


@pytest.fixture
def read(store, songs):
    def read(data):
        (songs / "list.m3u").write_bytes(data)
        return read_playlist(store, songs / "list.m3u")

    return read


def test_encodings_and_spellings(scanned, songs, read):
    path = write(songs / "Zoë" / "Déjà vu.flac", song(seed=9))
    scanned.add()
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        for newline in ("\n", "\r\n", "\r"):
            text = newline.join(["#EXTM3U", "", "#EXTINF:12,Zoë", "Zoë/Déjà vu.flac ", ""])
            assert [entry.path for entry in read(text.encode(encoding))] == [path]
    spellings = [
        str(path),
        f'"{path}"',
        path.as_uri(),
        path.as_uri().replace("file://", "file://localhost"),
        ".\\Zoë\\Déjà vu.flac",
        "../music/Zoë/Déjà vu.flac",
        "../music/Zo%C3%AB/D%C3%A9j%C3%A0%20vu.flac",
        "D:\\My Music\\ZOË\\DÉJÀ VU.FLAC",
        "file:///D:/My%20Music/Zo%C3%AB/D%C3%A9j%C3%A0%20vu.flac",
        unicodedata.normalize("NFD", "/Users/zoe/Music/Zoë/Déjà vu.flac"),
    ]
    found = read("\n".join(spellings).encode())
    assert [(entry.path, entry.missing) for entry in found] == [(path, False)] * len(spellings)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encodings_where_names_are_decoded_as_on_windows(read, monkeypatch, encoding):
    def fsdecode(name):
        return name.decode("utf-8", "surrogatepass") if isinstance(name, bytes) else os.fspath(name)

    monkeypatch.setattr(os, "fsdecode", fsdecode)
    assert [entry.written for entry in read("Déjà vu.flac".encode(encoding))] == ["Déjà vu.flac"]


@pytest.mark.usefixtures("scanned")
def test_a_name_that_several_files_have_is_not_guessed(read):
    assert [entry.missing for entry in read(b"0.flac\n/x/y/0.flac\n/x/organ/0.flac")] == [1, 1, 0]


@pytest.mark.parametrize("data", [b'<?xml version="1.0"?>', b"<smil/>", b'[{"a": 1}]', b"a\0\0\0b"])
def test_other_formats_are_refused(read, data):
    with pytest.raises(InputError, match="Cannot read"):
        read(data)


def test_a_percent_sign_in_a_name_is_itself(songs, read):
    for name in ("a b.flac", "a%20b.flac"):
        shutil.copy(songs / "organ/0.flac", songs / name)
    assert read(b"a%20b.flac")[0].path.name == "a%20b.flac"
    xspf = b"<playlist><trackList><track><location>a%20b.flac</location></track></trackList>"
    assert read(xspf + b"</playlist>")[0].path.name == "a b.flac"


def test_a_generic_entry_is_looked_for_by_the_lists_own_folder(scanned, store, songs, tmp_path):
    path = write(songs / "Mira Holt/Harbour/CD1/01.flac", song(seed=9))
    scanned.add()
    for folder, found in [("Jon Aske/Live", False), ("old/Mira Holt/Harbour", True)]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.m3u").write_text("CD1/01.flac")
        [entry] = read_playlist(store, tmp_path / folder / "a.m3u")
        assert (entry.path == path) == found


def test_the_limits(read):
    with pytest.raises(InputError, match="limit of 20 MB"):
        read(bytes(20_000_001))
    with pytest.raises(InputError, match="50,000 entries"):
        read(b"a.mp3\n" * 50_001)


def test_sorting_keeps_every_entry_with_its_comments(scanned, songs, tmp_path):
    outside = write(tmp_path / "outside.flac", song("organ", 7))
    (songs / "bad.mp3").write_text("text")
    unsorted = ["https://radio.example/a%20b", "gone.mp3", "C:\\gone.mp3", "bad.mp3"]
    known = ["dance/0.flac", "organ/1.flac", "dance/0.flac", str(outside), "dance/3.flac"]
    lines = [*known[:2], *unsorted, *known[2:]]
    (songs / "list.m3u").write_text("".join(f"#EXTINF:1,{line}\n{line}\n" for line in lines))
    tracks = scanned.sort(songs / "list.m3u", spacing=0)
    assert "4 tracks" in tracks.notice
    result = scanned.export(tracks, as_written=True).decode().splitlines()
    assert result[2::2][:3] == ["dance/0.flac", "dance/0.flac", "dance/3.flac"]
    assert sorted(result[2::2][:5]) == sorted(known)
    assert result[2::2][5:] == unsorted
    assert result[1::2] == [f"#EXTINF:1,{line}" for line in result[2::2]]
    moved = scanned.export(tracks).decode().splitlines()[2::2]
    assert moved[5:] == [unsorted[0], str(songs / "gone.mp3"), unsorted[2], str(songs / "bad.mp3")]


def test_sorting_keeps_closing_comments_and_the_bytes_of_names(shelf, music, tmp_path):
    names = [b"caf\xe9.flac", "夜.flac".encode()]
    for number, name in enumerate(names):
        shutil.copy(music / "organ" / "0" / f"{number}.flac", tmp_path / os.fsdecode(name))
    lines = [*names, b"#dropped for now.mp3"]
    (tmp_path / "list.m3u").write_bytes(b"\n".join(lines))
    tracks = shelf.sort(tmp_path / "list.m3u")
    assert [track.title for track in tracks] == ["organ0", "organ1"]
    result = shelf.export(tracks, as_written=True).splitlines()
    assert [line for line in result if not line.startswith(b"#EXT")] == lines


def test_an_m3us_spelling_stays_out_of_other_formats(shelf, music, tmp_path):
    path = music / "organ" / "0" / "0.flac"
    (tmp_path / "list.m3u").write_text(f'"{path}"')
    data = shelf.export(shelf.sort(tmp_path / "list.m3u"), format="xspf", as_written=True)
    assert f">{path.as_uri()}<" in data.decode()


def test_a_list_of_comments_is_not_sorted_into_nothing(shelf, tmp_path):
    (tmp_path / "list.m3u").write_text("#a.mp3")
    with pytest.raises(InputError, match="no entries"):
        shelf.sort(tmp_path / "list.m3u")
