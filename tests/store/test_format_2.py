"""A library that release 0.2.0 wrote opens whole, and goes on from where it was left.

`tests.store.format_2` says how it was made. The expected values are that release's own answers to
the questions here, so a question must not change.
"""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

import segue
from segue.errors import SegueError
from tests.models import install_stand_in
from tests.mpd_server import running_mpd
from tests.programs import SEGUE, run_segue
from tests.servers.days import next_day
from tests.store.format_2 import HOME, NOW, SERVER, released, server_with, unpack

RELEASED = released()
SESSIONS = RELEASED["sessions"]
TOKEN = "0" * 64
CLOCK = "import time\ntime.time = lambda real=time.time: real() + {}\n"
FIELDS = (
    *("id", "path", "duration", "start", "end", "missing", "title", "artists", "album", "genres"),
    *("year", "track_number", "codec", "bitrate", "rating", "tempo", "energy", "vocals", "words"),
)


@pytest.fixture
def clock(tmp_path_factory):
    """It is NOW here and in child processes, since sessions expire and mixes go by the day."""
    real, offset, folder = time.time, NOW - time.time(), tmp_path_factory.mktemp("clock")
    (folder / "sitecustomize.py").write_text(CLOCK.format(offset))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: real() + offset)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield patch
    time.tzset()


@pytest.fixture
def server():
    with server_with(RELEASED["servers"]["connected"]) as stand_in:
        yield stand_in


@pytest.fixture
def home(tmp_path, server, clock):
    return unpack(tmp_path.resolve(), server.url)


@pytest.fixture
def library(home, workers):
    with segue.Library(home / "library") as library:
        yield library


@pytest.fixture
def assert_as_released(home, server):
    def check(question, answer):
        text = json.dumps(answer, default=str).replace(str(home), HOME).replace(server.url, SERVER)
        answer = json.loads(text, parse_float=lambda number: round(float(number), 3))
        assert answer == RELEASED["answers"][question]

    return check


def ids(tracks):
    return [track.id for track in tracks]


def plays(history):
    return [(play.track.id, play.time, play.verdict) for play in history]


def verdicts(history):
    return [(play.track.id, play.verdict) for play in history]


def titles(tracks):
    return [track.title for track in tracks]


def titles_in(file):
    lines = file.read_text("utf-8", "replace").splitlines()
    return [line.rpartition(" - ")[2] for line in lines if line.startswith("#EXTINF")]


