"""Score Segue's methods and the peers on one labelled collection, with one scorer."""

import argparse
import tempfile
from pathlib import Path

from measure import print_header, print_row
from model import has_model, lend_model
from peers import PEERS

import segue
from segue.analysis.methods import METHODS, method_named
from segue.radio.evaluation import score
from segue.radio.evaluation.labels import Labels, read_labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a CSV, as `segue evaluate` takes it")
    at_hand = [name for name in METHODS if has_model() or not method_named(name).needs_weights]
    parser.add_argument("--methods", nargs="*", default=at_hand, choices=METHODS)
    parser.add_argument("--library", help="keep the analysis here, for the next run")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    options = parser.parse_args()
    labels = read_labels(options.labels)
    print_header("Method", "Precision at 10", "Nearest", "Reach", "Mood")
    with (
        tempfile.TemporaryDirectory() as folder,
        segue.Library(options.library or folder) as library,
    ):
        for method in options.methods:
            if method_named(method).needs_weights:
                lend_model(library.folder)
            if failures := library.add(labels, method).failures:
                raise SystemExit(f"{method} must be scored on every file: {failures[0]}")
            report(f"`{method}`", library.browse.evaluation(options.labels).scores(method))
    for peer in (PEERS[name]() for name in options.peers):
        distances = peer.distances([peer.analyse(path) for path in labels])
        report(peer.name, score(distances, Labels.of(list(labels.values()))))


def report(name, scores):
    shares = (f"{share:.1f}" for share in (scores.precision, scores.nearest, scores.reach))
    print_row(name, *shares, f"{scores.mood:.3f}" if scores.mood else "")


if __name__ == "__main__":
    main()
