"""Score tempo, energy and speech, and `facets` both alone and beside other audio."""

import argparse
import csv
import tempfile
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import other_audio as other
from measure import print_header, print_row
from scipy.stats import mannwhitneyu
from transcodes import transcode

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.methods import describe, method_named
from segue.collection.index.fits import load_index
from segue.errors import AudioError
from segue.radio.evaluation import score_index
from segue.radio.evaluation.labels import Label, labelled, read_labels
from segue.radio.evaluation.simulation import Simulation
from segue.selection.request import DEFAULT_STRATEGY
from segue.store import Store
from segue.track import SPOKEN, Identity

FACETS = method_named("facets")
LOW_RATES = {"8k.opus": "-b:a 8k -compression_level 0", "16k.mp3": "-ar 16000 -b:a 16k"}
ROOMS = {
    "As recorded": lambda rng, voice: voice,
    "Noise 20 dB down": partial(other.with_noise, decibels=20),
    "Noise 10 dB down": partial(other.with_noise, decibels=10),
    "A room, 0.4 s": partial(other.in_room, seconds=0.4),
    "A hall, 1.2 s": partial(other.in_room, seconds=1.2),
    "Compressed": other.compressed,
}
RNG = np.random.default_rng(0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = partial(parser.add_argument, type=Path)
    add("--genres", nargs="*", default=[], help="label tables, or folders of a folder a genre")
    add("--moods", help="a label table of quadrants, of which Q1 and Q2 are high in arousal")
    add("--beats", help="a table with the columns path and bpm")
    add("--speech", help="a folder of speech")
    add("--others", type=int, default=2000, help="how many other tracks to put beside the genres")
    options = parser.parse_args()
    sets = {path: labels_in(path) for path in [*options.genres, options.moods] if path}
    speech = sorted(options.speech.iterdir()) if options.speech else []
    if options.beats:
        tempo(options.beats)
    if options.moods:
        energy(sets[options.moods])
    kinds(sets, speech)
    similarity(sets, speech, options.others)


def tempo(table):
    rows = list(csv.DictReader(table.read_text().splitlines()))
    ratios = np.array(
        [(traits(table.parent / r["path"]).tempo or 0) / float(r["bpm"]) for r in rows]
    )
    near = np.abs(ratios[:, None] / [1, 2, 3, 1 / 2, 1 / 3] - 1) < 0.04
    print_header("Tempo within 4%", "Up to a factor of 2 or 3")
    print_row(percent(near[:, 0]), percent(near.any(axis=1)))


def energy(labels):
    values = np.array([traits(path).energy for path in labels])
    aroused = np.array([label.genre in ("Q1", "Q2") for label in labels.values()])
    wins = mannwhitneyu(values[aroused], values[~aroused]).statistic
    print_header("Energy against arousal, AUC", "Low arousal under 0.4", "High arousal under 0.4")
    calm = (percent(values[some] <= 0.4) for some in (~aroused, aroused))
    print_row(f"{wins / aroused.sum() / (~aroused).sum():.3f}", *calm)


def kinds(sets, speech):
    def report(name, found):
        shares = [t.speech >= SPOKEN for t in found], [t.tempo is not None for t in found]
        quartiles = np.quantile([t.energy for t in found], [0.25, 0.5, 0.75]).round(2)
        print_row(name, len(found), *map(percent, shares), ", ".join(map(str, quartiles)))

    print_header("Audio", "Tracks", "Speech", "With a tempo", "Energy, quartiles")
    for path, labels in sets.items():
        report(name_of(path), [traits(file) for file in labels])
    for make in (other.noise, other.drone, other.free_piano, other.free_drums):
        report(make.__name__, [made(make(RNG))[1].traits for _ in range(50)])
    for name, change in ROOMS.items() if speech else ():
        report(f"Speech: {name}", [made(change(RNG, voice(file)))[1].traits for file in speech])
    with tempfile.TemporaryDirectory() as folder:
        if copies := transcode(speech, Path(folder), LOW_RATES):
            report("Speech: 8 and 16 kbit/s", [traits(copy) for copy in copies])


def similarity(sets, speech, count):
    others = {"Alone": []}
    if count:
        others[f"{4 * count} hits"] = [made(other.drum_hit(RNG)) for _ in range(4 * count)]
        others[f"{count} loops"] = [made(other.drum_loop(RNG)) for _ in range(count)]
    if count and speech:
        chapters = (other.chapter(RNG, voice(speech[i % len(speech)])) for i in range(count))
        others[f"{count} chapters"] = [made(samples) for samples in chapters]
    print_header("Precision at 10 / skips", *others)
    for path, labels in sets.items():
        print_row(name_of(path), *(scores(labels, beside) for beside in others.values()))


def scores(labels, beside):
    """Store the music and the other audio as a scan does, and score the music among itself."""
    heads, ids = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        tracks = [*map(heard, labels), *beside]
        for start in range(0, len(tracks), 200):
            with store.transaction():
                for duration, packed in tracks[start : start + 200]:
                    identity = Identity(int(heads.integers(2**62)), duration, ())
                    ids.append(store.locations.new_track(identity))
                    store.descriptions.add(ids[-1], FACETS.descriptors, *packed)
                store.descriptions.trim_sample(FACETS.descriptors, FACETS.sample_size)
        music = labelled(load_index(store, FACETS), dict(zip(ids, labels.values(), strict=False)))
    skips = Simulation(*music).skips(DEFAULT_STRATEGY)
    return f"{score_index(*music).precision:.1f}" + (f" / {skips.asm:.1f}" if skips else "")


def labels_in(path):
    if not path.is_dir():
        return read_labels(path)
    labels = {}
    for file in sorted(path.glob("*/*")):
        with suppress(AudioError):
            heard(file)
            labels[file] = Label(file.parent.name)
    return labels


@cache
def heard(path):
    with open_audio(path) as decoder:
        return decoder.duration, describe(FACETS, DecodedSound(decoder))


@cache
def voice(path):
    with open_audio(path) as decoder:
        return DecodedSound(decoder).read(0, 60, other.RATE)


def made(samples):
    sound = other.Samples(samples)
    return sound.duration, describe(FACETS, sound)


def traits(path):
    return heard(path)[1].traits


def name_of(path):
    return "/".join(path.absolute().parts[-2:])


def percent(flags):
    return f"{100 * np.mean(flags):.1f}%"


if __name__ == "__main__":
    main()
