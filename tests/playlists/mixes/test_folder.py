"""The folder of mixes, and its daily refresh."""

import shutil
from datetime import date

import pytest

from segue.errors import InputError
from segue.playlists.mixes import Mix

PAST = date(2001, 1, 1)


def lines(file):
    return [line for line in file.read_text().splitlines() if not line.startswith("#")]


def test_mixes_that_were_never_asked_for_are_not_made(shelf):
    assert shelf.refresh_all() == []
    assert not shelf.daily.stored()
    shelf.mixes(day=PAST)
    assert shelf.refresh_all() == []
    assert shelf.daily.stored()


def test_the_folder_is_remembered_with_its_options(shelf, music, tmp_path):
    folder = tmp_path / "new/mixes"
    assert shelf.export_mixes(folder, 2, PAST, relative_to=music) == shelf.refresh_all() == []
    expected = [[str(track.path.relative_to(music)) for track in mix] for mix in shelf.mixes()]
    assert [lines(file) for file in sorted(folder.iterdir())] == expected
    assert len(expected) == 2
    shutil.rmtree(folder)
    assert shelf.refresh_all() == [f"The mixes were not written: there is no folder {folder}."]
    shelf.daily.forget_folder()
    assert (shelf.refresh_all(), shelf.daily.folder()) == ([], None)


def test_only_its_own_unedited_files_are_replaced_or_removed(shelf, tmp_path):
    shelf.export_mixes(tmp_path / "a", 3, PAST)
    names = sorted(file.name for file in (tmp_path / "a").iterdir())
    foreign, edited, respelled = (tmp_path / "b" / name for name in names)
    foreign.parent.mkdir()
    foreign.write_text("mine")
    assert len(shelf.export_mixes(tmp_path / "b", 3, PAST)) == 1
    edited.write_text(text := "\n".join(lines(edited)[1:]))
    respelled.write_text("\r\n".join(lines(respelled)))
    first, second = shelf.refresh_all()
    assert ("did not write" in first, "edited" in second) == (True, True)
    assert lines(respelled) == [str(track.path) for track in shelf.mixes()[2]]
    shelf.export_mixes(tmp_path / "b", 1)
    assert (foreign.read_text(), edited.read_text(), respelled.exists()) == ("mine", text, False)
    assert len(list((tmp_path / "a").iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ('Rock: AC/DC, "?*<>|\\ ..', "01 Rock - AC_DC, _______"),
        ("../../x\n\udcff", "01 .._.._x _"),
        ("音" * 99, "01 " + "音" * 39),
    ],
)
def test_names_are_safe(shelf, tmp_path, monkeypatch, name, stem):
    monkeypatch.setattr(shelf.daily, "mixes", lambda *_: [Mix(shelf.tracks()[:1], 1, name)])
    shelf.export_mixes(tmp_path / "out")
    assert [file.name for file in (tmp_path / "out").iterdir()] == [f"{stem}.m3u"]


def test_a_bad_choice_is_not_remembered(shelf, tmp_path):
    (tmp_path / "file").touch()
    for folder, how in ("file", {}), ("a", {"format": "wpl"}), ("a", {"relative_to": "/nowhere"}):
        with pytest.raises(InputError):
            shelf.export_mixes(tmp_path / folder, **how)
    assert shelf.daily.folder() is None
