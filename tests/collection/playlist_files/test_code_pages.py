"""Lists that are not in UTF-8: they are read with no setting, and sorting loses no byte."""

import os
import shutil

import pytest

from tests.programs import run_segue

NAMES = {
    "cp1251": ["Тихий Берег", "Отлив", "Прилив", "Пропавшая"],
    "gbk": ["林小舟", "退潮之歌", "夜航", "失去的歌"],
    "big5": ["林小舟", "退潮之歌", "夜航", "失去的歌"],
    "cp932": ["港の灯", "引き潮", "ソナタ表", "失われた歌"],
    "cp949": ["바다소리", "썰물의 노래", "밤 항해", "잃어버린 노래"],
    "cp1252": ["Zoé Müller", "Été", "Après", "Égaré"],
}


@pytest.fixture
def listed(shelf, music, tmp_path):
    """Return a function that gives a list's lines, of which the last names no file."""

    def lines(page, form):
        artist, *titles = NAMES[page]
        (tmp_path / artist).mkdir()
        for number, title in enumerate(titles[:2]):
            shutil.copy(music / f"organ/0/{number}.flac", tmp_path / artist / f"{title}.flac")
        texts = [form.format(artist, title, number) for number, title in enumerate(titles, 1)]
        return [text.encode(page) for text in texts]

    return lines


@pytest.mark.parametrize("page", NAMES)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.m3u", "#EXTINF:6,{1}\n{0}\\{1}.flac"),
        ("a.m3u", "{0}/{1}.flac"),
        ("a.m3u8", "{0}/{1}.flac"),
        ("a.pls", "File{2}={0}\\{1}.flac\nTitle{2}={1}"),
    ],
)
def test_with_an_entry_lost_a_list_stays_in_its_code_page(
    shelf, listed, tmp_path, page, name, form
):
    (file := tmp_path / name).write_bytes(before := b"\n".join(listed(page, form)))
    for _ in range(2):
        entries = shelf.sort(file)
        assert [entry.path.stem for entry in entries if not entry.missing] == NAMES[page][1:3]
        after = shelf.export(entries, file, as_written=True)
        assert after.splitlines()[1:][: before.count(b"\n") + 1] == before.splitlines()


def test_a_list_whose_files_are_all_found_becomes_utf_8(shelf, listed, tmp_path):
    lines = listed("cp1251", "#EXTINF:6,{1}\n{0}/{1}.flac")[:2]
    (file := tmp_path / "a.m3u").write_bytes(before := b"\n".join([b"#EXTM3U", *lines, b""]))
    assert shelf.export(shelf.sort(file), file, as_written=True).decode() == before.decode("cp1251")


def test_elsewhere_only_a_lost_entry_keeps_its_bytes(shelf, listed, tmp_path):
    lines = listed("cp1251", "{0}/{1}.flac")
    (file := tmp_path / "a.m3u").write_bytes(b"\n".join(lines))
    entries = shelf.sort(file)
    file.write_bytes(data := shelf.export(entries))
    assert data.splitlines()[-1] == os.fsencode(tmp_path) + b"/" + lines[-1]
    assert [entry.id for entry in shelf.sort(file)] == [entry.id for entry in entries]
    assert shelf.export(shelf.sort(file)) == data
    assert shelf.export(entries, format="m3u8").decode().endswith("/Пропавшая.flac\n")


def test_if_no_entry_is_found_nothing_is_written(shelf, tmp_path):
    (file := tmp_path / "a.m3u").write_bytes(before := "D:\\Музыка\\Отлив.mp3".encode("cp1251"))
    done = run_segue(shelf.folder, "sort", file, "-o", file)
    assert (done.returncode, file.read_bytes()) == (1, before)
    assert "no entry is music that Segue can find. The first is D:\\Музыка" in done.stderr


@pytest.mark.parametrize("stray", [b"caf\xe9", b"\x81\x8d\xff", b"\xce\xf2\xeb\xe8\xe2"])
def test_one_name_that_is_not_text_spoils_no_other(shelf, music, tmp_path, stray):
    names = [stray + b".flac", "Déjà 夜.flac".encode()]
    for number, name in enumerate(names):
        shutil.copy(music / f"organ/0/{number}.flac", tmp_path / os.fsdecode(name))
    info = "#EXTINF:1,Zoë".encode()
    lines = [line for name in names for line in (info, os.fsencode(tmp_path) + b"/" + name)]
    (file := tmp_path / "a.m3u").write_bytes(before := b"\n".join([b"#EXTM3U", *lines, b""]))
    entries = shelf.sort(file)
    assert [entry.title for entry in entries] == ["organ0", "organ1"]
    assert shelf.export(entries) == before
