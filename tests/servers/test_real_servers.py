"""Real programs, and the commands as a person types them."""

import json
import os
import pty
import subprocess
from contextlib import closing

import pytest

from segue.errors import EditedError, InputError, LoginError
from segue.store import Store
from tests.programs import SEGUE, run_segue
from tests.servers.fixtures import connect

pytestmark = pytest.mark.slow


@pytest.fixture(params=["supysonic", "maneki"])
def real(request):
    return without_playlists(request.getfixturevalue(request.param))


def without_playlists(server):
    for each in server.call("getPlaylists")["playlists"].get("playlist", []):
        server.call("deletePlaylist", id=each["id"])
    return server


def titles(tracks):
    return [track.title for track in tracks]


def test_connect_and_sync(shelf, real):
    with pytest.raises(LoginError, match="password is wrong"):
        shelf.connect(real.url, real.user, "guess")
    assert shelf.connect(f"{real.url[7:]}/rest/", real.user, real.password).url == real.url
    with shelf.servers.client() as client:
        assert ("t" in client.login.fields) == ("/audio" in real.url)
    songs = real.songs()
    real.call("star", id=songs["organ3"]["id"])
    assert shelf.sync().matched == 48
    with closing(Store(shelf.folder)) as store:
        mapped = store.server_songs.of_tracks(shelf.connections()[0].id, store.tracks.ids())
    assert all(mapped[track.id][0].song == songs[track.title]["id"] for track in shelf.tracks())
    assert [(t.title, t.rating) for t in shelf.tracks() if t.rating] == [("organ3", 5)]


def test_playlists_go_up_and_come_down(shelf, real):
    connect(shelf, real)
    shelf.playlist("organ0", 5, save="Ça & là", upload="Ça & là")
    first = real.lists()["Ça & là"]
    shelf.rename_playlist("Ça & là", "New")
    tracks = shelf.add_to_playlist("New", "dance0")
    assert shelf.servers.refresh_uploads(tracks) == []
    ((name, now),) = real.lists().items()
    assert (name, now["id"], now["titles"]) == ("New", first["id"], titles(tracks))
    assert (now["public"], real.lists("guest")) == (False, {})

    real.call("updatePlaylist", playlistId=now["id"], songIndexToRemove=1)
    with pytest.raises(EditedError):
        shelf.upload(tracks, "New")
    real.call("createPlaylist", name="Theirs", songId=real.songs()["dance4"]["id"])
    with pytest.raises(InputError, match="did not make"):
        shelf.upload(tracks, "Theirs")
    assert titles(shelf.tracks_of("server:theirs")) == ["dance4"]
    assert shelf.upload(shelf.tracks() * 2, "Twice")[0].tracks == 96


def test_an_upload_after_every_song_got_a_new_id(shelf, supysonic):
    real = without_playlists(supysonic)
    connect(shelf, real)
    shelf.playlist("organ0", 5, upload="Again")
    real.forget_music()
    real.scan()
    tracks = shelf.playlist("organ0", 6, upload="Again")
    assert real.lists()["Again"]["titles"] == titles(tracks)


def test_the_commands(shelf, navidrome):
    def run(*arguments, code=0, **options):
        done = run_segue(shelf.folder, *arguments, **options)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    assert "segue connect" in run("playlist", "--save", "A", "--upload", "A", code=1)
    assert shelf.saved_playlists() == []
    assert "SEGUE_SERVER_PASSWORD" in run("connect", navidrome.url, "--user", "owner", code=1)
    environment = os.environ | {"SEGUE_SERVER_PASSWORD": navidrome.password}
    run("connect", "--user", "owner", navidrome.url, env=environment)
    assert [each["url"] for each in json.loads(run("connect", "--json"))] == [navidrome.url]
    assert "matched 48 of 48 songs" in run("sync")
    assert run("path", "organ0", "dance0", "-n", "4", "--save", "A", "--upload", "B") == (
        f'Uploaded 4 tracks to {navidrome.url} as "B".\n'
    )
    run("mixes", "--upload")
    assert len(navidrome.titles()) == 1 + len(shelf.mixes())
    run("connect", "remove", navidrome.url)
    assert shelf.connections() == []


def test_the_password_is_asked_for_and_not_shown(shelf, navidrome):
    terminal, theirs = pty.openpty()
    command = [*SEGUE, "--library", shelf.folder, "connect", navidrome.url, "--user", "guest"]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with (
        subprocess.Popen(command, start_new_session=True, **streams),
        open(terminal, "r+b", 0) as tty,
    ):
        os.close(theirs)
        shown = b""
        while b": " not in shown:
            shown += tty.read(1000)
        tty.write(b"let me in\n")
        while b"each day" not in shown:
            shown += tty.read(1000)
    assert b"let me in" not in shown
    assert shelf.servers.connection().user == "guest"
