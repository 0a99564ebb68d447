"""The one door. Front ends use this package, and nothing that lies behind it.

What is here, a query loads anyway. The other things that `Library` hands out are in `types`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from segue.analysis.methods import METHODS, MODEL_METHOD, method_named
from segue.collection.playlist_files.export import Export
from segue.library.collection import TIMEOUT, PathLike
from segue.library.exporting import Exporting
from segue.library.forgetting import Forgetting
from segue.library.listening import Listening
from segue.library.model import Model
from segue.library.ratings import Ratings
from segue.library.uploads import Uploads
from segue.library.watching import Watching
from segue.selection.filters import CRITERION_OPTIONS, FILTER_OPTIONS, LOCAL_FILTER_OPTIONS, Filters
from segue.selection.request import DEFAULT_STRATEGY
from segue.text import count
from segue.track import Playlist

if TYPE_CHECKING:
    from segue.maps import Map
    from segue.radio.evaluation import Evaluation

__all__ = [
    "CRITERION_OPTIONS",
    "DEFAULT_STRATEGY",
    "FILTER_OPTIONS",
    "LOCAL_FILTER_OPTIONS",
    "METHODS",
    "MODEL_METHOD",
    "TIMEOUT",
    "Export",
    "Filters",
    "Forgetting",
    "Library",
    "method_named",
]


class Library(Uploads, Listening, Model, Ratings, Exporting, Watching):
    """A collection's analysis, stored in one folder. Safe to share between threads."""

    def playlist(
        self,
        *request: Any,
        save: str | None = None,
        copy_to: PathLike | None = None,
        mpd: bool = False,
        upload: str | None = None,
        **options: Any,
    ) -> Playlist:
        """Make a playlist, and then `save` or `upload` it by a name, copy it or queue it."""
        if upload is not None:
            self.check_upload(upload)
        tracks = super().playlist(*request, **options)
        if save is not None:
            tracks = self.save_playlist(save, tracks)
        if copy_to is not None:
            self.copy_to(tracks, copy_to)
        if mpd:
            self.queue_in_mpd(tracks)
        return self._uploaded(tracks, upload)

    def sort(self, *request: Any, upload: str | None = None, **options: Any) -> Playlist:
        """Sort a playlist, and then `upload` it by a name."""
        return self._uploaded(super().sort(*request, **options), upload)

    def map(self) -> "Map | None":
        """Return the map as it was last drawn."""
        from segue.maps import read_map

        return read_map(self.folder)

    def draw_map(self, *, afresh: bool = False) -> "Map":
        """Place new tracks on the map, or lay out all of them `afresh`. That can take minutes."""
        from segue.maps import update_map

        return update_map(self._indexes, afresh=afresh)

    def evaluation(self, labels: Path | None = None) -> "Evaluation":
        """Prepare to score methods against a table, a folder of genres, or else the tags."""
        from segue.radio.evaluation import Evaluation

        return Evaluation(self._indexes, labels)

    def _uploaded(self, tracks: Playlist, name: str | None) -> Playlist:
        for each in self.upload(tracks, name) if name is not None else ():
            if each.left_out:
                tracks.tell(f"Not on {each.url}: {count(len(each.left_out), 'track')}.")
        return tracks
