"""The routes as called by AudioMuse-AI-NV-plugin 1f09303 and audiomuse-ai-plugin 223cbf2."""

import uuid
from itertools import zip_longest

import pytest

from segue.servers.plugin import answering_plugins
from tests.servers.fixtures import connect
from tests.servers.relay.apps import App, Front
from tests.servers.stand_in import Reply

TOKEN = "a token"


class Plugin:
    def __init__(self, front, server):
        self.front, self.server, self.poller = front, server, front.started

    def get(self, route, token=TOKEN, **asked):
        headers = {"host": "segue:8000"} | ({"authorization": f"Bearer {token}"} if token else {})
        return self.front.http.get(self.front.url + route, params=asked, headers=headers)

    def similar(self, title, n):
        its_id = self.server.titled(title).id
        answer = self.get("/api/similar_tracks", item_id=its_id, n=n, eliminate_duplicates="true")
        return self._titles(answer.raise_for_status().json())

    def artist_radio(self, title, n):
        """Navidrome's plugin takes a song from each list in turn."""
        asked = {"artist": self.server.titled(title).artist_id, "include_component_matches": "true"}
        lists = [
            match[f"artist{side}_representative_songs"]
            for artist in self.get("/api/similar_artists", n=10, **asked).json()
            for match in artist["component_matches"]
            for side in (1, 2)
        ]
        return self._titles([song for turn in zip_longest(*lists) for song in turn if song][:n])

    def play(self, title, seconds, user="owner", player="phone"):
        """The server is polled as the song begins, and every two seconds."""
        for position in range(0, seconds, 2):
            self.server.play(user, player, self.server.titled(title).id, position)
            self.wait(2)

    def wait(self, seconds):
        self.poller.catch_up(60)
        self.front.clock.now += seconds

    def _titles(self, songs):
        return [self.server.files[song["item_id"]].title for song in songs]


