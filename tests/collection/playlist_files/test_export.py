import json
import ntpath
import os
import shutil
import stat
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.collection.playlist_files.export import Export
from segue.collection.playlist_files.path_style import PathStyle, as_uri
from segue.errors import InputError
from segue.track import Track
from tests.music import song, write

XSPF = "{http://xspf.org/ns/0/}"
NO_COPIES = SimpleNamespace(tracks=SimpleNamespace(copies=lambda track_id: []))
TRACK = Track(id=1, path=Path("/music/A/é 1.flac"), duration=61.6, artist="A", title="One")


def test_m3u(empty_library):
    assert (
        empty_library.export([TRACK]) == "#EXTM3U\n#EXTINF:62,A - One\n/music/A/é 1.flac\n".encode()
    )


def test_json(empty_library):
    [found] = json.loads(empty_library.export([TRACK], format="JSON", relative_to="/music"))
    assert (found["path"], found["artist"]) == ("A/é 1.flac", "A")


@given(st.text(st.characters()), st.binary(min_size=1).filter(lambda name: b"\0" not in name))
def test_no_tag_or_name_breaks_a_format(tag, name):
    track = Track(id=1, path=Path("/m", "x" + os.fsdecode(name)), duration=1, artist=tag, title=tag)
    m3u, m3u8, pls, xspf = (
        Export(format=format).render(NO_COPIES, [track])
        for format in ("m3u", "m3u8", "pls", "xspf")
    )
    assert len(pls.splitlines()) == 6
    for data in (m3u, m3u8.decode().encode()):
        assert [line[:1] == b"#" for line in data.splitlines()][-3:] == [True, True, False]
        assert sum(not line.startswith(b"#") for line in data.splitlines()) == 1
    [element] = ElementTree.fromstring(xspf).iter(f"{XSPF}track")
    assert element.findtext(f"{XSPF}location") == track.path.as_uri()
    assert not any(len(child) for child in element)


@pytest.mark.parametrize(
    ("locations", "expected", "uri"),
    [
        (PathStyle(playlist_folder=Path("/music/B")), "../A/é 1.flac", "../A/%C3%A9%201.flac"),
        (PathStyle(music_folder=Path("/music/A")), "é 1.flac", "%C3%A9%201.flac"),
        (PathStyle(music_folder=Path("/music/B")), "/music/A/é 1.flac", None),
        (PathStyle(prefix="/mus=/sd"), "/music/A/é 1.flac", None),
        (PathStyle(prefix="/music/=/sd/"), "/sd/A/é 1.flac", "file:///sd/A/%C3%A9%201.flac"),
        (PathStyle(prefix="/music=D:\\M"), "D:\\M\\A\\é 1.flac", "file:///D:/M/A/%C3%A9%201.flac"),
        (PathStyle(prefix="/music=smb://nas/m"), "smb://nas/m/A/%C3%A9%201.flac", None),
    ],
)
def test_style(locations, expected, uri):
    assert locations.of(TRACK.path) == expected
    assert not uri or as_uri(expected) == uri


@pytest.mark.parametrize(
    ("path", "expected", "uri"),
    [
        (r"C:\Lists\A\é 1.flac", r"A\é 1.flac", "A/%C3%A9%201.flac"),
        (r"C:\Music\1.flac", r"..\Music\1.flac", "../Music/1.flac"),
        (r"D:\Music\1.flac", r"D:\Music\1.flac", "file:///D:/Music/1.flac"),
        (r"\\nas\music\1.flac", r"\\nas\music\1.flac", "file://nas/music/1.flac"),
    ],
)
def test_relative_locations_on_windows(monkeypatch, path, expected, uri):
    windows = SimpleNamespace(path=ntpath, sep=ntpath.sep, fsencode=os.fsencode)
    for name, value in {"os": windows, "Path": PureWindowsPath, "absolute": str}.items():
        monkeypatch.setattr(f"segue.collection.playlist_files.path_style.{name}", value)
    location = PathStyle(playlist_folder=PureWindowsPath(r"C:\Lists")).of(PureWindowsPath(path))
    assert location == expected
    assert as_uri(location) == uri


def test_a_backslash_is_part_of_a_posix_name():
    assert as_uri(r"AC\DC/1.flac") == "AC%5CDC/1.flac"


def test_relative_paths_work_from_a_linked_folder(empty_library, tmp_path):
    (tmp_path / "deep" / "down").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "deep" / "down")
    (tmp_path / "a.flac").touch()
    track = Track(id=1, path=tmp_path / "a.flac", duration=1)
    data = empty_library.export([track], tmp_path / "link" / "mix.m3u", relative=True)
    assert (tmp_path / "link" / data.decode().splitlines()[-1]).samefile(track.path)


@pytest.mark.parametrize("name", ["song.flac", "song", "song.m3u", "link.m3u", "new.mp3"])
def test_music_is_never_overwritten(empty_library, tmp_path, name):
    music = write(tmp_path / "song.flac", song(seconds=1)).read_bytes()
    (tmp_path / "song").write_bytes(music)
    (tmp_path / "song.m3u").write_bytes(music)
    (tmp_path / "link.m3u").symlink_to("song.flac")
    with pytest.raises(InputError, match="may be music"):
        empty_library.export([TRACK], tmp_path / name, format="m3u")
    assert {path.read_bytes() for path in tmp_path.glob("song*")} == {music}


def test_a_file_is_replaced_whole_and_keeps_its_mode_and_links(empty_library, tmp_path):
    file, link = tmp_path / "mix.xspf", tmp_path / "link.xspf"
    file.write_text("old")
    file.chmod(0o600)
    link.symlink_to(file)
    with file.open() as reader:
        data = empty_library.export([TRACK], link)
        assert reader.read() == "old"
    assert data.startswith(b"<?xml")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (data, 0o600)
    assert link.is_symlink()


@pytest.mark.parametrize(
    ("name", "how", "message"),
    [
        ("mix.wpl", {}, "no format"),
        ("none/mix.m3u", {}, "no folder"),
        (".", {}, "is a folder"),
        ("mix.m3u", {"relative": True, "prefix": "/a=/b"}, "Choose one"),
        ("mix.m3u", {"prefix": "/a"}, "OLD=NEW"),
        ("mix.m3u", {"prefix": "/musik=/sd"}, "No track is within /musik"),
        ("mix.m3u", {"relative_to": "~no such user"}, "No track is within"),
        ("mix.m3u", {"player": "winamp"}, "no player"),
    ],
)
def test_bad_choices(empty_library, tmp_path, name, how, message):
    with pytest.raises(InputError, match=message):
        empty_library.export([TRACK], tmp_path / name, **how)


def test_a_name_may_begin_with_a_tilde(empty_library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert empty_library.export([TRACK], "~my mix.m3u") == (tmp_path / "~my mix.m3u").read_bytes()


@pytest.mark.parametrize("how", ["relative_to", "prefix"])
def test_a_copy_within_the_folder_stands_for_a_file_outside(scanned, songs, tmp_path, how):
    (phone := tmp_path / "phone").mkdir()
    shutil.copy(songs / "dance/0.flac", phone / "same.flac")
    scanned.add(phone)
    tracks = [scanned.track(songs / "dance" / name) for name in ("0.flac", "1.flac")]
    data = scanned.export(tracks, **{how: phone if how == "relative_to" else f"{phone}="})
    assert data.decode().splitlines()[2::2] == ["same.flac", str(tracks[1].path)]
