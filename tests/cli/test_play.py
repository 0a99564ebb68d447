import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import psutil
import pytest

from tests.music import song, write
from tests.programs import AS_IN_A_TERMINAL, SEGUE, eventually, run_segue

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="it needs signals and scripts"),
]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Return the links that the browser has been started with."""
    log, browser = tmp_path / "opened", tmp_path / "browser"
    log.touch()
    browser.write_text(f'#!/bin/sh\necho "$1" >> "{log}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    return lambda: log.read_text().split()


@contextmanager
def started(library, *arguments):
    """Yield a server's process, its link, and a client that has its token."""
    command = [*SEGUE, "--library", library, *arguments, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **AS_IN_A_TERMINAL, **pipes) as process:
        try:
            link = process.stdout.readline().strip()
            address, _, token = link.partition("#")[0].partition("?token=")
            options = {"headers": {"authorization": f"Bearer {token}"}, "trust_env": False}
            with httpx.Client(base_url=f"{address}api", timeout=60, **options) as api:
                api.get("ping").raise_for_status()
                yield process, link, api
        finally:
            process.kill()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_serve_prints_its_link_and_ends_when_asked(tmp_path):
    with started(tmp_path, "serve") as (process, link, api):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=\w{64}", link)
        api.post("quit").raise_for_status()
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)


def test_a_port_that_is_taken_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_segue(tmp_path, "serve", "--port", str(taken.getsockname()[1]))
    assert done.returncode == 1
    assert re.fullmatch(r"segue: Cannot listen .*: address already in use\.\n", done.stderr)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_scan_ends_quietly_with_its_server(tmp_path, twelve_songs, opened, stop):
    for number in range(1000):
        (link := tmp_path / "music" / f"{number}.flac").parent.mkdir(exist_ok=True)
        link.write_bytes((twelve_songs / "organ" / "0.flac").read_bytes()[: 30_000 + number])
    with started(tmp_path / "library", "play", tmp_path / "music") as (process, _, api):
        eventually(lambda: api.get("status").json()["scan"]["done"])
        children = psutil.Process(process.pid).children(recursive=True)
        assert children
        os.killpg(process.pid, stop)
        assert process.communicate(timeout=60)[1].splitlines()[2:] == []  # After its greeting.
        assert process.returncode == (130 if stop == signal.SIGINT else -stop)
        eventually(lambda: all(map(is_gone, children)))


def test_a_second_play_uses_the_running_server(scanned, tmp_path, opened):
    outside = write(tmp_path / "outside.flac", song("organ", 9))
    with started(scanned.folder, "serve") as (_, link, api):
        assert run_segue(scanned.folder, "play", outside).stdout == f"{link}#play=13\n"
        [ticketed] = opened()
        assert ticketed.endswith("#play=13")
        assert link not in ticketed
        assert httpx.get(ticketed, trust_env=False).status_code == 200

        write(tmp_path / "more" / "a.flac", song("dance", 9))
        assert run_segue(scanned.folder, "play", tmp_path / "more").returncode == 0
        eventually(lambda: api.get("status").json()["tracks"] == 14)

        assert run_segue(scanned.folder, "play", "no such song").returncode == 1
        assert run_segue(scanned.folder, "play", "--no-terminal", "no such song").stdout == ""
        assert "#notice=No+file" in opened()[-1]


def test_a_folder_that_cannot_be_reached_is_named_and_the_player_opens(scanned, songs, opened):
    def notice():
        return parse_qs(urlsplit(opened()[-1]).fragment)["notice"][0]

    away = songs.rename(songs.with_name("away"))
    with started(scanned.folder, "play", songs) as (_, _, api):
        eventually(opened)
        assert notice().startswith(f"The folder {songs} is not there.")
        eventually(lambda: api.get("status").json()["missing"] == 12)

        songs.mkdir()  # As a drive's mount point is left.
        assert f"{songs} is empty" in run_segue(scanned.folder, "play", songs).stderr
        assert run_segue(scanned.folder, "play", "~/Musik").returncode == 0
        assert notice().startswith(f"The folder {Path.home() / 'Musik'} is not there.")
        assert run_segue(scanned.folder, "play", away / "gone.flac").returncode == 1
    assert list(scanned.folders()) == [songs]


def test_play_rescans_a_running_player_and_serve_says_that_there_is_one(scanned, songs, opened):
    with started(scanned.folder, "serve") as (_, link, api):
        (songs / "organ" / "0.flac").unlink()
        assert run_segue(scanned.folder, "play").returncode == 0
        eventually(lambda: api.get("status").json()["scan"]["vanished"] == 1)
        with started(scanned.folder, "serve") as (second, _, _):
            assert f"already running at {link.partition('?')[0]}" in second.stderr.readline()


def test_a_watching_server_follows_the_music(scanned, songs):
    (songs / "organ" / "0.flac").unlink()
    with started(scanned.folder, "serve", "--watch") as (process, _, api):
        eventually(lambda: api.get("status").json()["missing"] == 1)
        write(songs / "more" / "a.flac", song("dance", 9))
        eventually(lambda: api.get("status").json()["scan"]["new"] == 1)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        eventually(lambda: all(map(is_gone, children)))
    assert scanned.count() == 12


def test_help_does_not_load_the_server():
    script = "import sys, segue.cli.commands.play, segue.cli.commands.desktop; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"fastapi", "uvicorn", "av", "watchfiles"} & set(loaded)
