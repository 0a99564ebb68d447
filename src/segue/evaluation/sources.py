"""Where labels come from: a table, sub-folders named for genres, or the tracks' own tags."""

import os
from pathlib import Path

from segue.errors import InputError
from segue.evaluation.label_file import read_labels
from segue.evaluation.labels import Label
from segue.store import Store
from segue.text import count


def music_of(source: Path) -> list[Path]:
    """Return what has to be analysed before a table or a folder can be scored."""
    if source.is_dir():
        return [source]
    files = list(read_labels(source))
    if not files:
        raise InputError(f"{source} has no row with both a path and a genre.")
    if absent := [file for file in files if not os.path.exists(file)]:
        raise InputError(f"{source} names {count(len(absent), 'absent file')}, first {absent[0]}.")
    return files


def labels_from(store: Store, source: Path | None) -> dict[int, Label]:
    """Return labels by track id. An artist that the source does not give comes from the tags."""
    if source is None:
        tracks = store.tracks.all(missing=False)
        return {track.id: Label(track.genre, track.artist) for track in tracks if track.genre}
    labels = _by_folder(store, source) if source.is_dir() else read_labels(source)
    return {
        track.id: label._replace(artist=label.artist or track.artist)
        for path, label in labels.items()
        for track in store.tracks.at(path)
        if not track.missing
    }


def _by_folder(store: Store, folder: Path) -> dict[Path, Label]:
    folder = Path(os.path.abspath(folder))
    paths = [Path(os.fsdecode(path)) for path in store.files.known(folder, "")]
    return {
        path: Label(path.relative_to(folder).parts[0])
        for path in paths
        if folder in path.parents[1:]
    }
