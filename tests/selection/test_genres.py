import pytest

from segue.errors import InputError
from segue.selection.genres import Families, vote
from tests.music import song, write


@pytest.mark.parametrize(
    ("tag", "families"),
    [
        ("Folk Rock", ["rock"]),
        ("Indie Folk", ["folk"]),
        ("Pop/Rock", ["pop", "rock"]),
        ("Drum & Bass", ["electronic"]),
        ("Rhythm and Blues", ["soul"]),
        ("HipHop", ["hip hop"]),
        ("Gamelan", ["gamelan"]),
        ("Other", []),
        (None, []),
    ],
)
def test_families(tag, families):
    assert Families({}).of(tag) == families


def test_a_vote_worked_by_hand():
    genre, confidence = vote(["Jazz", "Hip-Hop", "hip hop"], None, Families({}))
    assert genre == "Hip-Hop"
    assert confidence == pytest.approx((1 / 4 + 1 / 5) / (1 / 3 + 1 / 4 + 1 / 5 + 0.2))


def test_untagged_tracks_get_a_guess_and_stay_untagged(scanned, songs):
    paths = [write(songs / f"{style}.flac", song(style, 9)) for style in ("dance", "organ")]
    before = [path.read_bytes() for path in paths]
    scanned.add()
    guesses = [(track.path, guess.genre) for track, guess in scanned.guess_genres()]
    assert guesses == list(zip(paths, ["dance", "organ"], strict=True))
    for seed in ("dance0", paths[0]):
        tracks = scanned.playlist(seed, stay_in_genre=True)
        assert sorted(track.genre or track.path.name for track in tracks)[3:] == [
            "dance",
            "dance.flac",
        ]
    assert [path.read_bytes() for path in paths] == before
    assert scanned.track(paths[0]).genre is None


def test_no_tags_to_guess_from(empty_library, tmp_path):
    empty_library.add(path := write(tmp_path / "a.flac", song()))
    with pytest.raises(InputError, match="genre tag"):
        empty_library.playlist(path, stay_in_genre=True)


def test_the_model_votes_for_a_relative_or_for_itself():
    assert vote(["Jazz", "Rap"], "hip-hop", Families({})).genre == "Rap"
    assert vote(["Jazz"] * 3, "hip-hop", Families({})).genre == "Jazz"
    assert vote([], "hip-hop", Families({})) == ("Hip-Hop", pytest.approx(0.5 / 0.7))
