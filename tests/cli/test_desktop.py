import json
import subprocess
import sys

import pytest

from segue.web import desktop
from tests.programs import eventually, require, run_segue

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it is for Linux desktops")


def test_the_entry_comes_and_goes_even_with_no_desktop_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert run_segue(tmp_path, "desktop", "install").returncode == 0
    assert "Name=Play similar with Segue" in desktop.entry_path().read_text().splitlines()
    assert run_segue(tmp_path, "desktop", "uninstall").returncode == 0
    assert not desktop.entry_path().exists()


def test_the_default_player_stays_though_it_was_never_chosen(tmp_path, monkeypatch):
    (system := tmp_path / "applications").mkdir()
    entry = "[Desktop Entry]\nType=Application\nName=Old\nExec=true\nMimeType=audio/mpeg;\n"
    (system / "old.desktop").write_text(entry)
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    monkeypatch.setattr(desktop, "TYPES", ["audio/mpeg"])
    desktop.install(tmp_path)
    query = [require("xdg-mime"), "query", "default", "audio/mpeg"]
    assert subprocess.check_output(query, text=True).strip() == "old.desktop"


def test_odd_paths_reach_the_program_as_they_are(tmp_path, monkeypatch):
    program, log = tmp_path / "my python", tmp_path / "arguments"
    script = f"import json, sys; open({str(log)!r}, 'w').write(json.dumps(sys.argv[1:]))"
    program.write_text(f"#!{sys.executable}\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(desktop, "TYPES", [])
    library, file = tmp_path / '100%f "$HOME" `a` \\ é\nb', tmp_path / "it's $1.mp3"
    desktop.install(library)
    subprocess.run([require("gio"), "launch", desktop.entry_path(), file], check=True)
    arguments = json.loads(eventually(lambda: log.exists() and log.read_text()))
    assert arguments[-4:] == [str(library), "play", "--no-terminal", str(file)]
