import json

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
