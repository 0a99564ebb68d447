"""From what apps report to verdicts. The shelf's songs last from 6 to 14 seconds."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.errors import LibraryError
from segue.servers.relay import proxy, users
from segue.servers.scrobbles import Playback, Report
from segue.track import Track
from tests.programs import eventually
from tests.servers.relay.apps import App, Front
from tests.servers.stand_in import MediaFile, Reply


@pytest.fixture
def a(song):
    """It lasts 10 seconds."""
    return song["organ8"]


@pytest.fixture
def b(song):
    return song["dance8"]


def verdict(relay, song, user="owner"):
    [found] = [verdict for title, verdict in relay.plays(user) if title == song["title"]]
    return found


@pytest.mark.parametrize("seconds", [0, 2, 6, 9, 12, 600])
def test_time_alone_can_show_a_skip_but_no_yes_since_it_may_be_a_pause(relay, app, a, b, seconds):
    expected = "skipped" if seconds == 2 else None
    app.begin(a, seconds)
    app.begin(b)
    assert relay.plays() == [("organ8", expected), ("dance8", None)]


def test_handing_out_and_streaming_are_not_plays(relay, app, a):
    for each in app.similar(a["id"], 20):
        assert app.get("stream", id=each["id"]).content[:4] == b"fLaC"
        app.wait(1)
    assert relay.plays() == []


def test_a_song_that_is_reported_again_is_one_play(relay, app, a, b, song):
    app.begin(a)
    app.begin(a, 2)
    app.begin(b, 1)
    app.wait(7)  # Paused, which the app does not say.
    app.begin(b, 1)
    app.begin(song["organ1"], 3)
    app.call("scrobble", id=song["organ1"]["id"])  # As Amperfy does, half way.
    app.begin(song["organ1"])
    app.begin(song["organ2"])
    assert [each for _, each in relay.plays()] == ["skipped", None, "accepted", None]


def test_a_song_that_was_heard_out_may_be_passed_over_later(relay, app, a, b, song):
    for each in (a, b, song["organ1"]):
        app.hear_out(each)
    app.begin(a, 1)
    app.begin(song["organ2"])
    assert verdict(relay, a) == "accepted"


def test_going_back_takes_a_skip_back_and_is_none_itself(relay, app, a, b):
    app.begin(a, 1)
    app.begin(b, 1)
    assert verdict(relay, a) == "skipped"
    app.begin(a)
    assert relay.plays() == [("organ8", None)]


@pytest.mark.parametrize(
    ("reports", "expected"),
    [
        ([("paused", 0, 0), ("playing", 0, 2), ("stopped", 2, 1)], "skipped"),
        ([("playing", 0, 2), ("paused", 2, 500), ("playing", 2, 1)], "skipped"),
        ([("playing", 0, 2), ("paused", 2, 500), ("playing", 2, 8)], "accepted"),
        ([("playing", 0, 2), ("paused", 2, 500)], None),
        ([("playing", 0, 2), ("stopped", 2, 500)], None),
        ([("playing", 0, 1), ("playing", 9, 1)], None),
        ([("playing", 0, 9), ("stopped", 9, 500)], "accepted"),
    ],
    ids=["stop between", "pause, skip", "pause, end", "left paused", "stopped", "seek", "end"],
)
def test_playback_reports_count_what_sounded(relay, app, a, b, reports, expected):
    app.report(a, "starting", 0)
    app.begin(a)
    for state, seconds, then in reports:
        app.report(a, state, seconds, then)
    app.report(b, "starting", 0)
    assert verdict(relay, a) == expected


@given(st.lists(st.tuples(st.floats(0.1, 20), st.floats(0, 99)), max_size=5), st.booleans())
def test_what_was_heard_lies_within_the_bounds(stretches, tells_positions):
    """Each stretch is some seconds of sound, and then a pause. The last has none."""
    track, now, heard = Track(id=1, path=None, duration=200), 0, 0

    def report(state):
        return Report("", now, state, heard if tells_positions else None)

    playback = Playback(track, report("playing"))
    for sound, pause in stretches:
        now, heard = now + sound, heard + sound
        if tells_positions:
            playback.update(report("paused"))
        now += pause
        playback.update(report("playing"))
    playback.end(Report("next", now + 5))
    assert playback.least - 1e-6 <= heard + 5 <= playback.most + 1e-6
    if tells_positions:
        assert playback.least == pytest.approx(playback.most)


def test_late_scrobbles_skip_nothing_and_leave_the_song_that_is_on(relay, app, a, b, song):
    app.begin(a, 1)
    late = [song[f"plucked{n}"] for n in range(3)]
    ages = [90_000, 200, 100]
    times = [round(1000 * (relay.clock.now - age)) for age in ages]
    app.call("scrobble", id=[each["id"] for each in late], time=times)
    app.begin(b)
    expected = {"organ8": "skipped", "plucked1": "accepted", "plucked2": "accepted", "dance8": None}
    assert dict(relay.plays()) == expected
    app.call("scrobble", id=a["id"])  # It was sent before the next began, and overtaken.
    assert verdict(relay, a) == "accepted"


def test_a_scrobble_is_a_yes_even_after_a_stop(relay, app, a):
    app.report(a, "starting", 0, 6)
    app.report(a, "stopped", 6)
    app.call("scrobble", id=a["id"])
    assert relay.plays() == [("organ8", "accepted")]


def test_a_scrobble_that_was_overtaken_does_not_steer_a_new_radio(relay, app, a, b):
    app.begin(a, 6)
    first = app.similar(b["id"], 12)[0]
    app.begin(first)
    app.call("scrobble", id=a["id"])
    assert relay.plays() == [("organ8", None), ("dance8", "seed"), (first["title"], None)]


def test_a_song_that_segue_lacks_ends_the_one_before(relay, navidrome, app, a, b):
    unknown = navidrome.add(MediaFile("/music/talk.mp3", "talk", duration=600))
    app.begin(a, 1)
    app.begin({"id": unknown.id}, 8)
    app.begin(b)
    assert relay.plays() == [("organ8", "skipped"), ("dance8", None)]


def test_an_id_that_has_gone_to_another_song_gives_no_verdict(relay, navidrome, app, a):
    navidrome.files[a["id"]] = MediaFile("/a.mp3", "talk", duration=900, id=a["id"])
    app.hear_out(a)
    assert (relay.plays(), relay.syncs) == ([], 1)


def test_two_devices_and_two_apps_of_one_user_skip_nothing(relay, app, a, b, song):
    tablet = App(relay)
    tablet.headers = {"user-agent": "a tablet"}
    app.begin(a, 1)
    App(relay, "another app").begin(song["organ1"], 1)
    tablet.begin(b, 1)
    app.begin(song["organ2"])
    assert [each for _, each in relay.plays()] == [None] * 4


def test_a_name_in_another_case_is_the_same_user_unless_the_server_says_not(relay, navidrome, a, b):
    App(relay, user="Guest").begin(a, 1)
    App(relay, user="GUEST").begin(b)
    assert (verdict(relay, a, "guest"), relay.plays()) == ("skipped", [])

    App(relay, user="Owner").hear_out(a)
    assert relay.plays() == [("organ8", "accepted")]
    navidrome._authenticate = lambda asked: asked["u"]
    navidrome.do_getUser = lambda asked: {"user": {"username": asked["username"]}}
    App(relay, user="Owner").hear_out(b)
    assert relay.plays() == [("organ8", "accepted")]


def test_a_login_counts_only_while_the_server_takes_it(relay, navidrome, a, b):
    app = App(relay, user="guest")
    app.begin(a, 1)
    navidrome.users["guest"] = "new"
    navidrome.requests.clear()
    assert app.answer("scrobble", id=b["id"], submission="false")["error"]["code"] == 40
    assert len(navidrome.requests) == 1  # A server may count failures.
    assert app.answer("getSimilarSongs", id=b["id"])["error"]["code"] == 40
    App(relay, user="guest", password="new").answer("scrobble", id=a["id"], u=["guest", "owner"])
    assert (relay.plays("guest"), relay.plays()) == ([("organ8", None)], [])


def test_an_api_key_names_its_user(relay, navidrome, app, a):
    navidrome._authenticate = lambda asked: {"k": "guest"}[asked["apiKey"]]
    navidrome.do_tokenInfo = lambda asked: {"tokenInfo": {"username": asked.user}}
    app.login = {"apiKey": "k", "v": "1.16.1", "c": "app"}
    app.hear_out(a)
    assert (relay.plays("guest"), relay.plays()) == ([("organ8", "accepted")], [])


def test_one_api_keys_trouble_costs_another_no_verdict(relay, navidrome, a, b):
    navidrome._authenticate = lambda asked: asked["apiKey"]
    navidrome.do_tokenInfo = lambda asked: {"tokenInfo": {"username": asked.user}}
    owner, guest = App(relay), App(relay)
    for app, key in [(owner, "owner"), (guest, "guest")]:
        app.login = {"apiKey": key, "v": "1.16.1", "c": "app"}
        app.begin(a, 1)
    navidrome.interfere = lambda request: Reply(503)
    guest.get("scrobble", id=b["id"], submission="false")
    navidrome.interfere = lambda request: None
    owner.begin(b)
    assert verdict(relay, a) == "skipped"


def test_a_report_that_makes_no_sense_teaches_nothing(relay, app, a, plain_log):
    for position in ("-1", "nan", "1e999"):
        app.get("reportPlayback", mediaId=a["id"], state="?", positionMs=0)
        app.get("scrobble", id=a["id"], submission="false", position=position)
    app.get("scrobble")
    app.get("scrobble", id=a["id"], time="soon")
    app.get("reportPlayback", state="playing")
    assert relay.plays() == []
    assert plain_log.getvalue() == ""


@pytest.mark.parametrize("resumes", [False, True])
def test_segue_restarting_between_two_reports_gives_no_verdict(relay, shelf, app, a, b, resumes):
    app.begin(a, 1)
    with Front(shelf, relay.clock).listening() as again, again.http:
        if resumes:
            App(again).begin(a, 1)
        App(again).begin(b, 1)
    with Front(shelf, relay.clock).listening() as again, again.http:
        App(again).call("scrobble", id=b["id"])
    assert relay.plays() == [("organ8", None), ("dance8", "accepted")]


def test_a_server_that_restarts_costs_an_error_and_no_verdict(relay, navidrome, app, a, b, song):
    guest = App(relay, user="guest")
    guest.begin(a)
    app.begin(a, 1)
    navidrome.stop()
    error = app.answer("scrobble", id=b["id"], submission="false")["error"]
    assert error["message"].startswith("Segue's relay cannot reach the music server.")
    assert b'status="failed"' in app.get("getSimilarSongs", id=a["id"]).content
    assert app.get("stream", id=b["id"]).status_code == 502
    assert relay.http.get(f"{relay.url}/app/").status_code == 502
    navidrome.start()
    app.wait(1)
    guest.begin(b)
    app.begin(song["organ1"], 1)
    app.begin(song["organ2"])
    assert relay.plays() == [("organ8", None), ("organ1", "skipped"), ("organ2", None)]
    assert verdict(relay, a, "guest") == "skipped"


@pytest.mark.parametrize("failing", ["server", "library"])
def test_a_report_that_is_lost_leaves_no_verdict(relay, navidrome, app, a, b, monkeypatch, failing):
    def refuse(*_):
        raise LibraryError("It is locked.")

    app.report(a, "starting", 0, 1)
    with monkeypatch.context() as patch:
        if failing == "server":
            patch.setattr(navidrome, "interfere", lambda request: Reply(500))
        else:
            patch.setattr(relay.library.sessions, "account", refuse)
        app.get("reportPlayback", mediaId=a["id"], state="paused", positionMs=1000)
    app.wait(8)
    app.report(b, "starting", 0)
    assert verdict(relay, a) is None


@pytest.mark.parametrize("reply", [Reply(500), Reply(200, {"subsonic-response": {}}), Reply(0)])
def test_a_song_that_would_not_play_was_not_skipped(relay, navidrome, app, a, b, reply):
    navidrome.interfere = lambda request: reply if "stream" in request.path else None
    app.get("stream", id=a["id"])
    app.begin(a, 1)
    app.begin(b)
    assert verdict(relay, a) is None


def test_a_server_that_hangs_costs_an_error_and_no_verdict(
    relay, navidrome, app, a, b, monkeypatch
):
    over, hung = threading.Event(), []
    app.report(a, "starting", 0)
    navidrome.interfere = lambda request: hung.append(request) or (over.wait() and Reply(0))
    try:
        waiting = threading.Thread(target=app.get, args=["stream"], kwargs={"id": a["id"]})
        waiting.start()
        eventually(lambda: hung)
        hang, navidrome.interfere = navidrome.interfere, lambda request: None
        app.wait(9)  # Of silence, which would otherwise be a yes.
        app.begin(b, 1)
        assert verdict(relay, a) is None

        navidrome.interfere = hang
        for module in (users, proxy):
            monkeypatch.setattr(module, "TIMEOUT", 0.05)
        for name in ("ping", "getSimilarSongs2", "scrobble"):
            assert "no answer" in app.answer(name, id=b["id"])["error"]["message"]
        assert app.get("stream", id=b["id"]).status_code == 504
        assert verdict(relay, b) is None
    finally:
        over.set()
    waiting.join()
