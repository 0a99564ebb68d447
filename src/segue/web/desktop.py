"""The entry that offers Segue in Linux file managers, by the freedesktop.org specifications."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path

from segue.errors import InputError
from segue.paths import replacing

NAME = "segue.desktop"
_SUBTYPES = """aac flac mp4 mpeg ogg vnd.wave x-aiff x-ape x-flac x-flac+ogg x-m4a x-ms-wma
    x-musepack x-opus+ogg x-vorbis+ogg x-wav x-wavpack"""
TYPES = [f"audio/{subtype}" for subtype in _SUBTYPES.split()]


def entry_path() -> Path:
    return user_data_path() / "applications" / NAME


def install(library_folder: Path) -> None:
    if sys.platform in ("win32", "darwin"):
        raise InputError("This is for Linux desktops. Start the player with: segue play")
    players = {media_type: _default_for(media_type) for media_type in TYPES}
    program = [sys.executable, "-P", "-m", "segue", "--library", str(library_folder)]
    fields = {
        "Type": "Application",
        "Name": "Play similar with Segue",
        "Comment": "Play music that sounds like this",
        "Icon": _escaped(str(Path(__file__).with_name("static") / "icon.svg")),
        "Exec": _escaped(" ".join(map(_quoted, program))) + " play --no-terminal %f",
        "Terminal": "false",
        "Categories": "AudioVideo;Audio;Player;",
        "MimeType": "".join(f"{media_type};" for media_type in TYPES),
        "InitialPreference": "0",
    }
    lines = ["[Desktop Entry]", *(f"{key}={value}" for key, value in fields.items()), ""]
    try:
        text = "\n".join(lines).encode()
    except UnicodeEncodeError as error:
        raise InputError("A desktop entry cannot hold a path that is not UTF-8.") from error
    entry_path().parent.mkdir(parents=True, exist_ok=True)
    with replacing(entry_path()) as file:
        file.write(text)
    _refresh()
    # Where no default was ever chosen, the user's own entries come before the system's.
    for media_type, player in players.items():
        if player and _default_for(media_type) != player:
            _run("xdg-mime", "default", player, media_type)


def uninstall() -> bool:
    """Remove the entry, and return whether there was one."""
    if found := entry_path().exists():
        entry_path().unlink()
        _refresh()
    return found


def _default_for(media_type: str) -> str:
    return _run("xdg-mime", "query", "default", media_type)


def _refresh() -> None:
    _run("update-desktop-database", str(entry_path().parent))


def _run(*command: str) -> str:
    """Run a desktop's tool, if it has that one, and return what it prints."""
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def _quoted(argument: str) -> str:
    if re.fullmatch(r"[\w./-]+", argument):
        return argument
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%") + '"'


def _escaped(value: str) -> str:
    return value.translate({ord("\\"): r"\\", ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t"})
