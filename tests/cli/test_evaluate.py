"""Simulated listeners and the paper's tables, on a folder with a sub-folder for each genre."""

import json
from xml.etree import ElementTree

import pytest

from tests.music import song, write
from tests.programs import run_segue


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genres")
    for style, tracks in {"dance": 30, "organ": 6}.items():
        for seed in range(tracks):
            path = folder / "music" / style / f"{seed}.wav"
            write(path, song(style, seed, seconds=4), artist=f"{style} {seed // 15}")
    return lambda *options: run_segue(folder / "library", "evaluate", folder / "music", *options)


def test_strategies_side_by_side(evaluate):
    done = evaluate("--strategy", "gp", "--strategy", "random", "--seed-artist", "--json")
    assert "Listening" in done.stderr
    skips = {(s["strategy"], s["listener"]): s for s in json.loads(done.stdout)[0]["skips"]}
    assert [*skips] == [(s, who) for s in ("gp", "random") for who in ("genre", "fickle")]
    assert skips["gp", "genre"]["means"] == {"dance": 0}
    assert skips["random", "genre"]["asm"] == pytest.approx(19 * 6 / 30, abs=0.1)


def test_too_few_tracks_by_other_artists_are_named_as_the_cause(evaluate):
    done = evaluate()
    assert done.returncode == 0
    assert "Precision at 10" in done.stdout
    assert "of which 19 may follow a seed" in done.stderr


def test_the_papers_tables_and_figure(evaluate, tmp_path):
    done = evaluate("--paper", tmp_path / "figure.svg")
    tables = [table.splitlines() for table in done.stdout.strip().split("\n\n")]
    titles = [table[0].split(".")[0] for table in tables]
    assert titles == ["Table 2", "Table 3", "Table 4", "Table 5", "Figure 2"]
    assert tables[0][1].split() == ["dance", "ASM", "MSM"]
    assert float(tables[0][2].split()[2]) == pytest.approx(19 * 6 / 30, abs=0.15)
    assert [line[:7] for line in tables[1][2:]] == [
        f"{strategy} {features}"
        for strategy in ("S1", "S2")
        for features in ("MFCC", "MFLC", "FULL")
    ]
    curves = ElementTree.parse(tmp_path / "figure.svg").findall("{*}polyline")
    assert [len(curve.get("points").split()) for curve in curves] == [len(tables[4]) - 2] * 2


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--strategy", "best"], "Choose from: gp"),
        (["--paper", "labels.csv"], "takes a .svg file"),
        (["--paper", "no/such/folder/figure.svg"], "a folder that exists"),
        (["--paper", "figure.svg", "--method", "moc"], "the paper's own methods"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(evaluate, options, advice):
    done = evaluate(*options)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert advice in line
