import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from segue import Library
from segue.errors import NoModelError
from tests.music import song, write
from tests.programs import eventually
from tests.web.conftest import running


def ids(tracks):
    return [track["id"] for track in tracks]


def start(api, **body):
    return api.post("radios", json=body).raise_for_status().json()


def act(api, radio, action, **more):
    body = {"track": radio["track"]["id"], **more}
    answer = api.post(f"radios/{radio['id']}/{action}", json=body)
    return answer.raise_for_status().json()


def outlook(api, radio):
    return api.get(f"radios/{radio['id']}").raise_for_status().json()


def trail(api, radio):
    return [(step["track"]["id"], step["verdict"]) for step in outlook(api, radio)["trail"]]


def test_search_goes_by_the_beginnings_of_words_and_comes_in_pages(api, filled):
    found = api.get("tracks", params={"q": "ETU org"}).json()
    assert [track["title"] for track in found["tracks"]] == [f"Étude organ{n}" for n in range(4)]
    pages = [api.get("tracks", params={"offset": n, "limit": 6}).json() for n in (0, 6)]
    assert [page["more"] for page in pages] == [True, False]
    assert ids(pages[0]["tracks"] + pages[1]["tracks"]) == list(range(1, 13))
    assert api.get("tracks", params={"q": '" OR *'}).json()["more"] is False


def test_an_empty_library_answers(api):
    assert api.get("tracks").json() == {"tracks": [], "more": False}
    assert api.get("suggestions").json() == []
    assert api.get("map").json() == {"version": None, "drawing": False, "error": None}


def test_a_name_that_is_not_utf_8_is_shown_and_played(api, empty_library, tmp_path):
    path = write(tmp_path / "music" / "a.flac", song())
    path = path.rename(path.with_name(os.fsdecode(b"caf\xe9.flac")))
    empty_library.add([path])
    assert api.get("tracks/1").json()["title"] == "caf\ufffd"
    assert api.get("tracks/1/audio").content == path.read_bytes()


def test_the_radio_does_what_its_outlook_said(api, filled):
    radio = start(api, seeds=[1])
    assert radio["track"]["id"] == 1
    for action in ("accept", "skip", "accept", "skip"):
        ahead = outlook(api, radio)
        promised = ahead["after_skip"] if action == "skip" else ahead["upcoming"][0]["track"]
        radio = act(api, radio, action)
        assert radio["track"] == promised


def test_looking_ahead_changes_no_choice(api, filled, database):
    def played(look):
        database.rows("DELETE FROM plays")
        radio = start(api, seeds=[1])
        for action in ("skip", "accept", "skip", "more", "skip", "undo", "accept", "fail", "skip"):
            look(api, radio)
            radio = act(api, radio, action)
        return trail(api, radio)

    assert played(outlook) == played(lambda *_: None)


def test_a_skip_takes_the_promised_track_without_choosing_again(api, filled, monkeypatch):
    radio = act(api, start(api, seeds=[1]), "accept")
    promised = outlook(api, radio)["after_skip"]
    monkeypatch.delattr("segue.radio.radio.Radio.choices")
    assert act(api, radio, "skip")["track"] == promised


def test_a_promised_track_that_was_barred_since_does_not_play(api, filled):
    radio = start(api, seeds=[1])
    promised = outlook(api, radio)["after_skip"]["id"]
    api.put(f"never/{promised}")
    assert act(api, radio, "skip")["track"]["id"] not in (1, promised)
    assert set(ids(api.get("suggestions").json())) == set(range(1, 13)) - {promised}


def test_a_failure_is_no_verdict_and_a_repeated_skip_is_one(api, filled):
    second = act(api, start(api, seeds=[1]), "accept")
    third = act(api, second, "fail")
    fourth = act(api, third, "skip")
    assert act(api, third, "skip") == fourth
    assert [verdict for _, verdict in trail(api, fourth)] == ["seed", "skipped", None]


def test_undo_takes_back_never(api, filled):
    second = act(api, start(api, seeds=[1]), "accept")
    third = act(api, second, "never")
    assert api.get("library").json()["never"] == [second["track"]]
    assert act(api, third, "undo") == second
    assert filled.never_tracks() == []


