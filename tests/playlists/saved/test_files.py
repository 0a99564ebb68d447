"""Exported files: kept fresh, and edited in other programs."""

import shutil

import pytest

from segue.errors import EditedError
from segue.playlists.saved import SavedPlaylist
from tests.servers.days import next_day


def lines(file):
    return [line for line in file.read_text().splitlines() if not line.startswith("#")]


def paths(tracks):
    return [str(track.path) for track in tracks]


@pytest.fixture
def file(shelf, tmp_path):
    """Where the playlist "a" is exported."""
    (tmp_path / "lists").mkdir()
    shelf.export(shelf.save_playlist("a", shelf.playlist("organ0", 6)), tmp_path / "lists/a.m3u")
    return tmp_path / "lists/a.m3u"


def test_each_file_is_written_again_in_its_own_way(shelf, file, music, tmp_path, monkeypatch):
    monkeypatch.chdir(music.parent)
    shelf.export(shelf.saved_playlist("a"), tmp_path / "mpd.m3u", relative_to="music")
    shelf.export(shelf.saved_playlist("a"), tmp_path / "phone.m3u", prefix="music=/sd")
    monkeypatch.chdir(tmp_path)
    file.unlink()
    fresh = shelf.refresh_playlist("a")
    inner = [track.path.relative_to(music).as_posix() for track in fresh]
    assert lines(file) == paths(fresh)
    assert lines(tmp_path / "mpd.m3u") == inner
    assert lines(tmp_path / "phone.m3u") == [f"/sd/{path}" for path in inner]


def test_only_a_saved_playlist_keeps_a_file_and_only_the_last(shelf, file, tmp_path):
    other = shelf.save_playlist("b", shelf.playlist("dance0", 3))
    assert isinstance(other, SavedPlaylist)
    shelf.export(list(other), tmp_path / "once.m3u")
    shelf.export(other, shelf.folder / "playlist.m3u")
    shelf.export(other, file)
    assert [each.details.files for each in shelf.saved_playlists()] == [[], [file]]
    shelf.detach_playlist("b", file)
    shelf.add_to_playlist("b", "organ0")
    assert lines(file) == paths(other)


@pytest.mark.parametrize(
    ("encoding", "newline", "spelled"),
    [("utf-8", "\n", str), ("utf-16", "\r\n", lambda path: "X:" + path.replace("/", "\\"))],
)
def test_edits_in_another_player_survive(
    shelf, file, music, monkeypatch, encoding, newline, spelled
):
    old, added = lines(file), str(music / "dance/0/1.flac")
    edited = [old[0], old[5], added, old[1], old[3], old[4]]
    file.write_bytes(newline.join(map(spelled, edited)).encode(encoding))
    assert paths(shelf.saved_playlist("a")) == edited
    for _ in range(3):
        next_day(monkeypatch, 2)
        assert shelf.refresh_all() == []
        assert (lines(file)[:3], len(lines(file))) == (edited[:3], 7)
        assert old[2] not in lines(file)


def test_a_file_that_is_only_saved_again_is_no_edit(shelf, file):
    file.write_text("#PLAYLIST:a\r\n" + "\r\n".join(f"file://{line}" for line in lines(file)))
    assert not shelf.refresh_playlist("a").details.by_hand


def test_exporting_again_keeps_the_files_edits(shelf, file):
    file.write_text("\n".join(kept := lines(file)[:-1]))
    shelf.export(shelf.saved_playlist("a"), file)
    assert (lines(file), shelf.saved_playlist("a").details.removed) == (kept, 1)


def test_a_list_read_before_the_file_was_edited_does_not_undo_the_edit(shelf, file):
    stale = shelf.saved_playlist("a")
    file.write_text("\n".join(kept := lines(file)[:-1]))
    shelf.export(stale, file)
    assert paths(shelf.refresh_playlist("a"))[0] == kept[0]
    assert stale[-1] not in shelf.saved_playlist("a")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("{old}\nhttp://radio.example/live\n", "not in the library"),
        ("{music}/dance/0/0.flac\n{music}/dance/0/1.flac\n", "another list"),
        ("", "another list"),
        ('[{{"path": "x"}}]', "cannot be read"),
    ],
)
def test_what_cannot_be_kept_is_never_overwritten_unasked(
    shelf, file, music, monkeypatch, content, reason
):
    before = shelf.saved_playlist("a")
    file.write_text(content := content.format(old=file.read_text(), music=music))
    for change in (
        lambda: shelf.refresh_playlist("a"),
        lambda: shelf.add_to_playlist("a", "dance5"),
        lambda: shelf.save_playlist("a", shelf.playlist("organ0", 6)),
        lambda: shelf.export(before, file),
    ):
        with pytest.raises(EditedError, match=reason):
            change()
    next_day(monkeypatch, 2)
    [message] = shelf.refresh_all()
    assert reason in message
    assert (file.read_text(), shelf.saved_playlist("a")) == (content, before)
    fresh = shelf.refresh_playlist("a", overwrite=True)
    assert (lines(file), shelf.saved_playlist("a").notice) == (paths(fresh), None)


def test_a_stick_that_was_away_catches_up_and_keeps_its_edits(shelf, file, tmp_path):
    old = lines(file)
    shutil.move(file.parent, tmp_path / "away")
    assert "there is no folder" in shelf.refresh_playlist("a").notice
    shutil.move(tmp_path / "away", file.parent)
    file.write_text("\n".join(old[:-1]))
    for _ in range(3):
        assert paths(shelf.refresh_playlist("a")) == lines(file)
        assert old[-1] not in lines(file)


def test_only_what_is_due_is_refreshed_and_one_failure_stops_nothing(shelf, file, monkeypatch):
    shelf.save_playlist("0 broken", shelf.playlist("dance0", 3))
    shelf.forget("dance0")
    assert shelf.refresh_all() == []
    next_day(monkeypatch, 2)
    before = shelf.saved_playlist("a").details.refreshed
    [message] = shelf.refresh_all()
    assert message.startswith('"0 broken" was not refreshed. No file, artist or title matches')
    after = shelf.saved_playlist("a")
    assert after.details.refreshed > before + 86400
    assert (len(shelf.refresh_all()), shelf.saved_playlist("a").details) == (1, after.details)
    assert len(shelf.saved_playlist("0 broken")) == 2
