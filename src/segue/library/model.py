"""The library's copy of the neural network's weights."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from segue.errors import LibraryError
from segue.library.collection import Collection, PathLike
from segue.paths import absolute

if TYPE_CHECKING:
    from segue.analysis.musicnn.installation import ModelStatus


class Model(Collection):
    def install_model(
        self,
        source: PathLike | None = None,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "ModelStatus":
        """Fetch the authors' release, or take it from a file. `progress` is told of bytes."""
        from segue.analysis.musicnn.installation import install
        from segue.collection.scanner import choose_default

        status = install(self.folder, None if source is None else absolute(source), progress)
        choose_default(self._store)
        return status

    def model_status(self) -> "ModelStatus":
        from segue.analysis.musicnn.installation import status

        return status(self.folder)

    def remove_model(self) -> bool:
        """Return whether there was one. What it has heard stays."""
        from segue.analysis.musicnn.installation import remove
        from segue.collection.scanner import choose_default

        removed = remove(self.folder)
        choose_default(self._store)
        return removed

    def should_mention_model(self) -> bool:
        """Return True once, unless the model is installed."""
        from segue.analysis.musicnn.installation import is_installed

        if not (is_installed(self.folder) or self._store.settings.get("model mentioned")):
            with suppress(LibraryError):
                self._store.settings.set("model mentioned", "yes")
                return True
        return False