def test_a_radio_that_runs_out_says_why(api, filled):
    radio = start(api, seeds=[1])
    for _ in range(12):
        radio = act(api, radio, "accept")
    assert radio["track"] is None
    assert outlook(api, radio)["shortage"]


def test_listeners_at_once_each_have_their_own_radio(api, filled):
    def listen(number):
        radio = start(api, seeds=[1 + number % 12])
        played = [radio["track"]["id"]]
        for _ in range(3):
            radio = act(api, radio, "skip")
            played.append(radio["track"]["id"])
        return played, [track_id for track_id, _ in trail(api, radio)]

    with ThreadPoolExecutor(20) as pool:
        for played, seen in pool.map(listen, range(20)):
            assert played == seen


def test_a_radio_is_kept_as_a_station_with_what_it_learned(api, filled):
    radio = act(api, act(api, act(api, start(api, seeds=[1]), "accept"), "skip"), "accept")
    before = trail(api, radio)
    api.put(f"radios/{radio['id']}/station", json={"name": "AC/DC?"}).raise_for_status()
    assert trail(api, radio) == before
    assert len(filled.history()) == len(before)
    act(api, radio, "skip")
    [station] = api.get("stations").json()
    assert (station["name"], station["accepted"], station["skipped"]) == ("AC/DC?", 2, 2)

    other = start(api, seeds=[9])
    assert api.put(f"radios/{other['id']}/station", json={"name": "ac/dc?"}).status_code == 400
    resumed = start(api, station=station["id"])
    assert dict(before).get(resumed["track"]["id"], "new") in ("new", "accepted")
    path = f"stations/{station['id']}"
    api.patch(path, json={"name": "Evening"}).raise_for_status()
    assert outlook(api, resumed)["name"] == "Evening"
    assert ids(api.get(f"{path}/export?format=json").json()) == [before[0][0], before[2][0]]
    api.delete(path).raise_for_status()
    assert outlook(api, act(api, resumed, "skip"))["station"] is None


def test_naming_a_resumed_station_keeps_all_that_it_has(api, filled):
    radio = act(api, start(api, seeds=[1], filters={"exclude_folder": ["organ"]}), "accept")
    api.put(f"radios/{radio['id']}/station", json={"name": "One"}).raise_for_status()
    resumed = start(api, station=filled.stations()[0].id)
    plays = filled.history("one")
    api.put(f"radios/{resumed['id']}/station", json={"name": "Two"}).raise_for_status()
    assert filled.history("two") == plays == filled.history()
    assert "organ" not in {track.genre for track in filled.radio(station="two").choices(12)}


def test_the_seconds_heard_decide_the_verdict(api, filled):
    radio = act(api, start(api, seeds=[1]), "accept")
    for action, heard in [("skip", 11), ("skip", 7), ("skip", 1), ("accept", 1), ("skip", 0)]:
        radio = act(api, radio, action, heard=heard)
    verdicts = [verdict for _, verdict in trail(api, radio)]
    assert verdicts == ["seed", "accepted", None, "skipped", None, None]


def test_a_radio_goes_on_after_a_restart_until_it_is_stopped(filled):
    with running(filled) as api:
        radio = act(api, start(api, seeds=[1], weights={"rhythm": 3}), "accept")
        before = outlook(api, radio)
    with Library(filled.folder) as restarted, running(restarted) as api:
        assert outlook(api, radio) == before
        assert act(api, radio, "skip")["track"] == before["after_skip"]
        assert [verdict for _, verdict in trail(api, radio)] == ["seed", "skipped", None]
        api.delete(f"radios/{radio['id']}").raise_for_status()
        assert api.get(f"radios/{radio['id']}").status_code == 410
        assert len(restarted.history()) == 3


def test_a_radio_goes_on_when_its_track_is_forgotten(api, filled):
    radio = act(api, start(api, seeds=[1]), "accept")
    filled.forget(f"id:{radio['track']['id']}")
    assert act(api, radio, "skip")["track"]["id"] not in (1, radio["track"]["id"])


