import pytest

from segue.analysis.audio.cue import parse_sheet
from segue.analysis.audio.disc_images import is_image
from segue.track import FileTags

SHEET = """PERFORMER "Mira Holt"\nTITLE "Harbour"\nFILE "CDImage.wav" WAVE
TRACK 01 AUDIO\nTITLE One\nINDEX 01 00:00:00
TRACK 02 AUDIO\nTITLE Two\nINDEX 01 03:00:00
TRACK 03 AUDIO\nTITLE Harbour\nINDEX 01 05:00:00"""


def verdict(name, duration, tags, *, guessed, sheet=SHEET):
    [cuts] = parse_sheet(sheet).values()
    return is_image(cuts, name, duration, FileTags(**tags), guessed=guessed)


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("the only one", {}),
        ("01 Mira Holt - Harbour", {}),
        ("1999", {}),
        ("rip", {"title": "Harbour", "track_number": 1}),
        ("rip", {"artist": "Holt, Mira", "album": "Harbour (Remastered)"}),
        ("rip", {"artist": "Various Artists", "album": "HARBOUR"}),
    ],
)
def test_a_renamed_image(name, tags):
    assert verdict(name, 600, tags, guessed=True)


@pytest.mark.parametrize(
    ("name", "duration", "tags"),
    [
        ("too short", 290, {}),
        ("a", 600, {"title": "Low Tide"}),
        ("a", 600, {"title": "Harbour Lights", "track_number": 7}),
        ("a", 600, {"album": "Open Sea", "artist": "Mira Holt"}),
        ("a", 600, {"artist": "Jon Aske"}),
        ("07 - Low Tide", 600, {}),
        ("Track07", 600, {}),
        ("Mira Holt - Two", 600, {}),
    ],
)
def test_other_music_that_is_alone_with_a_sheet(name, duration, tags):
    assert not verdict(name, duration, tags, guessed=True)


@pytest.mark.parametrize(
    ("duration", "tags", "expected"),
    [
        (600, {"title": "CDImage", "artist": "Unknown", "album": "Unknown"}, True),
        (600, {"title": "One", "track_number": 1}, True),
        (600, {"title": "Harbour"}, True),
        (250, {}, True),  # The image was cut short.
        (250, {"title": "Harbour"}, False),
        (182, {}, False),
        (120, {}, False),
        (600, {"title": "Harbour", "track_number": 3}, False),
        (600, {"title": "Two"}, False),
    ],
)
def test_a_file_that_the_sheet_names(duration, tags, expected):
    assert verdict("CDImage", duration, tags, guessed=False) is expected


def test_a_misread_sheet_is_not_of_another_album():
    sheet = SHEET.replace('"Harbour"', "Θάλασσα".encode("cp1253").decode("cp1252"))
    assert verdict("Θάλασσα", 600, {"album": "Θάλασσα"}, guessed=True, sheet=sheet)
