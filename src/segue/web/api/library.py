"""The library as a whole, and its scans."""

import hashlib
import os
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter
from platformdirs import user_music_path
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.library import method_named
from segue.text import one_line
from segue.web.api.common import Body, Served, TrackView

router = APIRouter(tags=["library"])

MOST_LISTED = 500


class ScanState(BaseModel):
    running: bool
    done: int = 0
    total: int = 0
    new: int | None = Field(None, description="Tracks analysed, once the scan has ended")
    failed: int | None = None
    error: str | None = None
    ended: int = Field(description="How many scans this server has ended")


class Status(BaseModel):
    library: str = Field(description="Tells this library from others at the same address")
    tracks: int
    missing: int
    scan: ScanState


class Failed(BaseModel):
    path: str
    reason: str


class Overview(BaseModel):
    """Each list holds its first 500."""

    counts: dict[str, int]
    folders: list[str]
    music_folder: str | None = Field(description="The user's usual folder for music, if it exists")
    missing: list[TrackView]
    failed: list[Failed]
    never: list[TrackView]


class Scan(Body):
    paths: list[Annotated[str, Field(min_length=1, max_length=12288)]] = Field(
        [], max_length=4, description="Whole paths or file: URIs. With none, all known folders"
    )
    retry: bool = False


@router.get("/status")
def status(services: Served) -> Status:
    scans = services.scans
    running, news = scans.busy, scans.news
    if "error" in news:
        news = news | {"error": one_line(news["error"])}
    scan = ScanState(running=running, ended=scans.ended, **news)
    library = hashlib.sha256(services.access.token.encode()).hexdigest()[:12]
    count = services.library.count
    return Status(library=library, tracks=count(), missing=count(missing=True), scan=scan)


@router.get("/library")
def overview(services: Served) -> Overview:
    library, music = services.library, user_music_path()
    never, failures = library.never_tracks(), library.failures()
    counts = {"missing": library.count(missing=True), "failed": len(failures), "never": len(never)}
    return Overview(
        counts={"tracks": library.count()} | counts,
        folders=[one_line(root) for root in library.folders()][:MOST_LISTED],
        music_folder=one_line(music) if os.path.isdir(music) else None,
        missing=TrackView.each(library.page(MOST_LISTED, missing=True)),
        failed=[
            Failed(path=one_line(each.path), reason=one_line(each.reason))
            for each in failures[:MOST_LISTED]
        ],
        never=TrackView.each(never[:MOST_LISTED]),
    )


@router.get("/methods")
def methods(services: Served) -> dict[str, tuple[str, ...]]:
    """Return the facets of each method that has analysed any track, the default first."""
    used = {services.library.default_method(): 0} | services.library.methods()
    return {name: method_named(name).features for name, tracks in used.items() if tracks}


@router.post("/scan", status_code=202)
def scan(services: Served, body: Scan) -> Status:
    """Analyse music in the background, after any scan that is under way."""
    services.scans.submit(paths=[str(_existing(text)) for text in body.paths], retry=body.retry)
    return status(services)


@router.delete("/scan", status_code=204)
def stop_scan(services: Served) -> None:
    """Stop scanning, and keep what has been analysed."""
    services.scans.stop()


def _existing(text: str) -> Path:
    text = text.strip().strip("\"'")  # As file managers copy a path.
    if text.startswith("file://"):
        text = os.fsdecode(unquote_to_bytes(text.removeprefix("file://")))
        text = text.lstrip("/") if os.name == "nt" else text
    if not os.path.isabs(path := os.path.expanduser(text.replace("\0", "\ufffd"))):
        raise InputError("Give the folder's whole path, such as ~/Music.")
    if not os.path.exists(path):
        raise InputError(f"There is no file or folder {path}.")
    return Path(path)
