"""Which of the pictures in and around a file is its cover."""

import base64
import io
import os
import shutil

import av
import mutagen
import pytest
from mutagen.apev2 import BINARY, APEValue
from mutagen.flac import Picture
from mutagen.id3 import APIC, PictureType

from segue.analysis.audio.covers import cover
from tests.music import song, write
from tests.pictures import picture

RIGHT, WRONG = picture((0, 0, 255)), picture((255, 0, 0))


def is_right(path):
    with av.open(io.BytesIO(cover(path, 16))) as file:
        return next(file.decode(video=0)).to_ndarray(format="rgb24")[4, 4].argmax() == 2


def attach(path, pictures):
    file = mutagen.File(path)
    if file.tags is None:
        file.add_tags()
    for kind, data in pictures.items():
        block = Picture()
        block.type, block.mime, block.data = kind, "image/png", data
        if path.suffix == ".mp3":
            file.tags.add(APIC(mime="image/png", type=kind, desc=str(int(kind)), data=data))
        elif path.suffix == ".flac":
            file.add_picture(block)
        elif path.suffix == ".wv":
            side = "Front" if kind == PictureType.COVER_FRONT else "Back"
            file[f"Cover Art ({side})"] = APEValue(b"a.png\0" + data, BINARY)
        else:
            text = base64.b64encode(block.write()).decode()
            file["metadata_block_picture"] = [*file.get("metadata_block_picture", []), text]
    file.save()


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return write(tmp_path_factory.mktemp("bare") / "a.flac", song(seconds=1))


def placed(bare, folder, files):
    for name, data in (files | {"a.flac": bare.read_bytes()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / "a.flac"


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.opus", "a.wv"])
def test_the_front_in_a_file_beats_a_back_that_comes_first(tmp_path, name):
    path = write(tmp_path / name, song(seconds=1))
    # Some writers put the smaller picture first.
    attach(path, {PictureType.COVER_BACK: WRONG, PictureType.COVER_FRONT: RIGHT + bytes(99)})
    assert is_right(path)


def test_a_back_in_the_file_yields_to_a_cover_beside_it(bare, tmp_path):
    path = placed(bare, tmp_path, {})
    attach(path, {PictureType.COVER_BACK: WRONG})
    assert not is_right(path)
    (tmp_path / "cover.png").write_bytes(RIGHT)
    os.utime(tmp_path, (0, 0))  # A coarse clock may not have moved.
    assert is_right(path)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Front.PNG", "cover.png"),
        ("cover.png", "back cover.png"),
        ("folder.png", "cover_back.png"),
        ("Back in Black - Front.png", "Back in Black - Back.png"),
        ("00-album-frontcover.png", "00-album-backcover.png"),
        ("Back in Black.png", "cd.png"),
        ("Scans/front.png", "Scans/booklet 1.png"),
        ("AlbumArt_{01}_Large.png", "AlbumArtSmall.png"),
    ],
)
def test_the_front_beside_a_file_beats_the_other_pictures(bare, tmp_path, right, wrong):
    assert is_right(placed(bare, tmp_path / "Back In Black", {right: RIGHT, wrong: WRONG}))


@pytest.mark.parametrize("disc", ["CD1", "cd 02", "Disc 2 - Live"])
def test_a_disc_has_its_own_cover_or_else_that_of_the_album(bare, tmp_path, disc):
    assert is_right(placed(bare, tmp_path / "a" / disc, {"../cover.png": RIGHT}))
    assert is_right(
        placed(bare, tmp_path / "b" / disc, {"../front.png": WRONG, "cover.png": RIGHT})
    )


@pytest.mark.parametrize("folder", ["Album", "Album (Disc 1)"])
def test_a_photograph_or_the_picture_of_the_artist_is_no_cover(bare, tmp_path, folder):
    others = dict.fromkeys(["../folder.png", "IMG_0042.png", "back.png", "discover.png"], WRONG)
    assert cover(placed(bare, tmp_path / folder, others), 16) is None
    shutil.rmtree(tmp_path / folder)
    assert cover(tmp_path / folder / "a.flac", 16) is None
