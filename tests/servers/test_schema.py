import pytest
from jsonschema import ValidationError

from segue.errors import LoginError
from tests.servers.fixtures import connect
from tests.servers.schema import parameters, validate

COMMON = {"u", "t", "s", "p", "v", "c", "f"}


def test_both_sides_of_the_stand_ins_talk_follow_the_schema(shelf, navidrome, tmp_path):
    def record(request):
        talk.append((request, reply := navidrome.answer(request)))
        return reply

    talk, navidrome.interfere = [], record
    navidrome.files = dict(list(navidrome.files.items())[::4])
    file = next(iter(navidrome.files.values()))
    file.opinions = {"owner": {"rating": 3, "starred": True}}
    with pytest.raises(LoginError):
        shelf.connect(navidrome.url, "owner", "guess")
    connect(shelf, navidrome)
    for name in ("A", "a"):
        shelf.upload(shelf.tracks_of(file.title), name)
    navidrome.call("scrobble", id=file.id)
    navidrome.call(
        "reportPlayback", mediaId=file.id, mediaType="song", positionMs=5, state="paused"
    )
    navidrome.call("getArtist", id=file.artist_id)
    navidrome.call("getOpenSubsonicExtensions")
    navidrome.songs()
    with shelf.servers.client() as client:
        client.now_playing()
        client.delete_playlist(client.playlists()[0].id)

    calls = set()
    for request, reply in talk:
        calls.add(call := request.path.removeprefix("/rest/").removesuffix(".view"))
        validate(call, reply.body)
        known = parameters(call)
        assert {*filter(known.get, known)} <= request.parameters.keys() - COMMON <= known.keys()
    assert len(calls) == 15


def test_the_schema_can_refuse(navidrome):
    answer = navidrome.call("getSong", id=navidrome.titled("organ0").id)
    validate("getSong", {"subsonic-response": answer})
    answer["song"]["id"] = 7
    with pytest.raises(ValidationError):
        validate("getSong", {"subsonic-response": answer})
