"""`segue mixes` and `segue playlists`, run as a user runs them."""

import json
import os

from tests.programs import run_segue


def test_mixes(scanned, tmp_path):
    options = "-n", "3", "--day", "2027-01-31"
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run_segue(scanned.folder, "mixes", *options, "-o", tmp_path / "m", "--json", env=timed)
    mixes = scanned.mixes(3, "2027-01-31")
    assert [(each["name"], each["tracks"]) for each in json.loads(done.stdout)] == [
        (mix.name, [track.as_dict() for track in mix]) for mix in mixes
    ]
    assert "numpy" in done.stderr
    assert not any(slow in done.stderr for slow in ("sklearn", "scipy"))
    assert len(list((tmp_path / "m").iterdir())) == 3
    done = run_segue(scanned.folder, "mixes", "export", "2", *options[2:], "--save", "kept")
    assert done.stdout.encode() == scanned.export(mixes[1])
    assert scanned.saved_playlist("kept") == mixes[1]


def test_playlists(scanned, tmp_path):
    def playlists(*arguments):
        return run_segue(scanned.folder, "playlists", *arguments)

    file = tmp_path / "a.m3u"
    playlists("create", "a", "organ0", "dance0", "dance1")
    playlists("export", "a", "-o", file)
    playlists("add", "a", "plucked0", "--at", "1")
    playlists("remove", "a", "dance0")
    playlists("move", "a", "3", "2")
    shown = [line.split()[-1] for line in playlists("show", "a").stdout.splitlines()]
    assert shown == ["plucked0", "dance1", "organ0"]
    assert file.read_bytes() == scanned.export(scanned.saved_playlist("a"))
    [summary] = json.loads(playlists("--json").stdout)
    assert (summary["name"], summary["tracks"], summary["files"]) == ("a", 3, [str(file)])

    file.write_text("")
    for refused in playlists("refresh", "a"), playlists("delete", "a"):
        assert (refused.returncode, "--yes" in refused.stderr) == (1, True)
    assert not file.read_text()
    playlists("refresh", "a", "--yes")
    playlists("delete", "a", "--yes")
    assert (file.read_text().count("#EXTINF"), scanned.saved_playlists()) == (3, [])
