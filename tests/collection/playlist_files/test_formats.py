"""PLS and XSPF as other players write them."""

from contextlib import closing, suppress
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from segue.collection.playlist_files.reader import read_playlist
from segue.errors import InputError
from segue.store import Store

PLS = """[playlist]
PlaylistName=Evening
File10=http://radio.example/a%20b
Title10=A stream
Length10=-1
file2 = {music}/organ/0/1.flac
Genre2=Baroque
File1={music}/organ/0/0.flac
Title1=a=b
File1={music}/organ/0/2.flac
NumberOfEntries=1
"""

VLC = 'application="http://www.videolan.org/vlc/playlist/0"'
XSPF = f"""<?xml version="1.0" encoding="UTF-8"?>
<playlist xmlns="http://xspf.org/ns/0/" xmlns:v="http://www.videolan.org/vlc/playlist/ns/0/"
    version="1" xml:base="{{base}}/">
  <title>Soirée</title>
  <trackList xml:base="organ/">
    <track xml:base="1/x">
      <location> ../0/%30.flac </location><annotation>a &amp; b</annotation>
      <extension {VLC}>
        <v:id>0</v:id><v:option>start-time=1.5</v:option><v:option>stop-time=4</v:option>
        <v:option>no-video</v:option>
      </extension>
    </track>
    <track><creator>Nobody</creator><title>Nowhere</title></track>
    <track><location>http://x.example/1</location><location>0/1.flac</location></track>
  </trackList>
  <extension {VLC}><v:item tid="0"/></extension>
</playlist>
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_pls_is_sorted_in_place_with_every_field(shelf, music, tmp_path, encoding, newline):
    (file := tmp_path / "a.pls").write_text(PLS.format(music=music), encoding, newline=newline)
    with closing(Store(shelf.folder)) as store:
        entries = read_playlist(store, file)
    assert [entry.title for entry in entries] == ["organ0", "organ2", "organ1", "A stream"]
    assert shelf.export(entries[::-1], file, as_written=True).decode().splitlines() == [
        *["[playlist]", "PlaylistName=Evening"],
        *["File1=http://radio.example/a%20b", "Title1=A stream", "Length1=-1"],
        *[f"File2={music}/organ/0/1.flac", "Genre2=Baroque"],
        *[f"File3={music}/organ/0/2.flac", "Title3=organ band 0 - organ2", "Length3=7"],
        *[f"File4={music}/organ/0/0.flac", "Title4=a=b"],
        *["NumberOfEntries=4", "Version=2"],
    ]
    assert shelf.export(entries).endswith(b"#EXTINF:-1,A stream\nhttp://radio.example/a%20b\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("relative", [False, True])
def test_xspf_is_sorted_in_place_with_every_element(shelf, music, tmp_path, encoding, relative):
    (tmp_path / "lists").mkdir()
    (tmp_path / "link").symlink_to(music)
    file = tmp_path / "lists/a.xspf"
    file.write_text(XSPF.format(base="../link" if relative else music.as_uri()), encoding)
    for _ in range(2):
        entries = shelf.sort(file)
        assert [(entry.title, entry.start, entry.end) for entry in entries] == [
            ("organ0", 1.5, 4),
            ("organ1", None, None),
            ("Nobody - Nowhere", None, None),
        ]
        data = shelf.export(entries, file, as_written=True)
        texts = {text.strip() for text in ElementTree.fromstring(data).itertext()}
        assert texts > {"Soirée", "a & b", "no-video", "http://x.example/1"}
        assert (b"../link" in data, b"vlc:id" in data, b"tid" in data) == (relative, False, False)
    assert shelf.export(entries).endswith(b"1.flac\n# Nobody - Nowhere\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE p [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><playlist>&b;</playlist>', "entities"),
        ('<!DOCTYPE p [<!ENTITY a SYSTEM "a.txt">]><playlist>&a;</playlist>', "entities"),
        ("<playlist><trackList>", "damaged"),
        (f"<playlist>{'<a>' * 5000}{'</a>' * 5000}</playlist>", "too deeply"),
        (f'<playlist xml:base="{"a/" * 2000}"/>', "xml:base"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_bad_xml_is_refused(store, tmp_path, text, message, encoding):
    (tmp_path / "a.xspf").write_text(text, encoding)
    with pytest.raises(InputError, match=message):
        read_playlist(store, tmp_path / "a.xspf")


def test_xspf_may_name_its_code_page(store, tmp_path):
    text = '<?xml version="1.0" encoding="{}"?><playlist><trackList><track><title>Żółw</title>'
    text += "</track></trackList></playlist>"
    (file := tmp_path / "a.xspf").write_text(text.format("ISO-8859-2"), "iso8859-2")
    assert read_playlist(store, file)[0].title == "Żółw"
    file.write_text(text.format("ISO-0"), "iso8859-2")
    with pytest.raises(InputError, match="unknown encoding"):
        read_playlist(store, file)


PIECES = [b"File1=", b"file://", b"%00", b"%ff", b"\n", b"#", b"\\", b"/", b"~", b"a.cue/track0001"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)).map(b"".join))
def test_any_bytes_are_refused_or_keep_their_entries(empty_library, store, tmp_path, data):
    (file := tmp_path / "a.m3u").write_bytes(data)
    entries = []
    with suppress(InputError):
        entries = read_playlist(store, file)
    for format in ("m3u", "m3u8", "pls", "xspf"):
        file.write_bytes(empty_library.export(entries, format=format))
        assert len(read_playlist(store, file)) == len(entries)
