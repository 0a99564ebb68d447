"""Lists queued and stored in a real MPD."""

import os
from contextlib import ExitStack

import pytest

from segue.errors import InputError
from segue.mpd.client import CommandError, MpdClient, MpdError
from tests.collection.playlist_files.albums import album, write_album
from tests.mpd_server import SILENT, running_mpd
from tests.music import song, write
from tests.programs import run_segue

__all__ = ["album"]


@pytest.fixture
def start(songs, monkeypatch):
    with ExitStack() as stack:

        def start(setting=""):
            server = stack.enter_context(running_mpd(songs, output=f"{SILENT}\n{setting}"))
            monkeypatch.setenv("MPD_HOST", str(server.socket))
            return server

        yield start


@pytest.fixture
def three(scanned):
    return [scanned.track(name) for name in ("dance2", "organ0", "dance2")]


URIS = ["dance/2.flac", "organ/0.flac", "dance/2.flac"]


def stored(server):
    return {file.stem: file.read_text().splitlines() for file in server.playlists.iterdir()}


def test_a_list_joins_the_end_of_the_queue(start, scanned, three):
    server = start()
    server.client.add("plucked/0.flac")
    assert scanned.queue_in_mpd(three) == range(2, 5)
    assert server.queue() == ["plucked/0.flac", *URIS]
    assert server.client.status()["state"] == "stop"


def test_a_full_queue_takes_none(start, scanned, three):
    server = start('max_playlist_length "3"')
    server.client.add("plucked/0.flac")
    with pytest.raises(MpdError, match="too large"):
        scanned.queue_in_mpd(three)
    assert server.queue() == ["plucked/0.flac"]


def test_a_track_that_mpd_lacks_is_an_error_or_is_named(start, scanned, songs, three):
    server = start()
    write(songs / "new.flac", song("organ", 9))
    scanned.add()
    tracks, told = [*three, scanned.track(songs / "new.flac")], []
    with pytest.raises(MpdError, match="mpc update"):
        scanned.queue_in_mpd(tracks)
    assert server.queue() == []
    scanned.queue_in_mpd(tracks, tell=told.append)
    assert (server.queue(), len(told)) == (URIS, 1)


def test_cue_tracks(start, scanned, songs, album, tmp_path):
    write_album(songs / "odd", named="live.wav", first=60)
    scanned.add()
    server, told = start(f'sticker_file "{tmp_path}/stickers"'), []
    tracks = [album[1], scanned.browse.tracks_at(songs / "odd/live.flac")[1]]
    scanned.queue_in_mpd(tracks)
    assert [(each["file"], each["range"]) for each in server.client.playlistinfo()] == [
        ("live/live.cue/track0002", "12.000-24.000"),
        ("odd/live.flac", "12.000-24.000"),
    ]
    assert scanned.store_in_mpd(tracks, "mix", tell=told.append) == 1
    assert stored(server) == {"mix": ["live/live.cue/track0002"]}
    assert "cannot hold a part of a file" in told[0]
    server.client.sticker_set("song", "live/live.cue/track0002", "rating", 8)
    scanned.mpd.import_stickers()
    assert [t.rating for t in scanned.tracks_by_id(t.id for t in album)] == [None, 4, None]


def test_an_entry_keeps_its_own_stretch(start, scanned, songs, tmp_path):
    server, listing = start(), tmp_path / "list.m3u"
    listing.write_text(f"#EXTVLCOPT:start-time=2\n#EXTVLCOPT:stop-time=9\n{songs}/organ/0.flac\n")
    scanned.queue_in_mpd(scanned.sort(listing))
    assert [each["range"] for each in server.client.playlistinfo()] == ["2.000-9.000"]


def test_it_replaces_its_own_playlist_and_no_other(start, scanned, three):
    server = start()
    scanned.store_in_mpd(three[:1], "mix")
    scanned.store_in_mpd(three, "mix")
    assert stored(server) == {"mix": URIS}
    server.client.playlistadd("mine", "organ/1.flac")
    server.client.playlistmove("mix", 0, 1)
    (server.playlists / "empty.m3u").touch()
    before = stored(server)
    for name in ("mine", "mix", "empty"):
        with pytest.raises(MpdError, match="so it stays"):
            scanned.store_in_mpd(three, name)
    assert stored(server) == before


def test_a_failure_leaves_the_old_playlist(start, scanned, three, monkeypatch):
    server, run = start(), MpdClient.run
    scanned.store_in_mpd(three[:1], "mix")

    def failing(client, *command):
        if command[0] == "playlistadd" and command[2] == URIS[1]:
            raise CommandError(52, "playlistadd", "No space left on device")
        return run(client, *command)

    monkeypatch.setattr(MpdClient, "run", failing)
    with pytest.raises(MpdError, match="No space"):
        scanned.store_in_mpd(three, "mix")
    assert stored(server) == {"mix": URIS[:1]}


@pytest.mark.parametrize("name", ["", " ", "a/b", "a\nb"])
def test_a_bad_name(start, scanned, three, name):
    server = start()
    with pytest.raises(InputError, match="needs a name"):
        scanned.store_in_mpd(three, name)
    assert stored(server) == {}


def test_odd_file_names_are_stored_or_named(start, scanned, songs):
    names = ['"q" \\.flac', os.fsdecode(b"caf\xe9.flac"), "#1.flac"]
    for number, name in enumerate(names):
        (songs / f"organ/{number}.flac").rename(songs / name)
    scanned.add()
    server, told = start(), []
    tracks = [scanned.track(songs / name) for name in names]
    count = scanned.store_in_mpd(tracks, 'é "x"', tell=told.append)
    server.client.load('é "x"')
    assert int(server.client.status()["playlistlength"]) == count == 3 - len(told) >= 2


def test_the_command_line(start, scanned):
    server = start()
    options = ["-n", "3", "--mpd", "--mpd-playlist", "mix"]
    done = run_segue(scanned.folder, "playlist", "organ0", *options)
    assert (done.returncode, done.stdout) == (0, "")
    assert "Queued 3 tracks in MPD. To go to the first: mpc play 1" in done.stderr
    assert stored(server) == {"mix": server.queue()}
    assert server.queue()[0] == "organ/0.flac"
