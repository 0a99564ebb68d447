import json

from tests.music import song, write
from tests.programs import run_segue


def test_a_folder_goes_but_not_what_another_covers(empty_library, songs):
    empty_library.add(songs / "organ")
    empty_library.add(songs, exclude="plucked")
    empty_library.never("dance0")
    folder = empty_library.folder
    assert json.loads(run_segue(folder, "folders", "--json").stdout) == [
        {"path": str(songs), "tracks": 8, "excluded": ["plucked"]},
        {"path": str(songs / "organ"), "tracks": 4, "excluded": []},
    ]
    assert "  leaves out: plucked" in run_segue(folder, "folders").stdout
    assert "--exclude" in run_segue(folder, "folders", "remove", songs / "dance").stderr
    assert "--yes" in run_segue(folder, "folders", "remove", songs).stderr
    assert run_segue(folder, "folders", "remove", f"{songs}/", "--yes").returncode == 0
    assert (list(empty_library.folders()), empty_library.count()) == ([songs / "organ"], 4)
    assert empty_library.add().unchanged == 4


def test_an_inner_folder_goes_and_its_tracks_stay(empty_library, songs):
    empty_library.add(songs / "organ")
    empty_library.add(songs)
    assert empty_library.removing_folder(songs / "organ").carry_out() == 0
    assert (list(empty_library.folders()), empty_library.count()) == ([songs], 12)


def test_a_quiet_scan_tells_only_of_new_failures(scanned, songs):
    write(songs / "new.flac", song(seed=9))
    (songs / "empty.mp3").touch()
    first, second = (run_segue(scanned.folder, "add", "--quiet") for _ in range(2))
    assert first.stderr == f"Failed: {songs / 'empty.mp3'}: the file is empty\n"
    assert (first.stdout, second.stdout, second.stderr, scanned.count()) == ("", "", "", 13)


def test_a_mistyped_filter_is_an_error(scanned):
    for command in (["playlist", "dance0"], ["path", "dance0", "organ0"], ["radio", "--mpd"]):
        done = run_segue(scanned.folder, *command, "--genre", "dnace")
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr == 'segue: No track matches the genre "dnace". Did you mean "dance"?\n'