@pytest.fixture(params=["navidrome", "jellyfin"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def plugin(shelf, server, monkeypatch):
    for name in ("BUSY_SECONDS", "IDLE_SECONDS"):
        monkeypatch.setattr(f"segue.servers.plugin.{name}", 600)
    shelf.sync(connect(shelf, server))
    with Front(shelf).listening(answering_plugins, TOKEN) as front, front.http:
        front.started.catch_up(60)
        yield Plugin(front, server)


on_navidrome = pytest.mark.parametrize("server", ["navidrome"], indirect=True)


def test_the_routes_answer_in_the_plugins_forms(plugin, server, shelf):
    seed, last = server.titled("organ1"), server.titled("dance1")
    tracks = plugin.get("/api/similar_tracks", item_id=seed.id, n=12).json()
    similarity = {match.track.title: match.similarity for match in shelf.similar("organ1", 47)}
    assert len(tracks) == 12
    for each in tracks:
        file = server.files[each["item_id"]]
        assert [each["title"], each["author"], each["album"]] == [
            file.title,
            file.artist,
            file.album,
        ]
        assert each["distance"] == pytest.approx(1 - similarity[file.title], abs=1e-4)
        assert file.title.startswith("organ")
    ends = {"start_song_id": seed.id, "end_song_id": last.id}
    path = plugin.get("/api/find_path", **ends, count=6, max_steps=6).json()["path"]
    assert [len(path), path[0]["item_id"], path[-1]["item_id"]] == [6, seed.id, last.id]
    artists = plugin.get("/api/similar_artists", artist=seed.artist_id, n=3).json()
    expected = {
        (file.artist, file.artist_id)
        for file in map(server.titled, ["organ4", "organ8", "organ12"])
    }
    assert {(each["artist"], each["artist_id"]) for each in artists} == expected
    assert [title[:5] for title in plugin.artist_radio("organ1", 4)] == ["organ"] * 4
    assert plugin.front.plays() == []


@pytest.mark.parametrize("server", ["jellyfin"], indirect=True)
def test_the_token_opens_the_three_routes_and_there_are_no_others(plugin, server):
    its_id = str(uuid.UUID(server.titled("organ1").id)).upper()
    assert plugin.get("/api/similar_tracks", item_id=its_id).status_code == 200
    for route in ("similar_tracks", "find_path", "similar_artists"):
        statuses = [plugin.get(f"/api/{route}", token).status_code for token in (None, "x", TOKEN)]
        assert statuses == [401, 401, 400]
    for route in ("/", "/api/health"):
        assert [plugin.get(route, it).status_code for it in (None, "x", TOKEN)] == [200, 401, 200]
    assert plugin.get("/api/tracks").status_code == 404
    assert plugin.get("/api/similar_tracks", item_id=its_id, n=-1).status_code == 400
    assert plugin.front.syncs == 0
    assert "segue sync" in plugin.get("/api/similar_tracks", item_id="0" * 32).json()["error"]
    assert plugin.front.syncs == 1


def test_polling_learns_each_users_skips_for_their_own_radio(plugin):
    front, mix = plugin.front, plugin.similar("organ1", 6)
    plugin.play("dance15", 2, "guest")
    plugin.play(mix[0], 2)
    plugin.play(mix[1], 14)
    plugin.play(mix[2], 2)
    verdicts = ["seed", "skipped", "accepted", None]
    assert front.plays() == list(zip(["organ1", *mix[:3]], verdicts, strict=True))
    assert front.plays("guest") == [("dance15", None)]
    for radio in (plugin.similar(mix[2], 30), plugin.artist_radio(mix[2], 30)):
        assert len(radio) == 30
        assert not {*radio} & {*mix[:3]}

    plugin.play(mix[2], 2, "guest")  # Now either could be asking.
    assert mix[0] in plugin.similar(mix[2], 20)


@on_navidrome
def test_silence_an_outage_and_two_devices_give_no_verdict(plugin, server, plain_log):
    plugin.play("organ8", 2)
    server.playing.clear()
    plugin.wait(20)
    plugin.wait(20)
    plugin.play("organ9", 2)
    server.interfere = lambda request: Reply(503)
    plugin.wait(0)
    assert len(plugin.similar("dance1", 3)) == 3
    server.interfere = lambda request: None
    plugin.play("organ10", 2)
    server.playing["owner", "phone "] = server.titled("organ11").id, 0, "playing"
    listed = server.do_getNowPlaying
    server.do_getNowPlaying = lambda asked: {
        "nowPlaying": {
            "entry": [it | {"playerName": "phone"} for it in listed(asked)["nowPlaying"]["entry"]]
        }
    }
    plugin.wait(2)
    assert [verdict for _, verdict in plugin.front.plays()] == [None] * 3
    assert plain_log.getvalue().count("Skips are not being learned") == 1


@on_navidrome
def test_a_server_that_tells_no_positions_is_timed(plugin, server):
    listed = server.do_getNowPlaying
    server.do_getNowPlaying = lambda asked: {
        "nowPlaying": {
            "entry": [it | {"state": None} for it in listed(asked)["nowPlaying"].get("entry", [])]
        }
    }
    for title, seconds in [("organ15", 2), ("organ14", 14), ("organ13", 8), ("organ12", 2)]:
        plugin.play(title, seconds)
    assert [verdict for _, verdict in plugin.front.plays()] == ["skipped", "accepted", None, None]


@pytest.mark.parametrize("server", ["supysonic"], indirect=True)
def test_a_server_that_lists_downloads_as_playing_teaches_nothing(plugin, server):
    asked = App(plugin.front).login
    for title in ("organ1", "organ2"):
        its_id = server.songs()[title]["id"]
        plugin.front.http.get(f"{server.url}/rest/stream", params=asked | {"id": its_id})
        assert server.call("getNowPlaying")["nowPlaying"]["entry"][0]["id"] == its_id
        plugin.wait(1)
    assert plugin.front.plays() == []


def test_polling_ends_with_the_connection_and_goes_on_with_the_next(plugin, server, shelf):
    shelf.disconnect()
    plugin.wait(0)
    server.requests.clear()
    plugin.wait(0)
    assert server.requests == []
    shelf.sync(connect(shelf, server))
    plugin.play("organ1", 2)
    assert plugin.front.plays() == [("organ1", None)]


@on_navidrome
def test_an_app_on_the_relay_is_not_counted_twice(plugin, server):
    with plugin.front.listening() as front:
        App(front).begin({"id": server.titled("organ1").id})
    plugin.wait(0)
    assert front.plays() == [("organ1", None)]
