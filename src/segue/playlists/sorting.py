"""Putting tracks that are already chosen in an order that flows."""

from collections.abc import Sequence

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.collection.playlist_files.entries import Entry
from segue.errors import InputError, SeedError, advised
from segue.playlists.flow import flow
from segue.playlists.shapes import shaped
from segue.selection.filters import check_spacing
from segue.selection.request import SHAPES
from segue.selection.rules import load_rules
from segue.selection.selector import separation_keys
from segue.selection.works import in_order
from segue.store import Store
from segue.text import count
from segue.track import Playlist, Track


def sort_tracks(
    store: Store, index: EmbeddingIndex, tracks: Sequence[Track], spacing: int | None, order: str
) -> Playlist:
    """Return the tracks in order from the first, and then those that cannot be listened to."""
    if (order := order.lower()) not in ("flow", *SHAPES):
        raise InputError(f'There is no order "{order}". Choose from: flow, {", ".join(SHAPES)}.')
    gap = load_rules(store).spacing if spacing is None else check_spacing(spacing)
    heard, points, unheard = [], [], []
    for track in tracks:
        if track.missing and not track.id:
            unheard.append(track)
            continue
        try:
            points.append(point_of(store, index, track))
            heard.append(track)
        except SeedError:
            unheard.append(track)
    if unheard and not heard:
        raise InputError(_none_found(unheard))
    # A track that is listed twice should not follow itself, even if it has no tags.
    links = [separation_keys(track) | {f"\0{track.path}\0{track.start}"} for track in heard]
    if order in SHAPES:
        ordered = in_order(shaped(heard, order, gap))
    else:
        ordered = (
            [heard[place] for place in flow(index, np.array(points), links, gap)] if heard else []
        )
        # The first stays first, unless it would come before an earlier movement.
        ordered = in_order(ordered)
    playlist = Playlist([*ordered, *unheard])
    if unheard:
        playlist.notice = (
            f"Put last, unsorted: {count(len(unheard), 'track')} with no sound to go by."
        )
    return playlist


def _none_found(tracks: Sequence[Track]) -> str:
    first = tracks[0].written if isinstance(tracks[0], Entry) else str(tracks[0].path)
    advice = "" if first.isascii() else " If that name looks wrong, set SEGUE_ENCODING."
    return advised(
        f"Nothing was sorted: no entry is music that Segue can find. The first is {first}.",
        f"Add the music with: segue add FOLDER.{advice}",
    )
