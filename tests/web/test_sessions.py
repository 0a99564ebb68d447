"""What the page asks of listening sessions, over HTTP."""

import pytest

from segue.radio.verdicts import MOST_STRETCHES
from segue.web.api import sessions
from tests.logs import terminal_log


def call(api, method, path, **body):
    answer = api.request(method, path, json=body or None).raise_for_status()
    return answer.json() if answer.content else None


def act(api, session, action, **more):
    body = {"track": session["track"]["id"]} | more
    return call(api, "POST", f"sessions/{session['id']}/{action}", **body)


def test_what_was_playing_is_listed_latest_first_with_its_second(api, filled):
    call(api, "POST", "radios", seeds=[1])
    radio = call(api, "POST", "radios", seeds=[1])
    album = call(api, "POST", "sessions", tracks=[5, 6], name="Album")
    filled.listen("id:9", player="another").advance()
    call(api, "PUT", f"sessions/{radio['id']}/progress", track=1, seconds=7.5, heard=3)
    call(api, "PUT", f"sessions/{album['id']}/progress", track=6, seconds=2, heard=2)
    shown = [(s["id"], s["kind"], s["name"], s["seconds"]) for s in call(api, "GET", "sessions")]
    assert shown == [
        (radio["id"], "radio", "Radio from “Étude dance0”", 7.5),
        (album["id"], "list", "Album", 0),
    ]


def test_the_source_outlasts_the_trail(api, filled, monkeypatch):
    monkeypatch.setattr(sessions, "_TRAIL", 2)
    radio = call(api, "POST", "radios", seeds=[1])
    for _ in range(3):
        radio = act(api, radio, "accept")
    assert call(api, "GET", f"sessions/{radio['id']}")["source"] == "Radio from “Étude dance0”"


@pytest.mark.parametrize(("path", "key"), [("radios", "seeds"), ("sessions", "tracks")])
def test_a_track_that_is_banned_elsewhere_stops_and_cannot_be_chosen(api, filled, path, key):
    session = call(api, "POST", path, **{key: [1, 2]})
    call(api, "PUT", "never/1")
    place = call(api, "PUT", f"sessions/{session['id']}/progress", track=1, seconds=1, heard=1)
    assert (place["track"]["id"] != 1, place["seconds"]) == (True, 0)
    assert call(api, "POST", path, **{key: [1, 2]})["track"]["id"] == 2
    for refusal in (
        api.post(path, json={key: [1, 2], "first": 1}),
        api.post(f"sessions/{session['id']}/play", json={"track": 1}),
    ):
        assert (refusal.status_code, "Never play" in refusal.json()["detail"]) == (400, True)
    assert call(api, "GET", "never") == [1]


@pytest.mark.parametrize(("heard", "effect"), [(0, None), (2, None), (11, "accepted")])
def test_undo_after_a_jump_takes_back_only_the_jump(api, filled, heard, effect):
    radio = act(api, act(api, call(api, "POST", "radios", seeds=[1]), "accept"), "accept")
    before = filled.history()
    undone = act(api, act(api, radio, "play", track=12, heard=heard, seconds=3), "undo")
    assert undone["undone"] == {"track": radio["track"], "effect": effect}
    assert (undone["track"], undone["seconds"], filled.history()) == (radio["track"], 3, before)


def test_history_comes_in_pages_and_holds_only_what_was_heard(api, filled):
    session = call(api, "POST", "sessions", tracks=[1, 2, 3, 4])
    for heard in (12, 0, 1, 7):
        session = act(api, session, "skip", heard=heard)
    call(api, "POST", "radios", seeds=[9])
    first = call(api, "GET", "history?limit=2")
    rest = call(api, "GET", f"history?before={first['plays'][-1]['time']}")
    plays = [(play["track"]["id"], play["verdict"]) for play in first["plays"] + rest["plays"]]
    assert plays == [(4, None), (3, "skipped"), (1, "accepted")]
    assert (first["more"], rest["more"]) == (True, False)


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"playlist": 99},
        {"playlist": 1, "tracks": [1]},
        {"tracks": [99]},
        {"tracks": [1] * 10001},
    ],
)
def test_a_list_that_cannot_play_is_refused_and_leaves_nothing(api, filled, database, body):
    assert api.post("sessions", json=body).status_code in (400, 422)
    assert database.value("SELECT count(*) FROM sessions") == 0


