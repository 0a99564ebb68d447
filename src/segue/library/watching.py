"""Keeping up with the music folders."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from segue.library.collection import TIMEOUT, Collection, PathLike

if TYPE_CHECKING:
    from segue.collection.scan.recorder import Report


class Watching(Collection):
    def changes(self) -> Iterator[list[Path]]:
        """Yield, for ever, the paths whose music has changed and come to rest. First come all."""
        from segue.collection.watcher import changes

        return changes(self.folders, self.folder)

    def catch_up(
        self,
        paths: Iterable[PathLike],
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "Report":
        """Scan those paths that lie in the library's folders, once any other scan has ended.

        Unlike `add`, it never adds a folder, and a path need not exist any more.
        """
        from segue.collection.scan import Scan
        from segue.collection.scan.walk import within_roots
        from segue.collection.scanner import scan_with_the_best

        with self._store.scan_lock.when_free():
            roots = within_roots(self._store, paths)
            scan = Scan(self._store, roots, None, None, False, TIMEOUT, progress)
            return scan_with_the_best(self._indexes, scan, finish=True, tell=lambda news: None)
