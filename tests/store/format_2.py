"""A well-used library that release 0.2.0 wrote, with its music, its servers and its clock.

Release 0.2.0 made format-2.tar.xz through its Python calls, its HTTP API, its relay and its MPD
radio, on three days: 70 days before NOW, the day before, and that morning. It scanned the music of
`write_music` with the random weights of `tests.models`, and one more file that was then deleted.
Two Navidrome stand-ins were connected, and one of them removed again. Last, one exported list and
one mix file were edited as another player would. Nothing was changed afterwards but the home
folder and the servers' addresses, by `relocate`, and the two tokens, which are dummies. Indexes,
locks and weights were left out.

format-2.json holds what the servers and MPD had by then, and what that release answered to the
questions in `test_format_2`. Never make either file again with a later Segue.
"""

import hashlib
import io
import json
import os
import random
import sqlite3
import tarfile
import wave
from contextlib import closing
from pathlib import Path

import numpy as np
from mutagen import id3
from mutagen.wave import WAVE

from tests.servers.navidrome import Navidrome
from tests.servers.stand_in import MediaFile, StoredList

HERE = Path(__file__).parent
HOME, SERVER, FORMER_SERVER = "/home/me", "http://nas.invalid:4533", "http://old.invalid:4533"
NOW = 1_798_891_200
"""Noon UTC on 2 January 2027."""

RATE, SECONDS = 8000, 24

# Samples in a note, the shortest period in samples, and the loudness of the noise.
STYLES = {"Ambient": (8000, 30, 20), "Folk": (2000, 10, 300), "Techno": (3000, 60, 1500)}

_COLUMNS_WITH_PLACES = {
    "roots": ["path"],
    "files": ["path", "sheet"],
    "scan_results": ["failure"],
    "settings": ["value"],
    "radios": ["request"],
    "ratings": ["source"],
    "playlists": ["request"],
    "playlist_changes": ["earlier"],
    "playlist_seeds": ["seed"],
    "exports": ["path", "options", "content"],
    "servers": ["url"],
    "accounts": ["url"],
}


def samples(style, number):
    """Return a song. It is made of whole numbers, so it is the same on any machine."""
    length, shortest, noise = STYLES[style]
    rng, notes = random.Random(f"{style} {number}"), []
    length += int(rng.random() * length)
    shortest += int(rng.random() * shortest)
    time, harshness = np.arange(length), 1 + int(rng.random() * 4)
    for _ in range(SECONDS * RATE // length + 1):
        period, volume = shortest + int(rng.random() * shortest), 3 + int(rng.random() * 8)
        tone = time * harshness % period * 16000 // period - 8000
        hiss = np.frombuffer(rng.randbytes(length), np.int8).astype(int) * noise // 128
        notes.append((tone + hiss) * (length - time) * volume // (10 * length))
    return np.concatenate(notes)[: SECONDS * RATE]


def write_song(path, sound, stars=None, **frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as raw, wave.open(raw, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(sound.astype("<i2").tobytes())
    tagged = WAVE(path)
    tagged.add_tags()
    for name, text in frames.items():
        tagged.tags.add(getattr(id3, name)(encoding=3, text=text))
    if stars:
        tagged.tags.add(id3.POPM(rating=[1, 64, 128, 196, 255][stars - 1]))
    tagged.save()


def write_music(folder):
    """Write twelve songs in each style, two copies, a cue sheet, a broken file and an audiobook."""
    for style in STYLES:
        for number in range(12):
            artist, album = f"{style} Band {number // 2}", f"{style} Album {number // 2}"
            tags = {"TPE1": artist, "TALB": album, "TIT2": f"{style} {number:02}", "TCON": style}
            tags |= {"TRCK": f"{number % 2 + 1}", "TDRC": f"{1990 + number}"}
            name = {10: "10 Étude", 11: os.fsdecode(b"11 \xc9tude")}.get(number, f"{number:02}")
            sound, stars = samples(style, number), {3: 5, 9: 2}.get(number)
            write_song(folder / style / f"{name}.wav", sound, stars, **tags)
            if (style, number) == ("Folk", 1):
                write_song(folder / "Copies/quieter.wav", sound * 3 // 4, **tags)
            if (style, number) == ("Techno", 1):
                write_song(folder / "Copies/same.wav", sound)
    write_song(folder / "Disc/disc.wav", np.concatenate([samples(each, 20) for each in STYLES]))
    sheet = ['PERFORMER "Disc Band"', 'TITLE "Whole Disc"', 'FILE "disc.wav" WAVE']
    for number, start in enumerate(["00:00", "00:24", "00:48"], 1):
        sheet += [f"TRACK {number:02} AUDIO", f'TITLE "Part {number}"', f"INDEX 01 {start}:00"]
    (folder / "Disc/disc.cue").write_bytes("\n".join(sheet).encode())
    (folder / "empty.mp3").touch()
    write_song(folder / "Audiobooks/book.wav", samples("Folk", 30))


def released():
    return json.loads((HERE / "format-2.json").read_bytes())


def server_with(state):
    """Return a stand-in that holds the songs and playlists of one entry under "servers"."""
    server = Navidrome(MediaFile(**song) for song in state["songs"])
    server.playlists = {each["id"]: StoredList(**each) for each in state["playlists"]}
    return server


def unpack(home, server_url):
    """Fill a folder with `library`, `Music` and `Playlists`, as if all had been made there."""
    with tarfile.open(fileobj=io.BytesIO((HERE / "format-2.tar.xz").read_bytes())) as archive:
        for member in archive:
            (path := home / member.name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
            path.chmod(member.mode)
    write_music(home / "Music")
    relocate(home, {HOME: str(home), SERVER: server_url})
    _restamp(home)
    return home


def relocate(home, places):
    """Replace folders and addresses in the database, the exported files and the logins' names."""

    def moved(value):
        if isinstance(value, bytes):
            return os.fsencode(moved(os.fsdecode(value)))
        for old, new in places.items():
            value = value and value.replace(old, new)
        return value

    with closing(sqlite3.connect(home / "library/library.sqlite")) as database, database:
        database.create_function("moved", 1, moved)
        for table, columns in _COLUMNS_WITH_PLACES.items():
            changes = ", ".join(f"{column} = moved({column})" for column in columns)
            database.execute(f"UPDATE {table} SET {changes}")
    for path in (home / "Playlists").rglob("*.*"):
        path.write_bytes(moved(path.read_bytes()))
    for old, new in places.items():
        if _login(home, old).exists():
            _login(home, old).rename(_login(home, new))


def _login(home, url):
    return home / f"library/logins/{hashlib.sha256(url.encode()).hexdigest()[:32]}.json"


def _restamp(home):
    """Store the new files' times as format 2 does, so that they count as unchanged."""
    with closing(sqlite3.connect(home / "library/library.sqlite")) as database, database:
        for (path,) in database.execute("SELECT path FROM files WHERE NOT missing").fetchall():
            status = os.stat(path)
            stamp = status.st_mtime_ns + 3 * status.st_ctime_ns
            if path.endswith(b".cue"):
                stamp += 5 * os.stat(os.path.dirname(path)).st_mtime_ns
            database.execute(
                "UPDATE files SET size = ?, modified = ? WHERE path = ?",
                [status.st_size, stamp % 2**63, path],
            )
