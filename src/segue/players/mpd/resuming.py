"""Reading a session anew, so that it has all the library's tracks and has passed over none."""

from contextlib import ExitStack, suppress
from pathlib import Path

from segue.errors import SegueError
from segue.library import Library
from segue.library.types import Session


class Resumer:
    """A library hands out the session that it has loaded, so each time it is opened again."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._open = folder, ExitStack()

    def resumed(self, old: Session, without: set[int]) -> Session:
        """Return the old one if it cannot be read, as when all the music has gone."""
        with suppress(SegueError), ExitStack() as opened:
            if session := opened.enter_context(Library(self._folder)).session(old.id):
                playing = {track.id} if (track := session.track) else set()
                session.pass_over(*without - playing)
                self._open.close()
                self._open = opened.pop_all()
                return session
        return old

    def close(self) -> None:
        self._open.close()
