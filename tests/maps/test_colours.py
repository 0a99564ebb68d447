import pytest

from tests.music import STYLES, song, write

FEW = ["Rock", "rock", "Folk Rock", "Folk", "Other", ""]
MANY = [*FEW, "Techno", "House", "Indie Folk", "Opera", "Bebop", "Ska", "Funk", "Tango", "Rap"]
MANY += ["Thrash", "Polka", "Gamelan"]


@pytest.mark.parametrize("genres", [FEW, MANY], ids=["genres", "families"])
def test_the_filters_of_a_colour_pass_just_the_tracks_of_that_colour(
    empty_library, tmp_path, genres
):
    for seed, genre in enumerate(genres):
        samples = song(list(STYLES)[seed % 3], seed, 5, 11025)
        write(
            tmp_path / f"m/{seed:02}.flac", samples, 11025, genre=genre, bpm=str(59.5 + 10 * seed)
        )
    write(tmp_path / "m/still.flac", song("organ", 50, 1.5, 11025), 11025)
    empty_library.add(tmp_path / "m")
    drawn = empty_library.browse.draw_map()
    assert [kind["name"] for kind in drawn.colourings["genre"].legend][:1] == ["rock"]
    for codes, legend in drawn.colourings.values():
        assert len(set(codes)) > 1
        for code, kind in enumerate(legend):
            passing = {track.id for track in empty_library.tracks(**kind["filters"])}
            assert passing == set(drawn.ids[codes == code].tolist()), kind
    assert empty_library.browse.map().colourings["tempo"].legend == drawn.colourings["tempo"].legend
