import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import InputError
from segue.selection.criteria.sound import parse_sounds
from segue.vocabulary import GENRES, THRESHOLD, WORDS, position, words_in


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        ("chill, piano", ("chill", "piano")),
        (" Calm ;RELAXING,, piano,", ("chill", "piano")),
        ("Hip Hop, hiphop, rap", ("hip-hop",)),
        ("calm hip hop and piano", ("chill", "hip-hop", "piano")),
        ("punk rock", ("punk",)),
        ("punk, rock", ("punk", "rock")),
        ("R&B, r & b", ("soul",)),
        (["female vocals", "jazzy"], ("female vocals", "jazz")),
    ],
)
def test_words_as_people_type_them(asked, meant):
    assert parse_sounds(asked) == meant


def test_every_spelling_has_one_meaning():
    for name, word in WORDS.items():
        assert parse_sounds([name, *word.synonyms]) == (name,)


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("chill, paino", '"paino". Did you mean piano'),
        ("relaxin", "Did you mean chill"),
        ("happy", "Choose from: ambient, blues"),
        ("instrumental", "Use --instrumental"),
        (" , ", "Name a sound"),
    ],
)
def test_an_unknown_word_gets_advice(asked, advice):
    with pytest.raises(InputError, match=advice):
        parse_sounds(asked)


def test_the_strongest_word_comes_first():
    scores = bytearray(len(WORDS))
    for word, score in {"jazz": THRESHOLD, "piano": 200, "rock": THRESHOLD - 1}.items():
        scores[position(word)] = score
    assert words_in(bytes(scores)) == ["piano", "jazz"]
    assert GENRES & {"piano", "jazz"} == {"jazz"}
    assert words_in(None) == []


@given(st.binary(max_size=len(WORDS)))
def test_sql_finds_the_same_words(scores):
    with closing(sqlite3.connect(":memory:")) as database:
        sql = "SELECT substr(?, ? + 1, 1) >= x'80'"
        found = {w for w in WORDS if database.execute(sql, [scores, position(w)]).fetchone()[0]}
    assert found == set(words_in(scores))


def test_it_needs_no_numpy():
    code = "import sys, segue.vocabulary; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
