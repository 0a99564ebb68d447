import pytest

from segue.errors import InputError
from segue.radio.evaluation.labels import Label, read_labels

TABLE = 'path,genre,artist,power,sadness\nx/é.mp3,rock,"Zoë, Søren",0.5,0.25\nb.mp3,pop,B,1,0\n'
SEMICOLONS = "path;genre;artist;power;sadness\nx/é.mp3;rock;Zoë, Søren;0,5;0,25\nb.mp3;pop;B;1;0\n"


def read(folder, content):
    (folder / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(folder / "labels.csv")


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        *(TABLE.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",,\n\n,,,,,,\n"),
        "My labels, 2026\n\n" + TABLE,
        TABLE.replace("path,genre", " File Name , GENRE "),
        TABLE.replace("x/", "x\\").replace("0.5", "50%"),
        TABLE + TABLE,
    ],
    ids=range(14),
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == {
        tmp_path / "x" / "é.mp3": Label("rock", "Zoë, Søren", (0.5, 0.25)),
        tmp_path / "b.mp3": Label("pop", "B", (1, 0)),
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "no row names the columns"),
        (TABLE.replace('"', ""), "line 2 has more cells"),
        (TABLE.replace("0.5", "much"), "line 2 has 'much'"),
        (TABLE + "b.mp3,rock,B,1,0\n", "line 4 gives b.mp3 a second"),
        (TABLE.replace("artist", "Genre"), 'more than one "genre"'),
    ],
    ids=range(5),
)
def test_an_unclear_table_says_why(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
