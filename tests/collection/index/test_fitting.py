import numpy as np
import pytest

from segue.analysis.methods import method_named
from segue.collection.index.fits import load_index
from segue.errors import NotAnalysedError
from tests.music import song, write


def fit_token(store):
    return store.descriptions.fit("facets").token


def all_points(store):
    return load_index(store, method_named("facets")).points.copy()


def test_it_refits_once_a_fifth_has_changed_and_decodes_nothing_for_it(
    scanned, store, songs, workers
):
    first, points = fit_token(store), all_points(store)
    added = [write(songs / f"{seed}.flac", song(seed=seed)) for seed in (8, 9)]
    scanned.add()
    assert fit_token(store) == first
    np.testing.assert_array_equal(all_points(store)[:12], points)
    scanned.forget("organ0")
    assert len(scanned.similar("dance0", 20)) == 12
    assert fit_token(store) != first
    assert workers.opened == added


def test_new_tracks_are_projected_without_reading_the_old(scanned, songs, monkeypatch):
    method, sizes = method_named("facets"), []
    project = method.project
    monkeypatch.setattr(method, "project", lambda fit, s: sizes.append(len(s)) or project(fit, s))
    scanned.add([write(songs / "new.flac", song(seed=9))])
    assert sizes == [1]


def test_only_the_sample_keeps_its_details(empty_library, store, songs, monkeypatch):
    monkeypatch.setattr(method_named("facets"), "sample_size", 5)
    empty_library.add([songs])
    assert len(store.descriptions.sample(method_named("facets").descriptors)) == 5
    assert len(empty_library.similar("dance0", 20)) == 11


def test_old_descriptors_serve_until_the_new_are_complete(scanned, store, songs, monkeypatch):
    method, descriptions = method_named("facets"), store.descriptions
    old = method.descriptors
    monkeypatch.setattr(method, "descriptors", "facets/next")
    scanned.add([songs / "dance"])
    assert descriptions.fit("facets").descriptors == old
    assert len(scanned.similar("dance0", 20)) == 11
    scanned.add()
    assert descriptions.fit("facets").descriptors == "facets/next"
    assert (len(scanned.similar("dance0", 20)), descriptions.count(old)) == (11, 0)


def test_one_library_holds_several_methods(scanned, workers):
    with pytest.raises(NotAnalysedError, match="segue add --method gaertner-mfcc"):
        scanned.similar("dance0", method="gaertner-mfcc")
    scanned.add(method="gaertner")
    assert scanned.similar("dance0", method="gaertner-mfcc")[0].track.genre == "dance"
    assert {name for name, tracks in scanned.methods().items() if tracks == 12} == {
        "facets",
        "gaertner",
        "gaertner-mfcc",
        "gaertner-mflc",
    }
    workers.clear()
    scanned.add()
    assert workers.opened == []


def test_two_tracks_are_enough(empty_library, songs):
    empty_library.add([songs / "dance" / "0.flac", songs / "organ" / "0.flac"])
    [match] = empty_library.similar("dance0")
    assert match.track.genre == "organ"
    assert all(0 <= score <= 1 for score in [match.similarity, *match.facets.values()])
