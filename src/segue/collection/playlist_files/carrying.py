"""What a list that was read hands on to the one that is written: its spelling and its notes."""

from collections.abc import Sequence
from pathlib import Path

from segue.collection.playlist_files.entry import Entry, Listing, spelled
from segue.track import Track


class Carried:
    """Text becomes UTF-8, unless that could lose something.

    Only finding an entry's file proves that its bytes were read in the right encoding. So an entry
    that was not found keeps them, and a list that keeps its spelling then keeps them throughout.
    """

    def __init__(
        self, tracks: Sequence[Track], format: str, file: Path | None, *, as_written: bool
    ) -> None:
        entries = [track for track in tracks if isinstance(track, Entry)]
        self._listing = listing = entries[0].listing if entries else None
        self._format = format.removesuffix("8")
        self._as_written = (
            as_written
            and listing is not None
            and listing.format == self._format
            and (not file or file.parent.resolve() == listing.folder.resolve())
        )
        in_place = bool(
            file and listing and listing.file and listing.file.resolve() == file.resolve()
        )
        self._holds_bytes = format in ("m3u", "pls") or (format == "m3u8" and in_place)
        tested = [entry for entry in entries if not entry.item.location.isascii()]
        is_proven = bool(tested) and not any(entry.is_lost for entry in tested)
        self.in_code_page = (
            self._as_written
            and self._holds_bytes
            and listing is not None
            and listing.encoding != "utf-8"
            and not is_proven
        )

    def keeps_spelling(self, entry: Entry) -> bool:
        return self._as_written and entry.listing is self._listing

    def location(self, entry: Entry) -> str:
        keeps = self._keeps_bytes(entry) or entry.listing.encoding == "utf-8"
        return spelled(entry.item.location) if keeps else entry.written

    def notes(self, entry: Entry) -> tuple[bytes, ...]:
        return self._notes(entry.item.notes, entry.listing, keep=self._keeps_bytes(entry))

    def rest(self) -> tuple[bytes, ...]:
        listing = self._listing
        return self._notes(listing.notes, listing, keep=self.in_code_page) if listing else ()

    def _keeps_bytes(self, entry: Entry) -> bool:
        return self.in_code_page or (entry.is_lost and self._holds_bytes)

    def _notes(
        self, notes: tuple[bytes, ...], listing: Listing, *, keep: bool
    ) -> tuple[bytes, ...]:
        if listing.format != self._format:
            return ()
        if keep:
            return notes
        texts = (note.decode(listing.encoding, "surrogateescape") for note in notes)
        return tuple(text.encode(errors="surrogateescape") for text in texts)
