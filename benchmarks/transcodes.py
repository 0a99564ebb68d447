"""Copies of real tracks, as collections come to hold them. It needs the ffmpeg program."""

import subprocess
from itertools import cycle

CODECS = {
    "mp3-128k.mp3": "-ar 44100 -b:a 128k -compression_level 9",
    "aac-128k.m4a": "-ar 44100 -c:a aac -aac_coder fast -b:a 128k",
    "opus-64k.opus": "-c:a libopus -b:a 64k -compression_level 2",
    "mp3-v5-quieter.mp3": "-ar 32000 -af volume=-9dB -q:a 5 -compression_level 9",
    "vorbis-q3.ogg": "-ar 44100 -c:a libvorbis -q:a 3",
}
# Another edition: a longer gap after the track, and less bass.
REISSUE = {"reissue.flac": "-af volume=-3dB,bass=g=-2,apad=pad_dur=2 -sample_fmt s16"}


def transcode(originals, folder, kinds):
    """Make one untagged copy of each file, taking the kinds in turn. Return each copy's source."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = {}
    for number, (original, (kind, options)) in enumerate(zip(originals, cycle(kinds.items()))):
        copy = folder / f"{number:03}-{kind}"
        command = ["ffmpeg", "-nostdin", "-v", "quiet", "-i", f"file:{original}", "-vn"]
        command += ["-map_metadata", "-1", *options.split(), f"file:{copy}"]
        # FFmpeg refuses a few playable files.
        if copy.exists() or subprocess.run(command, check=False).returncode == 0:
            sources[copy] = original
    return sources
