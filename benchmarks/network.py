"""What the neural method costs, and how well its vocals and words agree with labels."""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import mean

import numpy as np
from measure import SEGUE, decode_floor, print_header, print_row, run, seconds
from model import lend_model, weights
from sklearn.metrics import roc_auc_score
from speed import FORMATS, cpu, make_tracks

import segue
from segue.analysis.audio.extensions import AUDIO, extension
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.methods import method_named
from segue.analysis.musicnn.network import BANDS, PATCH, Network
from segue.analysis.musicnn.tagger import STRIDE
from segue.analysis.musicnn.weights import unpack
from segue.errors import AudioError
from segue.radio.evaluation.labels import read_labels
from segue.vocabulary import THRESHOLD, position

# The labels of the 4Q set that a word should find. Q1 and Q2 are high in arousal.
SUNG = ("Blues", "Country", "Pop/Rock", "R&B", "Rap", "Reggae")
GENRES = {
    "blues": ["Blues"],
    "country": ["Country"],
    "electronic": ["Electronic"],
    "hip-hop": ["Rap"],
    "jazz": ["Jazz"],
    "rock": ["Pop/Rock"],
    "soul": ["R&B"],
}
MOODS = {"chill": ["Q3", "Q4"], "slow": ["Q3", "Q4"], "energetic": ["Q1", "Q2"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("cost", help="time the networks, and a whole scan")
    part.add_argument("music", type=Path, help="a folder of real music")
    part.add_argument("--tracks", type=int, default=240, help="for each format")
    part.add_argument("--work", type=Path, help="keep the tracks here, for the next run")
    part.set_defaults(run=cost)
    part = parts.add_parser("words", help="score vocals and words")
    part.add_argument("previews", type=Path, help="the 4Q set, with genres.csv and moods.csv")
    part.add_argument("instrumental", type=Path, help="a folder of music without vocals")
    part.set_defaults(run=words)
    options = vars(parser.parse_args())
    options.pop("run")(**options)


def cost(music, tracks, work):
    print_header("One patch, ms", "Every filter", "The live ones", "Those, with the stride")
    patch = np.random.default_rng(0).uniform(0, 5, (1, PATCH, BANDS)).astype(np.float32)
    for name, tensors in unpack(weights()).items():
        networks = Network(tensors, dead=0), Network(tensors), Network(tensors, stride=STRIDE)
        print_row(name, *(f"{1000 * least_time(network, patch):.1f}" for network in networks))
    print_header("Cost of a track", "Floor, ms", "`facets`", "`neural`", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        folders = make_tracks(music, work or Path(scratch), tracks)
        for name, folder in zip(FORMATS, folders, strict=True):
            paths = sorted(folder.iterdir())
            before = cpu(decode_floor, paths)
            facets, neural = scan(folder, "facets"), scan(folder, "neural")
            floor = mean([before, cpu(decode_floor, paths)])
            floors = (f"{each.cpu / tracks / floor:.2f}" for each in (facets, neural))
            print_row(name, f"{1000 * floor:.1f}", *floors, f"{neural.megabytes:.0f}")


def least_time(network, patch):
    return min(seconds(lambda: network(patch), time.process_time) for _ in range(20))


def scan(music, method):
    with tempfile.TemporaryDirectory() as folder:
        lend_model(folder)
        spent = run(*SEGUE, "--library", folder, "add", "--jobs", "1", "--method", method, music)
        with segue.Library(folder) as library:
            if library.methods()[method] != len(os.listdir(music)):
                raise SystemExit(f"Not every file became a track: {library.failures()}")
    return spent


def words(previews, instrumental):
    genres, moods = (read_labels(previews / name) for name in ("genres.csv", "moods.csv"))
    others = [path for path in instrumental.rglob("*") if extension(os.fsencode(path)) in AUDIO]
    traits = dict(heard({*genres, *moods, *others}))
    print_header("", "AUC", "Found, %", "Others taken, %")
    songs = [path for path, label in genres.items() if label.genre in SUNG]
    paths = [path for path in songs + others if path in traits]
    report("Vocals", [path in genres for path in paths], [traits[p].vocals for p in paths], 0.5)
    for labels, meanings in ((genres, GENRES), (moods, MOODS)):
        for word, meant in meanings.items():
            scores = [traits[path].words[position(word)] for path in labels]
            report(word, [label.genre in meant for label in labels.values()], scores, THRESHOLD)


def heard(paths):
    method = method_named("neural").with_weights(weights())
    for path in paths:
        try:
            with open_audio(path) as decoder:
                yield path, method.describe(DecodedSound(decoder)).traits
        except AudioError as error:
            print(f"Left out {path}: {error}.")


def report(name, truths, scores, threshold):
    truths, taken = np.array(truths), np.array(scores) >= threshold
    shares = (f"{100 * taken[rows].mean():.0f}" for rows in (truths, ~truths))
    print_row(name, f"{roc_auc_score(truths, scores):.3f}", *shares)


if __name__ == "__main__":
    main()
