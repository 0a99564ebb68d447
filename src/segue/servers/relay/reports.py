"""What apps say they are playing: `scrobble` and `reportPlayback`."""

from itertools import zip_longest

from segue.servers.audience import Audience
from segue.servers.playback import Playback, Report, State
from segue.servers.relay.call import Call
from segue.servers.relay.caller import claimant
from segue.servers.relay.failures import Outages
from segue.servers.relay.visible import Visible
from segue.track import Track

REPORTS = "scrobble", "reportplayback"

_MOST_SCROBBLES = 200
_STATES: dict[str, State] = {
    "starting": "playing",
    "playing": "playing",
    "paused": "paused",
    "stopped": "stopped",
}


def learn(audience: Audience, outages: Outages, visible: Visible, call: Call) -> None:
    """Tell the caller's listener. Raise ValueError or KeyError if the call makes no sense."""
    listener = audience.listener("relay", visible.caller.name, visible.caller.app)

    def track_of(song: str) -> Track | None:
        """The server is asked once for each play, since the id may be new or another song's."""
        playback = listener.playback
        return playback.track if playback and playback.song == song else visible.track(song)

    def was_disturbed(playback: Playback) -> bool:
        return outages.disturbed(claimant(call), playback.song, playback.began)

    with listener.lock:
        if call.name == "scrobble" and call.get("submission").lower() not in ("false", "0"):
            played = list(zip_longest(call.parameters["id"], call.parameters.get("time", [])))
            for song, milliseconds in played[-_MOST_SCROBBLES:]:
                if song and (track := track_of(song)):
                    listener.scrobble(track, _seconds(milliseconds) or call.at, call.at)
        else:
            report = _report(call)
            is_song = call.get("mediaType", "song") == "song"
            listener.hear(report, track_of(report.song) if is_song else None, was_disturbed)


def _report(call: Call) -> Report:
    headers = call.request.headers
    device = headers.get("x-nd-client-unique-id") or f"{call.peer} {headers.get('user-agent')}"
    if call.name == "scrobble":
        # Navidrome takes a position here too, but such apps do not say when they pause.
        song, delay = call.parameters["id"][0], call.number("position", 0)
        return Report(song, call.at, delay=delay, device=device, will_scrobble=True)
    state, position = _STATES[call.get("state")], call.number("positionMs", 0) / 1000
    rate = call.number("playbackRate", 1) or 1
    return Report(call.parameters["mediaId"][0], call.at, state, position, rate, device=device)


def _seconds(milliseconds: str | None) -> float:
    """Some apps and libraries send seconds, against the protocol."""
    time = float(milliseconds or 0)
    return time / 1000 if time > 1e11 else time
