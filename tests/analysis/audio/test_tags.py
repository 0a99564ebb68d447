"""Each format of tag, as taggers write it."""

import io
import random
import struct
import subprocess
import sys
from dataclasses import replace

import mutagen
import pytest
from mutagen import id3
from mutagen.apev2 import APEv2

from segue.analysis.audio.fields import file_tags
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.paged import PAGE, PagedFile
from segue.analysis.audio.tags import read_properties, tags_in
from segue.track import FileTags
from tests.music import song, write

SONG = song(seconds=2)
RECORDING, ALBUM = (f"{digit * 8}-1111-2222-3333-444444444444" for digit in "ab")
FULL = FileTags(
    artist="Zoë feat. 夜",
    artists=["Zoë", "夜"],
    title="Été",
    album="Seasons",
    album_artist="The Band",
    genre="80s; Jazz",
    genres=["80s", "Jazz"],
    year=1973,
    composer="Ada",
    track_number=3,
    disc_number=2,
    work="Suite",
    movement="Largo",
    movement_number=4,
    artist_sort="Zoe",
    album_artist_sort="Band, The",
    compilation=True,
    musicbrainz_recording=RECORDING,
    musicbrainz_album=ALBUM,
    bpm=96,
    stars=4,
    track_gain=-6.5,
    album_gain=1.25,
)
# A value, and its name in Vorbis comments, ID3, MP4 and ASF. A colon marks a free-form name.
WRITTEN = [
    (FULL.artist, "ARTIST", "TPE1", "©ART", "Author"),
    (FULL.artists, "ARTISTS", ":ARTISTS", ":ARTISTS", "WM/ARTISTS"),
    ("Été", "TITLE", "TIT2", "©nam", "Title"),
    ("Seasons", "ALBUM", "TALB", "©alb", "WM/AlbumTitle"),
    ("The Band", "ALBUM ARTIST", "TPE2", "aART", "WM/AlbumArtist"),
    (FULL.genres, "GENRE", "TCON", "©gen", "WM/Genre"),
    ("2011-05-01", "DATE", "TDRC", "©day", "WM/Year"),
    ("1973", "ORIGINALDATE", "TDOR", ":originaldate", "WM/OriginalReleaseYear"),
    ("Ada", "COMPOSER", "TCOM", "©wrt", "WM/Composer"),
    ("3/12", "TRACKNUMBER", "TRCK", "trkn", "WM/TrackNumber"),
    ("2/2", "DISCNUMBER", "TPOS", "disk", "WM/PartOfSet"),
    ("Suite", "WORK", "TIT1", "©wrk", "WM/Work"),
    ("Largo", "MOVEMENTNAME", "MVNM", "©mvn", "MOVEMENTNAME"),
    ("4", "MOVEMENT", "MVIN", "©mvi", "MOVEMENT"),
    ("Zoe", "ARTISTSORT", "TSOP", "soar", "WM/ArtistSortOrder"),
    ("Band, The", "ALBUMARTISTSORT", "TSO2", "soaa", "WM/AlbumArtistSortOrder"),
    ("1", "COMPILATION", "TCMP", "cpil", "WM/IsCompilation"),
    (RECORDING, "MUSICBRAINZ_TRACKID", None, ":MusicBrainz Track Id", "MusicBrainz/Track Id"),
    (ALBUM, "MUSICBRAINZ_ALBUMID", *[":MusicBrainz Album Id"] * 2, "MusicBrainz/Album Id"),
    ("96", "BPM", "TBPM", "tmpo", "WM/BeatsPerMinute"),
    ("75", None, None, None, "WM/SharedUserRating"),
    ("0.8", "FMPS_RATING", None, ":FMPS_Rating", None),
    ("-6.50 dB", *(f"{mark}replaygain_track_gain" for mark in ("", ":", ":", ""))),
    ("+1.25 dB", *(f"{mark}REPLAYGAIN_ALBUM_GAIN" for mark in ("", ":", ":", ""))),
]
VORBIS, ID3, MP4, ASF = (
    {
        row[column]: row[0] if isinstance(row[0], list) else [row[0]]
        for row in WRITTEN
        if row[column]
    }
    for column in range(1, 5)
)
MP4_NUMBERS = {"trkn": [(3, 12)], "disk": [(2, 2)], "©mvi": [4], "cpil": True, "tmpo": [96]}
SUFFIXES = [".mp3", ".wav", ".aiff", ".flac", ".opus", ".oga", ".wv", ".m4a", ".wma"]


def tags_of(path):
    with open_audio(path) as decoder:
        return read_properties(decoder).tags


def tags_in_bytes(data):
    """What mutagen alone makes of a file."""
    return file_tags(*tags_in(PagedFile(io.BytesIO(data), "unknown"), {}))


