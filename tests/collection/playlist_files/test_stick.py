"""Copies for a stick."""

import io
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutagen.id3 import PictureType
from mutagen.mp3 import MP3

from segue.analysis.audio.mp3 import mp3_size, write_mp3
from segue.errors import InputError
from segue.paths import numbered
from segue.track import Track
from tests.collection.playlist_files.albums import album
from tests.music import RATE, song, write
from tests.pictures import picture
from tests.programs import ffmpeg, run_segue

__all__ = ["album"]


@pytest.fixture
def stick(tmp_path):
    return tmp_path / "stick"


@pytest.fixture
def copy(scanned, stick):
    def copy(*names, folder=stick, **options):
        tracks = [scanned.track(name) for name in names]
        return scanned.copy_to(tracks, folder, **{"formats": "flac"} | options)

    return copy


def contents(folder):
    return {str(f.relative_to(folder)): f.is_file() and f.read_bytes() for f in folder.rglob("*")}


def shown(folder):
    return sorted(set(os.listdir(folder)) - {".segue-copy.json"})


def decoded(file):
    return np.frombuffer(ffmpeg("-i", file, "-f", "f32le", "-"), np.float32).reshape(-1, 2)


def test_numbered_files_and_a_list(copy, stick, songs):
    files = copy("organ1", "dance0")
    names = ["01 Organ Band 1 - Étude organ1.flac", "02 Dance Band 0 - Étude dance0.flac"]
    assert [file.name for file in files] == shown(stick) == [*names, "playlist.m3u"]
    assert files[-1].read_text("utf-8").splitlines()[2::2] == names
    assert files[0].read_bytes() == (songs / "organ/1.flac").read_bytes()


def test_a_cue_track_is_cut_out_with_its_tags(scanned, album, stick):
    file, listing = scanned.copy_to(album[1:2], stick, formats="flac")
    assert file.name == "01 Café Trio - Two_ ¿what_.mp3"
    tags = MP3(file).tags
    assert tags.version == (2, 3, 0)
    found = [str(tags[key]) for key in ("TIT2", "TPE1", "TALB", "TRCK")]
    assert found == ["Two: ¿what?", "Café Trio", "Live", "2"]
    assert np.corrcoef(decoded(file)[:, 0], song("plucked", 51))[0, 1] > 0.99
    assert "VLCOPT" not in listing.read_text("utf-8")


@pytest.mark.parametrize(("channels", "rate", "written_rate"), [(2, 96000, 48000), (6, 8000, RATE)])
def test_any_sound_becomes_stereo_at_a_usual_rate(tmp_path, channels, rate, written_rate):
    samples = np.zeros((channels, 2 * rate))
    samples[0] = 0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate) / rate)
    track = Track(id=0, path=write(tmp_path / "a.flac", samples, rate), duration=2)
    with (tmp_path / "a.mp3").open("wb") as file:
        write_mp3(track, file)
    sound, size = decoded(file.name), os.path.getsize(file.name)
    assert (MP3(file.name).info.sample_rate, len(sound)) == (written_rate, 2 * written_rate)
    assert np.abs(np.fft.rfft(sound[:, 0])).argmax() == 2 * 440
    assert sound[:, 1].std() < 0.01 * sound[:, 0].std()
    assert 0.85 * mp3_size(track, 2) < size <= mp3_size(track, 2)


def test_the_cover_goes_into_the_mp3_and_counts_in_its_size(tmp_path):
    track = Track(id=0, path=write(tmp_path / "a.flac", song(seconds=2)), duration=2)
    noise = np.random.default_rng(0).integers(0, 256, (600, 1000, 3))
    (tmp_path / "cover.png").write_bytes(picture(noise, 1000, 600))
    with (tmp_path / "a.mp3").open("wb") as file:
        write_mp3(track, file)
    [front] = MP3(file.name).tags.getall("APIC")
    assert (front.type, front.mime) == (PictureType.COVER_FRONT, "image/jpeg")
    with av.open(io.BytesIO(front.data)) as jpeg:
        assert next(jpeg.decode(video=0)).to_ndarray(format="gray").shape == (300, 500)
    assert len(decoded(file.name)) == 2 * RATE
    assert 0.85 * mp3_size(track, 2) < os.path.getsize(file.name) <= mp3_size(track, 2)


def test_the_content_decides_what_a_car_can_play(scanned, songs, stick):
    sound = song(seconds=1)
    files = [write(songs / "a.MP3", sound), write(songs / "b.m4a", sound)]
    files += [write(songs / "c.m4a", sound, codec="alac")]
    files += [write(songs / "d.mp3", sound, codec="flac", format="flac")]
    tracks = [Track(id=0, path=file, duration=1) for file in files]
    for formats, expected in [((), [1, 0, 0, 0]), (["M4A", "flac"], [1, 1, 0, 0])]:
        *copies, _ = scanned.copy_to(tracks, stick, formats=formats)
        assert [
            a.read_bytes() == b.read_bytes() for a, b in zip(files, copies, strict=True)
        ] == expected
        assert all(MP3(file).info.length >= 1 for file in copies if file.suffix == ".mp3")


@given(st.text(st.characters(), max_size=300), st.integers(1, 2000))
def test_every_name_suits_fat(title, number):
    name = numbered(number, 2000, title)
    assert re.fullmatch(r'\d{4}( [^\x00-\x1f"*/:<>?\\|]*(?<![ .]))?', name)
    assert len(name.encode()) <= 120


