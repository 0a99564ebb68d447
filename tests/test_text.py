import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import InputError
from segue.text import clock, decode, encoding_of, one_line, read_text, words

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


WESTERN = """Città vuota|Perché no|È così|Face à face|Ça ira|Coração|Não|¿Qué será?|¡Olé!
|Mañana|Größe|Hyvää yötä|Blåbær
|Über Bäume|Rock\u2019n\u2019Roll|Rock\xb4n\xb4Roll|“I\u2019m Home”|Live \u2013 1999
|Alþýðulög|Žužu|« Été »|Nº 5|Café|Südwind|Kénédougou|Señor López|©1999|Wait…"""
ALBUMS = {
    "cp1251": ["Тихий Берег|Отлив|Прилив", "Ёлка|Я и ты", "Їжак|Пісня"],
    "gbk": ["林小舟|退潮之歌|夜航", "王小明|我的朋友|春天的故事", "张三|爱你一万天 (Live)"],
    "big5": ["林小舟|退潮之歌|夜航", "陳大文|我的朋友|愛的故事", "許小美|月亮 (Live)"],
    "cp932": ["港の灯|引き潮|ソナタ表", "さくら|ラブレター|夏のハーモニー", "山田太郎|東京物語"],
    "cp949": ["김민수|바다의 노래|사랑해", "푸른하늘|너에게 (Live)", "이수진|봄날|겨울 이야기"],
    "cp1252": [f"Mira Holt|{title.strip()}" for title in WESTERN.split("|")],
}


def sheet_and_list(album):
    artist, *titles = album.split("|")
    tracks = "".join(f'TRACK 01 AUDIO\r\nTITLE "{t}"\r\nINDEX 01 00:00:00\r\n' for t in titles)
    yield f'PERFORMER "{artist}"\r\nFILE "CDImage.wav" WAVE\r\n{tracks}'
    yield "\n".join(f"D:\\Music\\{artist}\\01 {title}.mp3" for title in titles)


@pytest.mark.parametrize("page", ALBUMS)
def test_a_short_text_needs_no_setting(page):
    texts = [text for album in ALBUMS[page] for text in sheet_and_list(album)]
    for encoding in (page, "utf-8", "utf-8-sig", "utf-16"):
        assert [decode(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("page", ["cp1251", "GBK", "big5", "shift_jis", "koi8-r", "euc-kr"])
def test_unicode_stays_right_under_a_setting(monkeypatch, page):
    monkeypatch.setenv("SEGUE_ENCODING", page)
    titles = [album.split("|")[1] for album in ALBUMS["cp1252"]]
    for encoding in ("utf-8", "utf-16"):
        assert [decode(title.encode(encoding)) for title in titles] == titles


@pytest.mark.parametrize(
    ("page", "text"),
    [("cp1250", "Dvořák"), ("cp1253", "Θάλασσα"), ("koi8-r", "Отлив"), ("cp932", "不明")],
)
def test_the_setting_is_obeyed(monkeypatch, page, text):
    assert decode(text.encode(page), page) == text
    monkeypatch.setenv("SEGUE_ENCODING", page)
    assert (decode(text.encode(page)), encoding_of(text.encode(page))) == (text, page)


def test_a_name_at_the_end_of_a_long_list():
    text = "Music/Mira Holt/Low Tide.mp3\n" * 20_000 + "Тихий Берег/Отлив.mp3"
    assert decode(text.encode("cp1251")) == text


@pytest.mark.parametrize("name", ["russian", "base64", "utf-16", "cp500"])
def test_a_setting_that_is_no_code_page(tmp_path, monkeypatch, name):
    monkeypatch.setenv("SEGUE_ENCODING", name)
    (tmp_path / "a").write_text("plain")
    with pytest.raises(InputError, match=f"^SEGUE_ENCODING is '{name}'"):
        read_text(tmp_path / "a", megabytes=1)


@given(st.binary())
def test_any_bytes_give_text_or_a_clear_error(data):
    try:
        assert len(decode(data)) <= len(data)
    except InputError as error:
        assert "SEGUE_ENCODING" in str(error)  # noqa: PT017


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