def full_id3(tag):
    for name, text in ID3.items():
        kind = id3.TXXX if name[0] == ":" else id3.Frames[name]
        tag.add(kind(encoding=1, desc=name[1:], text=text))
    tag.add(id3.POPM(email="someone", rating=196))
    tag.add(id3.UFID(owner="http://musicbrainz.org", data=RECORDING.encode()))
    tag.add(id3.APIC(data=bytes(70_000)))
    return tag


def fully_tagged(path):
    file = mutagen.File(write(path, SONG, codec="flac" if path.suffix == ".oga" else None))
    if file.tags is None:
        file.add_tags()
    if isinstance(file.tags, id3.ID3):
        full_id3(file.tags)
    elif path.suffix == ".m4a":
        for name, text in (MP4 | MP4_NUMBERS).items():
            if name[0] == ":":
                name, text = f"----:com.apple.iTunes{name}", [each.encode() for each in text]
            file[name] = text
    else:
        file.update(ASF if path.suffix == ".wma" else VORBIS)
    file.save()
    return path


def mp3(folder, before=b"", after=b""):
    path = write(folder / "a.mp3", SONG, options={"id3v2_version": "0"})
    path.write_bytes(before + path.read_bytes() + after)
    return path


def version_2(minor=3, encoding=0, **frames):
    width, flags = (3, b"") if minor == 2 else (4, b"\0\0")
    body = b"".join(
        name.encode() + (1 + len(text)).to_bytes(width) + flags + bytes([encoding]) + text
        for name, text in frames.items()
    )
    return b"ID3" + bytes([minor, 0, 0, *(len(body) >> 7 * n & 127 for n in (3, 2, 1, 0))]) + body


def version_1(title=b"", artist=b"", album=b"", genre=255):
    return struct.pack("3s30s30s30s34xB", b"TAG", title, artist, album, genre)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_field_in_each_format(tmp_path, suffix):
    path = fully_tagged(tmp_path / f"a{suffix}")
    assert tags_in_bytes(path.read_bytes()) == FULL
    assert tags_of(path.rename(tmp_path / "misnamed.aac")) == FULL


def test_id3v23(tmp_path):
    tag = full_id3(id3.ID3())
    del tag["TSOP"]
    tag.update_to_v23()
    tag.save(path := mp3(tmp_path), v2_version=3, v23_sep=None)
    assert tags_of(path) == replace(FULL, artist_sort=None)


def test_id3_in_dsf():
    tag = version_2(TIT2=b"Title")
    head = struct.pack("<4s3Q", b"DSD ", 28, 92 + len(tag), 92)
    form = struct.pack("<4sQ6IQ2I", b"fmt ", 52, 1, 0, 2, 2, 2822400, 1, 0, 4096, 0)
    assert tags_in_bytes(head + form + struct.pack("<4sQ", b"data", 12) + tag).title == "Title"


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus", ".wma", ".wv", ".mka"])
def test_tags_that_ffmpeg_wrote(tmp_path, suffix):
    text = {"artist": "Zoë", "title": "夜", "album": "A", "album_artist": "B", "genre": "Jazz"}
    codec = "flac" if suffix == ".mka" else None
    path = write(tmp_path / f"a{suffix}", SONG, codec=codec, date="1999-05-01", **text)
    assert tags_of(path) == FileTags(year=1999, artists=["Zoë"], genres=["Jazz"], **text)


def test_riff_info_fills_the_gaps_of_an_id3_chunk(tmp_path):
    file = mutagen.File(path := write(tmp_path / "a.wav", SONG, title="?", album="A", track="7"))
    file["TIT2"] = id3.TIT2(encoding=3, text="夜")
    file.save()
    assert tags_of(path) == FileTags(title="夜", album="A", track_number=7)


@pytest.mark.parametrize(
    ("text", "genres"),
    [(b"(17)", ["Rock"]), (b"17", ["Rock"]), (b"(8)(42)", ["Jazz", "Soul"]), (b"(255)", [])],
)
def test_numbered_genres(tmp_path, text, genres):
    assert tags_of(mp3(tmp_path, version_2(TCON=text))).genres == genres


def test_id3v2_then_apev2_then_id3v1(tmp_path):
    tag = APEv2()
    tag.update(Title="APE", Artist="APE")
    tag.save(path := mp3(tmp_path, version_2(2, TT2=b"v2.2", TYE=b"2003")))
    path.write_bytes(path.read_bytes() + version_1(b"v1", b"v1", b"v1", genre=8))
    tags = tags_of(path)
    assert (tags.title, tags.year, tags.artist) == ("v2.2", 2003, "APE")
    assert (tags.album, tags.genre) == ("v1", "Jazz")


