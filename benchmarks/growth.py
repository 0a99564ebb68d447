"""Time the jobs that could grow with the square of a library, at one size and at ten times that."""

import argparse
import shutil
import tempfile
import time
import wave
from pathlib import Path

import numpy as np
from measure import print_header, print_row, seconds
from synthetic import Tune

import segue

SHEET = 'FILE "{}.wav" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:01:30\n'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500)
    sizes = [size := parser.parse_args().files, 10 * size]
    print_header("CPU seconds, without workers", *(f"{n:,} files" for n in sizes), "Growth")
    for job in (foreign_list, sheets_in_one_folder, identical_files):
        small, large = (timed(job, size) for size in sizes)
        print_row(job.__doc__, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}")


def timed(job, size):
    with tempfile.TemporaryDirectory() as scratch, segue.Library(Path(scratch, "lib")) as library:
        (music := Path(scratch, "music")).mkdir()
        return seconds(job(library, music, size), time.process_time)


def foreign_list(library, music, size):
    """Reading a foreign M3U whose files are all named 01"""
    for number in range(size):
        write(music / f"Artist {number}" / f"Album {number}" / "01.wav", number)
    library.add(music)
    lines = (f"D:\\Music\\Artist {number}\\Album {number}\\01.wav\n" for number in range(size))
    (listing := music.with_name("list.m3u")).write_text("".join(lines))
    return lambda: library.tracks_of(listing)[size - 1]


def sheets_in_one_folder(library, music, size):
    """Scanning cue sheets in one folder"""
    for number in range(size):
        write(music / f"{number}.wav", number)
        (music / f"{number}.cue").write_text(SHEET.format(number))
    return lambda: library.add(music)


def identical_files(library, music, size):
    """Scanning identical files"""
    write(music / "0.wav", 0)
    for number in range(1, size):
        shutil.copy(music / "0.wav", music / f"{number}.wav")
    return lambda: library.add(music)


def write(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((Tune(seed).read(0, 3, 8000).clip(-1, 1) * 32767).astype(np.int16).data)


if __name__ == "__main__":
    main()
