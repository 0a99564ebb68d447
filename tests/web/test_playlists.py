"""The API for saved playlists and drafts. The page's tests go its usual ways."""

import os

import pytest

from segue.web.api.common import HTTP_FILTERS
from tests.music import song, write


def create(api, **body):
    return api.post("playlists", json=body).raise_for_status().json()


def test_a_request_gives_what_the_library_would(api, filled):
    options = {"n": 5, "order": "arc", "random_seed": 3}
    made = create(
        api, request={**options, "filters": {"exclude_genre": ["org"], "energy": ["0-1"]}}
    )
    expected = filled.playlist(**options, exclude_genre="organ", energy="0-1")
    assert [row["track"]["id"] for row in made["rows"]] == [track.id for track in expected]
    again = api.put(f"playlists/{made['id']}/request", json=made["recipe"]["request"]).json()
    assert again == made


def test_a_list_of_ids_is_one_seed_that_leads_to_other_music(api, filled):
    made = create(api, request={"seeds": [[1, 2, 3]], "n": 5})
    assert (made["name"], made["recipe"]["request"]["seeds"]) == ("Like 3 songs", [[1, 2, 3]])
    assert len({row["track"]["id"] for row in made["rows"]} - {1, 2, 3}) == 4


@pytest.mark.parametrize("place", ["seeds", "unlike", "within", "exclude_within", "rules"])
def test_no_file_is_read_by_name(api, filled, twelve_songs, place):
    named = str(twelve_songs / "organ" / "0.flac")
    request = {place: named if place == "rules" else [named]}
    request = request if place in ("seeds", "unlike") else {"filters": request}
    made = create(api, request={})
    for answer in (
        api.post("playlists", json={"request": request}),
        api.put(f"playlists/{made['id']}/request", json=request),
    ):
        assert (answer.status_code, "in place of" in answer.text) == (400, True)


def test_a_folder_whose_name_is_not_utf_8_stays_in_the_request(api, scanned, songs):
    folder = songs / os.fsdecode(b"caf\xe9")
    write(songs / "new" / "a.flac", song(seed=77))
    (songs / "new").rename(folder)
    scanned.add()
    path = f"playlists/{scanned.playlist(folder=folder, save='x').details.id}"
    request = api.get(path).json()["recipe"]["request"]
    assert len(api.put(f"{path}/request", json=request | {"n": 2}).json()["rows"]) == 1
    assert scanned.saved_playlist("x").details.request["filters"] == {"folder": [str(folder)]}


def test_refusals_speak_of_the_page_and_not_of_the_command_line(api, filled, tmp_path):
    saved = filled.playlist("id:1", 3, save="x")
    filled.export(saved, tmp_path / "x.m3u")
    (tmp_path / "x.m3u").write_text("http://radio.example/stream\n")
    path, draft = f"playlists/{saved.details.id}", f"playlists/{create(api, tracks=[1])['id']}"
    requests = [
        {"filters": {"vocals": True}},
        {"filters": {"sounds": ["instrumental"]}},
        {"filters": {"rating": ["5"]}},
        {"seeds": [1, 1], "order": "path"},
        {"seeds": [1], "unlike": [99]},
        {"method": "moc"},
    ]
    answers = [api.post("playlists", json={"request": request}) for request in requests] + [
        api.post("playlists", json={}),
        api.post(f"{path}/refresh", json={}),
        api.post(f"{path}/export", json={"relative_to": "/", "prefix": "/=/x"}),
        api.put(f"{draft}/request", json={}),
        api.patch(draft, json={"name": " "}),
        api.get("playlists/999"),
    ]
    for answer in answers:
        assert 400 <= answer.status_code < 500
        assert "--" not in answer.text
        assert "segue " not in answer.text
    assert api.get(path).json()["has_conflicts"]
    assert not api.post(f"{path}/refresh", json={"overwrite": True}).json()["has_conflicts"]


def test_a_forgotten_track_does_not_block_an_export(api, filled):
    filled.forget("id:2")
    answer = api.post("playlists/export", json={"tracks": [1, 2, 3]})
    assert answer.content == filled.export(filled.tracks_by_id([1, 3]))


def test_a_filter_lacks_the_model_by_what_it_declares_and_not_by_its_help(api, filled, monkeypatch):
    for name, words in [("vocals", "Keep to singing."), ("year", "It never needs the model.")]:
        monkeypatch.setitem(HTTP_FILTERS, name, HTTP_FILTERS[name]._replace(help=words))
    offered = api.get("filters").json()
    assert (offered["vocals"]["lacks"], offered["year"]["lacks"]) == ("model", None)