@pytest.mark.parametrize(
    ("encoding", "title"), [("cp1252", "Été – Orléans"), ("cp1251", "Лето"), ("gbk", "夏天的歌")]
)
def test_a_legacy_code_page_needs_no_setting(tmp_path, encoding, title):
    data = title.encode(encoding)
    assert tags_of(mp3(tmp_path, after=version_1(data))).title == title
    assert tags_of(mp3(tmp_path, version_2(TIT2=data))).title == title
    assert tags_of(mp3(tmp_path, version_2(encoding=3, TIT2=data))).title == title
    flac = write(tmp_path / "a.flac", SONG, title="#" * len(data))
    flac.write_bytes(flac.read_bytes().replace(b"#" * len(data), data, 1))
    assert tags_of(flac).title == title


def test_a_code_page_that_is_named(tmp_path):
    def title(path):
        with open_audio(path) as decoder:
            return read_properties(decoder, "cp1253").tags.title

    data = "Θάλασσα".encode("cp1253")
    wave = write(tmp_path / "a.wav", SONG, title="#" * len(data))
    wave.write_bytes(wave.read_bytes().replace(b"#" * len(data), data, 1))
    assert title(wave) == title(mp3(tmp_path, after=version_1(data))) == "Θάλασσα"
    assert title(mp3(tmp_path, version_2(TIT2=data))) == "Θάλασσα"
    assert title(mp3(tmp_path, version_2(TIT2="Été à Nice".encode()))) == "Été à Nice"


def test_a_short_frame_is_read_like_those_beside_it(tmp_path):
    frames = {"TIT2": "Я".encode("cp1251"), "TPE1": "Тихий Берег".encode("cp1251")}
    assert tags_of(mp3(tmp_path, version_2(**frames))).title == "Я"


def test_explicit_lyrics_are_no_rating(tmp_path):
    file = mutagen.File(path := write(tmp_path / "a.m4a", SONG))
    file["rtng"] = [1]
    file.save()
    assert tags_of(path).stars is None


def test_a_rating_under_a_users_name(tmp_path):
    assert tags_of(write(tmp_path / "a.flac", SONG, **{"RATING:me@example.org": "1.0"})).stars == 5


def test_a_frame_of_a_million_values(tmp_path):
    tags = tags_of(mp3(tmp_path, version_2(TPE1=b"A\0" * 1_000_000, TCON=b"80s")))
    assert (tags.artist, tags.genre) == ("A", "80s")


@pytest.mark.parametrize("suffix", [".flac", ".wv"])
def test_a_cue_sheet_keeps_its_lines(tmp_path, suffix):
    sheet = "REM a line\n" * 500
    with open_audio(write(tmp_path / f"a{suffix}", SONG, CUESHEET=sheet)) as decoder:
        assert read_properties(decoder).cue_sheet == sheet


@pytest.mark.parametrize("suffix", [".mp3", ".flac", ".m4a", ".opus", ".wav"])
def test_little_is_read_and_nothing_twice(tmp_path, suffix):
    starts = []

    class Watched(io.BytesIO):
        def read(self, size):
            starts.append(self.tell())
            return super().read(size)

    data = write(tmp_path / f"a{suffix}", song(seconds=20), title="T").read_bytes()
    # Without its last page, mutagen's own class would search all of an Ogg file.
    tags_in(PagedFile(Watched(data[:-5000] if suffix == ".opus" else data), "unknown"), {})
    assert len(starts) == len(set(starts)) <= 4 < len(data) / PAGE


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damaged_tags_never_raise(tmp_path, suffix):
    whole, chance = fully_tagged(tmp_path / f"a{suffix}").read_bytes(), random.Random(0)
    middle = max(whole.find("Seasons".encode(encoding)) for encoding in ("ascii", "utf-16-le"))
    albums = set()
    for _ in range(100):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 8)):
            place = max(0, middle + chance.randint(-600, 600))
            data[place : place + 4] = chance.choice([bytes(4), b"\xff" * 4, chance.randbytes(4)])
        albums.add(tags_in_bytes(data[: chance.choice([None, None, middle])]).album)
    assert albums >= {"Seasons", None}


@pytest.mark.parametrize(("suffix", "own"), [(".flac", "_vorbis"), (".wma", "asf")])
def test_only_the_formats_that_are_met_are_imported(tmp_path, suffix, own):
    program = """
import pathlib, sys
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.tags import read_properties
with open_audio(pathlib.Path(sys.argv[1])) as decoder:
    read_properties(decoder)
print(*sys.modules)
"""
    command = [sys.executable, "-c", program, write(tmp_path / f"a{suffix}", SONG)]
    loaded = subprocess.check_output(command, text=True).split()
    formats = ["_vorbis", "ogg", "id3", "mp4", "asf", "apev2"]
    assert [name for name in formats if f"mutagen.{name}" in loaded] == [own]