def printed(home, *arguments):
    done = run_segue(home / "library", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def serving(home):
    """Yield a client of `segue serve` that has the token from before."""
    command = [*SEGUE, "--library", home / "library", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().partition("?")[0]
            options = {"headers": {"authorization": f"Bearer {TOKEN}"}, "trust_env": False}
            with httpx.Client(base_url=f"{address}api/", timeout=60, **options) as client:
                yield client
        finally:
            process.terminate()


def test_it_keeps_its_tracks_copies_ratings_and_bans(library, workers, assert_as_released):
    tracks = library.tracks(missing=None)
    assert_as_released("fields", [[getattr(track, name) for name in FIELDS] for track in tracks])
    collection = {
        "folders": list(library.folders().items()),
        "failures": [(failure.path, failure.reason) for failure in library.failures()],
        "duplicates": [[track.path for track in copies] for copies in library.duplicates()],
        "bans": ids(library.never_tracks()),
        "album": ids(library.tracks_of("album:whole disc")),
        "artist": ids(library.tracks_of("artist:folk band 2")),
        "search": ids(library.search("etu")),
        "never played": ids(library.tracks(played="never")),
        "played long ago": ids(library.tracks(played="100d-")),
        "added long ago": ids(library.tracks(added="60d-")),
    }
    assert_as_released("collection", collection)
    assert workers.opened == []


def test_it_answers_at_once_with_each_method_and_its_rules(library, workers, assert_as_released):
    assert library.default_method() == "neural"
    for method in ("facets", "neural"):
        matches = library.similar("ambient 04", 5, method)
        lists = {
            "similar": [(match.track.id, round(match.similarity, 2)) for match in matches],
            "playlist": ids(library.playlist("techno 03", 12, method)),
            "path": ids(library.path("folk 00", "techno 00", 6, method)),
        }
        assert_as_released(method, lists)
    assert workers.opened == []


def test_a_scan_finds_the_same_tracks_and_uses_no_id_again(library, home, assert_as_released):
    before = ids(library.tracks(missing=None)), plays(library.history())
    install_stand_in(home / "library")
    library.add()
    assert (ids(library.tracks(missing=None)), plays(library.history())) == before
    assert (library.default_method(), len(library.tracks(missing=True))) == ("neural", 1)
    library.add(home / "Music", reset_excludes=True)
    assert_as_released("next id", library.track("book").id)


def test_it_keeps_its_history_and_stations(library, assert_as_released):
    assert_as_released("history", plays(library.history()))
    stations = {
        station.name: {
            "counts": (station.id, station.accepted, station.skipped),
            "plays": plays(library.history(station.name)),
            "tracks": ids(library.station_tracks(station.name)),
            "next": ids(library.radio(station=station.name).choices(5)),
        }
        for station in library.stations()
    }
    assert_as_released("stations", stations)


def test_another_user_of_the_server_keeps_their_plays_and_radio(library, assert_as_released):
    guest = library.sessions.account(library.connections()[0].id, "guest")
    assert_as_released("guest's history", plays(library.sessions.history(account=guest)))
    trail = library.sessions.latest("relay:app", guest).trail()
    assert_as_released("guest's radio", verdicts(trail))


def test_a_session_goes_on_and_undoes_each_kind_of_step(library, assert_as_released):
    session, steps = library.session(SESSIONS["python"]), []
    assert_as_released("session", [session.advance().id, ids(session.choices(3))])
    while track := session.undo():
        steps.append([track.id, verdicts(session.trail()), ids(library.never_tracks())])
    assert_as_released("session's steps", steps)


def test_the_players_sessions_go_on_and_undo_each_kind_of_step(home, assert_as_released):
    def place(answer):
        return [answer["track"]["id"], answer["seconds"], answer["heard"]]

    with serving(home) as api:
        recent = api.get("sessions").raise_for_status().json()
        assert_as_released("recent", [(each["id"], each["kind"], each["name"]) for each in recent])
        names = "station", "radio", "saved list", "tracks", "mix"
        for name in names:
            now = api.get(f"sessions/{SESSIONS[name]}").json()
            upcoming = [each["track"]["id"] for each in now["upcoming"]]
            assert_as_released(name, [*place(now), now["position"], now["playlist"], upcoming])
        for name in names:
            route, steps = f"sessions/{SESSIONS[name]}", []
            while (now := api.get(route).json())["undo"]:
                after = api.post(f"{route}/undo", json={"track": now["track"]["id"]}).json()
                steps.append([now["undo"]["track"]["id"], now["undo"]["effect"], *place(after)])
            assert_as_released(f"{name}'s steps", steps)
        left = api.get("history").json()["plays"]
        heard = [(each["track"]["id"], each["verdict"], each["heard"]) for each in left]
        assert_as_released("after all undoing", [heard, sorted(api.get("never").json())])


def test_stored_lists_keep_their_requests_edits_and_undo(home, assert_as_released):
    def state(stored):
        rows = [(row["track"]["id"], row["edit"], row["left_out"]) for row in stored["rows"]]
        return [rows, stored["removed"], stored["last_change"] and stored["last_change"]["label"]]

    lists = {}
    with serving(home) as api:
        for summary in api.get("playlists").raise_for_status().json():
            stored = api.get(route := f"playlists/{summary['id']}").json()
            facts = [stored[name] for name in ("id", "kind", "daily", "recipe", "files")]
            states = [state(stored)]
            while change := stored["last_change"]:
                stored = api.post(f"{route}/undo", json={"change": change["id"]}).json()
                states.append(state(stored))
            lists[stored["name"]] = [facts, states]
    assert_as_released("stored lists", lists)


def test_it_keeps_its_saved_lists_and_each_days_mixes(library, assert_as_released):
    assert_as_released("saved", {each.name: ids(each) for each in library.saved_playlists()})
    for day in (None, "2027-01-01"):
        mixes = [(mix.number, mix.name, ids(mix)) for mix in library.mixes(day=day)]
        assert_as_released(f"mixes of {day or 'today'}", mixes)


def test_the_commands_show_where_its_ratings_came_from_and_its_server(home, assert_as_released):
    [connection] = json.loads(printed(home, "connect", "--json"))
    assert_as_released("server", [connection[name] for name in ("url", "user", "playlists")])
    printed(home, "ratings", "remove", home / "ratings.csv")
    rated = json.loads(printed(home, "list", "--rating", "1-", "--json"))
    assert_as_released("ratings without the table", [(t["id"], t["rating"]) for t in rated])


def test_nothing_is_refreshed_twice_in_a_day(library, home, server):
    def state():
        return {file: file.read_bytes() for file in home.glob("Playlists/**/*.*")}, server.titles()

    before = state()
    assert any("Mixes/01" in each and "edited" in each for each in library.refresh_all())
    assert state() == before
    assert "/rest/search3.view" not in [request.path for request in server.requests]


def test_a_refresh_rewrites_its_files_and_keeps_all_edits(library, home, clock, assert_as_released):
    before, folder = {each.name: each for each in library.saved_playlists()}, home / "Playlists"
    (folder / "fixed.pls").unlink()
    next_day(clock)
    library.refresh_all()
    after = {each.name: each for each in library.saved_playlists()}
    for name in ("Journey", "By hand"):
        assert ids(after[name]) == ids(before[name])
    assert_as_released("with its random seed", ids(after["Fixed"]))
    assert (folder / "fixed.pls").read_text().count("=/srv/music/") == len(after["Fixed"])

    calm = titles(after["Calm"])
    assert calm != titles(before["Calm"])
    assert titles_in(folder / "calm.m3u") == calm
    assert (folder / "calm.xspf").read_text().count("<location>../Music/") == len(calm)
    assert_as_released("kept by hand", [calm[0], calm[1], calm[3]])

    edited = titles_in(folder / "edited.m3u")
    assert edited == titles(after["Edited"])
    assert ("Ambient 04" in edited, "Techno 00" in edited) == (True, False)


def test_new_mixes_replace_all_files_but_the_edited_one(library, home, clock, assert_as_released):
    folder = home / "Playlists/Mixes"
    [edited] = folder.glob("01 *")
    content, before = edited.read_bytes(), titles_in(*folder.glob("02 *"))
    next_day(clock)
    library.refresh_all()
    mixes = {mix.number: titles(mix) for mix in library.mixes()}
    assert_as_released("mixes of tomorrow", mixes)
    assert mixes[2] != before
    assert edited.read_bytes() == content
    others = sorted(set(folder.iterdir()) - {edited})  # Mix 1 has another name, and so a new file.
    assert [(int(file.name[:2]), titles_in(file)) for file in others] == sorted(mixes.items())


def test_its_uploads_are_kept_fresh_in_place(library, server, clock):
    def on_server(tracks):
        return titles(track for track in tracks if track.start is None)  # No cue track goes up.

    playlists, before = set(server.playlists), server.titles()
    next_day(clock)
    library.refresh_all()
    after = server.titles()
    assert set(server.playlists) == playlists
    assert after["Calm"] == on_server(library.saved_playlist("Calm")) != before["Calm"]
    assert after["Fixed on the phone"] == on_server(library.saved_playlist("Fixed"))
    [mix] = (mix for mix in library.mixes() if mix.number == 2)
    assert after[f"Daily Mix 2: {mix.name}"] == on_server(mix) != before[f"Daily Mix 2: {mix.name}"]


def test_it_replaces_only_uploads_that_are_as_it_left_them(library, server):
    before, tracks = server.titles(), [library.track("folk 00")]
    library.upload(tracks, "Once")
    for name in ("Changed in an app", "Road trip"):
        with pytest.raises(SegueError, match=name):
            library.upload(tracks, name)
    assert server.titles() == before | {"Once": ["Folk 00"]}
    assert "/rest/search3.view" not in [request.path for request in server.requests]


def test_it_knows_its_upload_to_a_server_that_was_removed(library):
    with server_with(RELEASED["servers"]["former"]) as former:
        library.connect(former.url, former.user, former.password)
        library.upload([library.track("folk 00")], "Left behind", server=former.url)
        assert former.titles() == {"Left behind": ["Folk 00"]}


def test_it_knows_the_playlist_that_it_stored_in_mpd(library, home, monkeypatch):
    tracks = [library.track("folk 02")]
    with running_mpd(home / "Music") as mpd:
        monkeypatch.setenv("MPD_HOST", str(mpd.socket))
        for name in ("mix", "other"):
            (mpd.playlists / f"{name}.m3u").write_text("\n".join(RELEASED["mpd playlist"]))
        library.store_in_mpd(tracks, "mix")
        assert mpd.client.listplaylist("mix") == ["Folk/02.wav"]
        with pytest.raises(SegueError, match="someone else"):
            library.store_in_mpd(tracks, "other")