def test_a_list_keeps_its_place_while_its_drive_is_away(api, scanned, songs):
    session = call(api, "POST", "sessions", tracks=[1, 2, 3], position=1)
    path = f"sessions/{session['id']}"
    away = songs.rename(songs.with_name("away"))
    scanned.add()
    assert call(api, "GET", path)["shortage"] == "The rest of the list is missing or banned."
    assert "Nothing in this list can play" in api.post(f"{path}/restart", json={"track": 2}).text
    away.rename(songs)
    scanned.add()
    assert call(api, "GET", path)["track"]["id"] == 2


@pytest.mark.parametrize(("path", "key"), [("radios", "seeds"), ("sessions", "tracks")])
def test_a_player_that_is_behind_another_does_not_decide_the_verdict(api, filled, path, key):
    first = call(api, "POST", path, **{key: [1, 2, 3][: 1 if path == "radios" else 3]})
    second = act(api, first, "accept")
    track = second["track"]["id"]
    call(api, "PUT", f"sessions/{first['id']}/progress", track=track, seconds=4, heard=3)
    third = act(api, second, "skip", heard=0, seconds=0)
    undone = act(api, third, "undo")
    assert (undone["undone"]["effect"], undone["seconds"]) == ("skipped", 4)

    jumped = act(api, first, "play", track=12 if path == "radios" else 3, playing=1, heard=12)
    assert act(api, jumped, "undo")["undone"] == {"track": second["track"], "effect": None}


@pytest.mark.parametrize(
    "stretches",
    [[[-1, 2]], [[0, 2**32]], [[0]], [[0, 1, 2]], [["a", 1]], [None], 7, [[0, 1]] * 5001],
    ids=lambda stretches: str(stretches)[:20],
)
def test_bad_stretches_are_refused(api, filled, stretches):
    path = f"sessions/{call(api, 'POST', 'radios', seeds=[1])['id']}"
    body = {"track": 1, "seconds": 1, "stretches": stretches}
    assert api.put(f"{path}/progress", json=body).status_code == 422
    assert api.post(f"{path}/skip", json=body).status_code == 422


def test_only_seconds_that_the_track_has_are_heard(api, filled):
    album = call(api, "POST", "sessions", tracks=[5, 6])
    end = album["track"]["duration"]
    act(api, album, "skip", seconds=1, stretches=[[0, 1], [9, 3], [end - 1, 4e9], [100, 200]])
    assert [(play.verdict, play.heard) for play in filled.history()] == [("skipped", 2)]


def test_a_session_keeps_only_so_many_stretches_and_the_longest(api, filled):
    path = f"sessions/{call(api, 'POST', 'radios', seeds=[1])['id']}/progress"
    call(api, "PUT", path, track=1, seconds=0, stretches=[[10, 11]])
    for start in (0, 5):
        slivers = [[start + n / 1000, start + n / 1000 + 0.0001] for n in range(4000)]
        kept = call(api, "PUT", path, track=1, seconds=0, stretches=slivers)["stretches"]
    assert (len(kept), kept[-1], sorted(kept)) == (MOST_STRETCHES, [10, 11], kept)


def test_verbose_tells_of_each_step(api, filled):
    album = call(api, "POST", "sessions", tracks=[5, 6])
    with terminal_log(verbose=True) as shown:
        for action in ("skip", "undo", "never"):
            act(api, album, action, heard=1)
    lines = shown.getvalue().split(f"{filled.track('id:5').name}: ")[1:]
    assert [line.split()[0] for line in lines] == ["skipped,", "undo", "never"]
