import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.text import clock, decode, one_line, words

NAMES = ["Björk", "Mötley Crüe", "Sigur Rós", "Été à Orléans", "Niño", "Straße", "It\u2019s", "É"]


@given(
    st.lists(st.sampled_from(NAMES), min_size=1).map(", ".join),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_decode_undoes_each_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(categories=["L", "Zs", "P"]), min_size=1))
def test_utf8_in_any_script_is_never_taken_for_a_code_page(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Søren MÜLLER - Déjà_vu!", ["soren", "muller", "deja", "vu"]),
        ("De\u0301ja\u0300 Straße", ["deja", "strasse"]),
        ("Don\u2019t stop", ["dont", "stop"]),
        ("夜の音", ["夜", "の", "音"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@given(st.text(st.characters(exclude_categories=())))
def test_one_line_is_one_line_that_can_be_encoded(text):
    line = one_line(text)
    assert len(line.splitlines()) <= 1
    assert b"\x1b" not in line.encode()


def test_clock():
    assert [clock(seconds) for seconds in (5, 59.6, 3725)] == ["0:05", "1:00", "1:02:05"]
