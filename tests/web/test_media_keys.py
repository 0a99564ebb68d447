"""Media keys as a Linux desktop sends them: over D-Bus (MPRIS) to the page's Media Session."""

import os
import re
import subprocess
from contextlib import closing

import pytest

from tests.programs import eventually, require
from tests.web.listener import Listener
from tests.web.site import Site

# Unlike the usual session bus, it starts no other programs.
BUS = """<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
PLAYER = "org.mpris.MediaPlayer2.Player"


@pytest.fixture
def bus(tmp_path):
    """The address of a bus of the test's own."""
    (config := tmp_path / "bus.conf").write_text(BUS)
    command = [require("dbus-daemon"), "--config-file", config, "--nofork", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        yield daemon.stdout.readline().strip()
        daemon.terminate()


@pytest.fixture
def site_on_bus(bus, browser, filled, tmp_path):
    chromium = browser.browser_type.launch(
        executable_path=require("chromium"),
        args=["--disable-gpu", "--autoplay-policy=no-user-gesture-required"],
        env=os.environ | {"DBUS_SESSION_BUS_ADDRESS": bus},
    )
    with closing(chromium), closing(Site.copy_of(filled, chromium, tmp_path / "served")) as site:
        yield site
    assert site.problems == []


def test_the_desktop_shows_the_track_and_its_keys_drive_the_player(bus, site_on_bus):
    def send(name, *message):
        command = [require("dbus-send"), f"--bus={bus}", "--print-reply", f"--dest={name}"]
        return subprocess.run([*command, *message], capture_output=True, text=True).stdout

    def find_player():
        names = send("org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
        return re.search(r'org\.mpris[^"]+', names)

    def call(*message):
        return send(player, "/org/mpris/MediaPlayer2", *message)

    def shows(*texts):
        everything = "org.freedesktop.DBus.Properties.GetAll", f"string:{PLAYER}"
        eventually(lambda: all(f'"{text}"' in call(*everything) for text in texts))

    listener = Listener(site_on_bus.open())
    listener.start_radio("organ1")
    player = eventually(find_player)[0]
    shows(seed := "Étude organ1", "Organ Band 1", "Playing")
    call(f"{PLAYER}.PlayPause")
    shows("Paused")
    assert not listener.is_sounding
    call(f"{PLAYER}.PlayPause")
    shows("Playing")

    call(f"{PLAYER}.Next")
    eventually(lambda: listener.title.inner_text() != seed)
    shows(skipped := listener.hear(), "Playing")
    call(f"{PLAYER}.Next")
    eventually(lambda: listener.verdicts == ["seed", "skipped", None])
    shows(listener.hear(), "Playing")
    call(f"{PLAYER}.Previous")
    shows(skipped, "Playing")
    assert listener.verdicts == ["seed", None]

    call(f"{PLAYER}.Seek", "int64:7000000")
    eventually(lambda: listener.second >= 7)
    call(f"{PLAYER}.Previous")
    eventually(lambda: listener.second < 5)
    assert listener.title.inner_text() == skipped
