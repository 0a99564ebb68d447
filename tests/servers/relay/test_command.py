"""`segue serve --relay` and `--plugin`, as a user runs them."""

import os
import signal
import socket
import subprocess

import httpx
import pytest

from tests.programs import AS_IN_A_TERMINAL, SEGUE, eventually, run_segue
from tests.servers.fixtures import connect
from tests.servers.relay.apps import App, Front


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it needs signals")
def test_it_serves_all_three_and_each_token_opens_its_own_door(shelf, navidrome):
    shelf.sync(connect(shelf, navidrome, playlists=False))
    ports = ["--port", "0", "--relay", "0", "--plugin", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [*SEGUE, "--library", shelf.folder, "serve", *ports]
    front, seed = Front(shelf), navidrome.titled("organ1")
    with front.http as http, subprocess.Popen(command, **pipes, **AS_IN_A_TERMINAL) as process:
        try:
            link, front.url, plugin, token = (process.stdout.readline().split()[-1] for _ in "1234")
            player, own = link.split("/?token=")
            assert len(App(front).similar(seed.id, 4)) == 4
            for url, opens in [
                (f"{plugin}/api/similar_tracks?item_id={seed.id}", token),
                (f"{player}/api/tracks", own),
            ]:
                for each in (token, own):
                    answer = http.get(url, headers={"authorization": f"Bearer {each}"})
                    assert answer.status_code == (200 if each == opens else 401)
            assert (shelf.folder / "plugin-token").stat().st_mode & 0o777 == 0o600

            eventually(lambda: shelf.connections()[0].refreshed)
            navidrome.renumber()
            eventually(lambda: App(front).similar(seed.id, 4), 120)
            listed = http.get(
                f"{player}/api/connections", headers={"authorization": f"Bearer {own}"}
            )
            assert listed.json()[0]["sync"]  # The page and the relay share one queue.
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    with pytest.raises(httpx.ConnectError):
        httpx.get(front.url, trust_env=False)


@pytest.mark.slow
def test_it_says_what_is_missing(shelf, navidrome, jellyfin):
    def complaint(*options):
        done = run_segue(shelf.folder, "serve", "--port", "0", *options)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    assert "segue connect" in complaint("--relay", "0")
    connect(shelf, jellyfin)
    assert "--plugin" in complaint("--relay", "0")
    connect(shelf, navidrome)
    assert "--server" in complaint("--plugin", "0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in complaint("--relay", str(taken.getsockname()[1]))
