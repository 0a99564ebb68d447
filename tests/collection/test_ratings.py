import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import InputError
from segue.tables import TableError, counts, ratings, times
from tests.music import song, write
from tests.programs import run_segue

WHEN = datetime(2026, 3, 14).timestamp()


def cells(*texts):
    return list(enumerate(texts, 2))


@pytest.mark.parametrize(
    "column",
    [
        ["4", "2.5", "0"],
        ["0,8", "0,5", ""],
        ["8", "5", "n/a"],
        ["80", "50", "-"],
        ["80%", "50 %", "0%"],
        ["4/5", "5 of 10", "unrated"],
        ["★★★★☆", "★★½", "☆☆☆☆☆"],
        ["4 stars", "**+", "$rating"],
    ],
)
def test_every_scale_gives_the_same_stars(column):
    assert ratings(cells(*column), None)[0] == [4, 2.5, None]


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14", "2026-03-14 00:00:00", "2026/3/14", "20260314", "14.03.2026", "14/3/26"),
        *(
            "3/14/2026 12:00 AM",
            "14 Mar 2026",
            "March 14, 2026",
            "Saturday, March 14th, 2026",
            "14-Mar-26 0:00",
            "14. 03. 2026, 00:00",
            "14 Mar 2026  12:00  AM",
            "46095",
            f"{WHEN}",
            f"{WHEN:.0f}000",
        ),
    ],
)
def test_every_spelling_gives_the_same_time(text):
    assert times(cells(text, "never", "1970-01-01T00:00:00Z")) == [WHEN, None, None]


def test_zones_and_years_of_two_digits():
    noon = datetime(2026, 3, 14, 12, tzinfo=UTC).timestamp()
    column = cells("14 Mar 2026, 12:00 GMT", "3/14/26 1:00 PM +01:00", "12/31/69", "1/1/70")
    assert times(column) == [noon, noon, None, None]


def test_a_column_gives_its_order_to_a_date_before_two_spaces():
    assert times(cells("1/3/2026  0:00", "14/3/2026")) == [datetime(2026, 3, 1).timestamp(), WHEN]


def test_counts():
    assert counts(cells("1,234", "1.234", "1 234", "3.0", "0")) == [1234, 1234, 1234, 3, None]


@pytest.mark.parametrize(
    ("read", "column", "message"),
    [
        (times, ["01/02/2026"], "line 2.*day and month"),
        (times, ["2026-01-01", "soon"], "line 3.*date"),
        (times, ["Mon 01/02/2026"], "line 2"),
        (times, ["01 02 2026"], "line 2"),
        (times, ["14/3/2026", "3/14/2026"], "line 3"),
        *((times, [part], "a date") for part in ("March 2026", "14 March", "Monday", "12:30")),
        *((times, [f"14 Mar 2026 12:00 {zone}"], "a date") for zone in ("XYZT", "GMT+3")),
        *(
            (times, [odd], "a date")
            for odd in ("45/03/14", "14/3/202", "14 Mar 202", "9" * 30 + "m")
        ),
        *((times, [part], "a date") for part in ("Monday March 2026", "14 March 2026 5pm")),
        (counts, ["-3"], "play count"),
        (lambda column: ratings(column, None), ["1", "0"], "--scale"),
        (lambda column: ratings(column, None), ["6/5"], "a rating"),
        (lambda column: ratings(column, 5), ["8"], "scale of 5"),
    ],
)
def test_what_is_unclear_is_named(read, column, message):
    with pytest.raises(TableError, match=message):
        read(cells(*column))


@given(st.text("0123456789./-:, %★TZe+"))
def test_any_cell_gives_a_value_or_a_clear_error(text):
    for read in (times, counts, lambda column: ratings(column, 100)[0]):
        try:
            [value] = read(cells(text))
        except TableError:
            continue
        assert value is None or 0 < value < 2**32


ROWS = [{"path": "D:\\Music\\organ\\1.flac", "artist": "Organ Band 1", "title": "Étude organ1"}]
VALUES = {"rating": 0.8, "play_count": 3, "last_played": WHEN}


@pytest.mark.parametrize(
    "data",
    [
        json.dumps([ROWS[0] | VALUES], indent=4).encode(),
        f"{json.dumps(ROWS[0] | VALUES)}\n\n".encode(),
        b"path,rating,play_count,last_played\nmusic/organ/1.flac,4,3,2026-03-14\n",
        "My songs\n\nName;ARTIST;Plays;My Rating;Last Played\r\n;;;;\r\n"
        "Étude organ1;The Organ Band 1;3;80;14.03.2026\r\n".encode("cp1252"),
        b"Location\tRating\tPlay Count\tPlay Date\nfile://TMP/music/organ/%31.flac\t4\t3\t46095",
    ],
    ids=["beets", "lines", "plain", "spreadsheet", "addresses"],
)
def test_tables_as_people_save_them(scanned, store, tmp_path, data):
    (tmp_path / "table").write_bytes(data.replace(b"TMP", bytes(tmp_path)))
    for _ in range(2):
        assert scanned.import_ratings(tmp_path / "table").tracks == 1
    track = scanned.track("organ1")
    assert store.ratings.opinions() == {track.id: (4, 3, 0, WHEN)}
    assert (track.rating, scanned.tracks(rating="4-"), scanned.tracks(played="1d-")) == (
        4,
        [track],
        [track],
    )


def test_ratings_follow_the_recording_and_the_latest_holds(scanned, store, songs, tmp_path):
    scanned.add(copy := write(songs / "copy.mp3", song("dance", 1)))
    for name, path, stars in [("a.csv", songs / "dance/1.flac", 2), ("b.csv", copy, 5)]:
        (tmp_path / name).write_text(f"path,rating,plays\n{path},{stars},3\nother.mp3,3,1")
        said = run_segue(scanned.folder, "ratings", "import", tmp_path / name).stderr
        assert said.endswith("Imported 1 track. Left out 1 row. Took 5 for five stars.\n")
    assert store.ratings.opinions()[scanned.track("dance1").id][:2] == (5, 3)
    scanned.forget(copy)
    assert scanned.track("dance1").rating == 5
    (tmp_path / "b.csv").write_text("path,rating\nother.mp3,3")
    with pytest.raises(InputError, match=r"first row is other\.mp3"):
        scanned.import_ratings(tmp_path / "b.csv")
    scanned.browse.remove_ratings(tmp_path / "b.csv")
    assert scanned.track("dance1").rating == 2


def test_totals_and_stray_quotes(scanned, tmp_path):
    rows = "path,title,rating\nmusic/organ/1.flac,{},4.5\nmusic/organ/2.flac,,-1\nTotal,,99\n"
    (tmp_path / "a.csv").write_text(rows.format('"Two\nlines"'))
    assert (scanned.import_ratings(tmp_path / "a.csv").tracks, scanned.track("organ1").rating) == (
        1,
        4.5,
    )
    (tmp_path / "a.csv").write_text(rows.format('"Heroes'))
    with pytest.raises(InputError, match="line 2 has a quote"):
        scanned.import_ratings(tmp_path / "a.csv")
