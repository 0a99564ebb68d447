import re
import unicodedata
from dataclasses import replace

import pytest

from segue.analysis.audio.cue import Cut, parse_sheet, read_sheet
from segue.errors import InputError
from segue.track import FileTags

SHEET = """REM GENRE "Folk Rock"
REM DATE 1971
PERFORMER "Zoë"
TITLE "Été"
FILE "Été side.flac" WAVE
  TRACK 01 AUDIO
    TITLE "A "quoted" word"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Two"
    PERFORMER "Søren"
    INDEX 00 03:20:00
    INDEX 01 03:25:15
"""
SHARED = {"album": "Été", "album_artist": "Zoë", "genre": "Folk Rock", "year": 1971}
SHARED |= {"genres": ["Folk Rock"]}
FIRST = {"artist": "Zoë", "artists": ["Zoë"], "title": 'A "quoted" word', "track_number": 1}
SECOND = {"artist": "Søren", "artists": ["Søren"], "title": "Two", "track_number": 2}
CUTS = [Cut(0, 205.2, FileTags(**FIRST, **SHARED)), Cut(205.2, None, FileTags(**SECOND, **SHARED))]


def saved(folder, content, image="Été side.flac"):
    (folder / image).parent.mkdir(exist_ok=True)
    (folder / image).touch()
    (folder / "album.cue").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "album.cue"


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        *(SHEET.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        SHEET.replace("\n", "\r\n"),
        SHEET.replace("\n", "\r"),
        SHEET.replace("\n", "  \n\n").replace("  ", "\t"),
        "Ripped in 2003\n" + SHEET.strip() + "\x1a",
        re.sub(r"\b[A-Z]{3,}\b", lambda word: word[0].lower(), SHEET),
        SHEET.replace('"Été side.flac"', "Été side.flac").replace('"Two"', "Two"),
        SHEET.replace(" WAVE", "").replace("INDEX 01 03", "INDEX1 3"),
        SHEET.replace("Été side.flac", r"D:\Rips\ÉTÉ SIDE.WAV"),
        SHEET.replace("Été side", unicodedata.normalize("NFD", "Été side")),
        SHEET + "  TRACK 03 MODE1/2352\n    INDEX 01 09:00:00\n",
    ],
    ids=range(14),
)
def test_a_sheet_as_people_save_it(tmp_path, content):
    assert read_sheet(saved(tmp_path, content))[:2] == ({tmp_path / "Été side.flac": CUTS}, [])


@pytest.mark.parametrize(
    ("named", "image"),
    [
        ("CDImage.wav", "album.ape"),
        ("CDImage.wav", "the only one.flac"),
        (r"Disc 1\a.wav", "Disc 1/a.flac"),
    ],
)
def test_the_image_is_found_under_another_name(tmp_path, named, image):
    (tmp_path / "album.log").touch()
    (tmp_path / "._the only one.flac").touch()
    sheet = saved(tmp_path, SHEET.replace("Été side.flac", named), image)
    assert read_sheet(sheet) == ({tmp_path / image: CUTS}, [], "only" in image)


def test_an_absent_image_is_named(tmp_path):
    assert read_sheet(saved(tmp_path, SHEET, "other.log"))[:2] == ({}, ["Été side.flac"])


def test_remarks_and_several_values():
    sheet = SHEET.replace('"Folk Rock"', '"Folk; Rock"\nREM DISCNUMBER 2\nREM COMPOSER "Ada"')
    sheet = sheet.replace('"Søren"', '"Søren;Zoë"\nSONGWRITER Bo\nREM REPLAYGAIN_TRACK_GAIN -3 dB')
    first, second = (cut.tags for cut in parse_sheet(sheet)["Été side.flac"])
    assert (first.genres, first.disc_number, first.composer) == (["Folk", "Rock"], 2, "Ada")
    assert (second.artists, second.composer, second.track_gain) == (["Søren", "Zoë"], "Bo", -3)


def test_a_track_inherits_only_what_holds_for_its_whole_image():
    shared = FileTags(album="A", disc_number=2, compilation=False, album_gain=0.0)
    own = {"title": "All", "track_number": 1, "bpm": 90, "stars": 4, "track_gain": -3}
    image = replace(shared, **own, musicbrainz_recording="id", artist="Z", artist_sort="Z, The")
    tags = Cut(0, 9, FileTags(artist="Guest")).tags_over(image)
    assert tags == replace(shared, artist="Guest")
    assert Cut(tags=FileTags(title="One", year=1971)).tags_over(image) == replace(image, year=1971)


def test_a_file_for_each_track_is_not_divided():
    sheet = """FILE "1.wav" WAVE\nTRACK 01 AUDIO\nTITLE One\nINDEX 01 00:00:00
        TRACK 02 AUDIO\nTITLE Two\nINDEX 00 03:00:00\nFILE "2.wav" WAVE\nINDEX 01 00:00:00"""
    assert parse_sheet(sheet) == {
        "1.wav": [Cut(tags=FileTags(title="One", track_number=1))],
        "2.wav": [Cut(tags=FileTags(title="Two", track_number=2))],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no audio track"),
        (SHEET.replace("INDEX 01 03", "INDEX 02 03"), "line 9 .* no INDEX 01"),
        (SHEET.replace("03:25:15", "3:25"), "line 13 .* should be like"),
        (SHEET.replace("03:25:15", "00:00:00"), "line 13 .* back in time"),
        (SHEET.replace("FILE", "REM"), "before any FILE"),
        (SHEET * 5000, "limit of 1 MB"),
    ],
    ids=range(6),
)
def test_a_bad_sheet_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_sheet(saved(tmp_path, content))
