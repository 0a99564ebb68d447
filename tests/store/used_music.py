"""The music of format-1-used.sqlite.xz. It is made of whole numbers, so it is the same anywhere."""

import random
import wave
from array import array

from mutagen import id3
from mutagen.wave import WAVE

SONGS = 8


def write_music(folder):
    for number in range(SONGS):
        artist, album = ("Mira Holt", "Harbour") if number < 4 else ("Jon Aske", "Inland")
        path = folder / artist / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        rng, samples = random.Random(number), array("h")
        for _ in range(12):
            period = 8 + int(rng.random() * 40)
            samples.extend(n % period * 200 + int(rng.random() * 99) for n in range(2000))
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(samples.tobytes())
        tagged = WAVE(path)
        tagged.add_tags()
        frames = {"TPE1": artist, "TALB": album, "TIT2": f"Song {number}", "TCOM": "Ada Lind"}
        for name, text in (frames | {"TCON": ["Jazz", "Soul"], "TRCK": f"{8 - number}"}).items():
            tagged.tags.add(getattr(id3, name)(encoding=3, text=text))
        tagged.save()
    return folder