def test_a_driver_that_takes_only_ascii(copy, monkeypatch):
    def refuse(*_, **__):
        raise OSError(22, "Invalid argument")

    monkeypatch.setattr(Path, "touch", refuse)
    assert copy("organ1")[0].name == "01 Organ Band 1 - Etude organ1.flac"


def test_a_second_run_replaces_the_first(copy, stick, tmp_path):
    copy("organ0", "organ1", "organ2")
    copy("organ0", "dance0")
    copy("organ0", "dance0", folder=tmp_path / "fresh")
    assert contents(stick) == contents(tmp_path / "fresh")


def test_files_that_segue_did_not_write_stay(copy, stick):
    first, second, _ = copy("organ0", "organ1")
    status = first.stat()
    first.write_bytes(first.read_bytes()[::-1])
    os.utime(first, ns=(status.st_atime_ns, status.st_mtime_ns))
    shutil.copy(second, stick / "kept.flac")
    (stick / "playlist.m3u").unlink()
    (stick / "PLAYLIST.M3U").write_text("mine")
    theirs = {n: contents(stick)[n] for n in (first.name, "kept.flac", "PLAYLIST.M3U")}
    told = []
    for _ in range(2):
        files = copy("organ0", tell=told.append)
        assert theirs.items() <= contents(stick).items()
        assert [file.name for file in files] == [f"{first.stem} (2).flac", "playlist (2).m3u"]
        assert len(shown(stick)) == 5
    assert told == [f"Kept {first.name}: it has been changed since Segue wrote it."]


def test_an_interrupt_leaves_the_last_run(copy, stick):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    copy("organ0")
    before = contents(stick)
    with pytest.raises(KeyboardInterrupt):
        copy("dance0", "dance1", progress=interrupt)
    assert contents(stick) == before


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_the_next_run_clears_up_after_a_killed_one(copy, stick, monkeypatch, renames):
    copy("organ0", "organ1")
    rename, allowed = Path.rename, iter(range(renames))
    with monkeypatch.context() as killed:
        killed.setattr(Path, "rename", lambda *paths: (next(allowed), rename(*paths)))
        killed.setattr(shutil, "rmtree", lambda *_, **__: None)
        with pytest.raises(StopIteration):
            copy("dance0", "dance1")
    assert [file.name for file in copy("plucked0")] == shown(stick)


def test_space_is_checked_first_and_the_old_files_count(copy, stick, monkeypatch):
    copy("dance0", "dance1")
    before = contents(stick)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (10**9, 10**9, 0))
    with pytest.raises(InputError, match=r"need [\d.]+ MB, .* room for"):
        copy("dance0", "dance1", "dance2")
    assert contents(stick) == before
    assert [file.name for file in copy("dance3")] == shown(stick)


def test_a_driver_that_tells_no_sizes_is_not_taken_for_full(copy, stick, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: (0, 0, 0))
    assert [file.name for file in copy("dance3")] == shown(stick)


def test_it_never_writes_into_the_music(copy, scanned, songs, stick, tmp_path):
    (tmp_path / "link").symlink_to(songs)
    (tmp_path / "disk").mkdir()
    (songs / "more").symlink_to(tmp_path / "disk")
    before = contents(songs)
    for folder in (songs, songs / "dance", songs / "new", tmp_path / "link/a", tmp_path / "disk/a"):
        with pytest.raises(InputError, match="in the music folder"):
            copy("organ0", folder=folder)
    assert contents(songs) == before
    file, _ = copy("organ0")
    with pytest.raises(InputError, match="holds the original"):
        scanned.copy_to([replace(scanned.track("organ0"), path=file)], stick)


def test_a_lost_file_is_an_error_or_is_named(copy, scanned, songs, stick):
    tracks, told = [scanned.track("organ0"), scanned.track("organ1")], []
    tracks[0].path.unlink()
    with pytest.raises(InputError, match="no such file"):
        scanned.copy_to(tracks, stick)
    assert not stick.exists()
    file, _ = scanned.copy_to(tracks, stick, formats="flac", tell=told.append)
    assert (file.name[:15], len(told)) == ("01 Organ Band 1", 1)
    with pytest.raises(InputError, match="nothing to copy"):
        scanned.copy_to(tracks[:1], stick, tell=told.append)
    assert file.exists()


@pytest.mark.parametrize("manifest", ["", "3", "[[1]]", '{"a": 1}', "[[[], 1, 2]]"])
def test_a_damaged_manifest_costs_no_file(copy, stick, manifest):
    copy("organ0")
    (stick / ".segue-copy.json").write_text(manifest)
    before = contents(stick)
    with pytest.raises(InputError, match="is damaged"):
        copy("organ1")
    assert contents(stick) == before


def test_the_command_line(scanned, stick):
    done = run_segue(scanned.folder, "playlist", "organ0", "-n", "2", "--copy-to", stick)
    assert (done.returncode, done.stdout) == (0, "")
    assert [name[-3:] for name in shown(stick)] == ["mp3", "mp3", "m3u"]
    done = run_segue(scanned.folder, "playlist", "organ0", "--copy-to", stick / "a/b")
    assert "there is no folder" in done.stderr