def test_never_in_a_tab_that_is_behind_still_bans(api, filled):
    second = act(api, start(api, seeds=[1]), "accept")
    third = act(api, second, "accept")
    assert act(api, second, "never") == third
    assert [track.id for track in filled.never_tracks()] == [second["track"]["id"]]


def test_playlists_are_those_of_the_library(api, filled):
    def made(kind, **body):
        return ids(api.post(f"playlists/{kind}", json=body).raise_for_status().json()["tracks"])

    options = {"n": 6, "weights": {"rhythm": 3}}
    expected = filled.playlist("id:1", exclude_genre="organ", **options)
    chosen = made("similar", seeds=[1], filters={"exclude_genre": ["organ"]}, **options)
    assert chosen == [track.id for track in expected]
    assert made("path", first=1, last=9, n=5) == [t.id for t in filled.path("id:1", "id:9", 5)]
    assert api.post("playlists/export", json={"tracks": chosen}).content == filled.export(expected)
    api.put("never/2")
    assert sorted(made("sort", tracks=[1, 2, 5, 9])) == [1, 5, 9]


def test_a_scan_reports_failed_and_missing_files_and_the_map_follows(api, scanned, songs):
    (songs / "broken.mp3").write_text("not music")
    shutil.rmtree(songs / "dance")
    assert api.post("scan", json={"paths": [songs.as_uri()]}).json()["scan"]["running"]
    eventually(lambda: not api.get("status").json()["scan"]["running"])
    overview = api.get("library").json()
    assert overview["counts"] == {"tracks": 8, "missing": 4, "failed": 1, "never": 0}
    assert api.get("status").json()["missing"] == 4
    assert "not audio" in overview["failed"][0]["reason"]

    eventually(lambda: api.get("map").json()["version"] is not None)
    data = api.get("map/points").content
    assert np.frombuffer(data, "<u4", 9).tolist() == [8, *(t.id for t in scanned.tracks())]
    names = json.loads(data[4 + 13 * 8 :])
    assert [names[code] for code in data[4 + 12 * 8 :][:8]] == [t.genre for t in scanned.tracks()]


def test_one_error_names_a_button_in_the_page_and_a_command_elsewhere(api, filled):
    answer = api.post("radios", json={"seeds": [1], "filters": {"vocals": True}})
    assert answer.json()["detail"] == "This needs the model. Install it under Library."
    with pytest.raises(NoModelError, match=r"Run: segue model install$"):
        filled.playlist("id:1", vocals=True)


def test_a_job_names_a_button_too(api):
    api.post("scan", json={})
    error = eventually(lambda: api.get("status").json()["scan"]["error"])
    assert error == "No music has been added yet. Add a folder under Library."


def test_a_stored_failure_loses_its_command(api, empty_library, workers, tmp_path):
    def time_out(future):
        raise TimeoutError

    workers.result = time_out
    [failure] = empty_library.add([write(tmp_path / "a.flac", song(seconds=6))]).failures
    assert "--retry" in failure.reason
    assert api.get("library").json()["failed"][0]["reason"] == "it took too long"


ODD_PATHS = [
    "",
    " ",
    "music",
    "/\0",
    "/\ud800",
    "~\ud800",
    "~nonesuch",
    "file://%00",
    "/" + "x" * 9000,
]


def test_an_odd_path_gets_a_message_and_changes_nothing(api, filled):
    before = filled.folders(), filled.count()
    for path in ODD_PATHS:
        bodies = {
            "scan": {"paths": [path]},
            "removals/preview": {"folder": path},
            "removals": {"folder": path, "tracks": 12, "history": 0},
            "model": {"source": path},
        }
        for route, body in bodies.items():
            headers = {"content-type": "application/json"}
            answer = api.post(route, content=json.dumps(body), headers=headers)
            assert answer.is_client_error, (route, ascii(path[:20]))
            assert isinstance(answer.json()["detail"], str)
    assert (filled.folders(), filled.count()) == before


def test_a_server_that_is_not_connected_gets_a_message(api):
    for answer in (api.post("connections/7/sync"), api.delete("connections/7")):
        assert answer.status_code == 400
        assert "connected" in answer.json()["detail"]
