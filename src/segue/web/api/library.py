"""The library as a whole, and its scans."""

import hashlib
import os

from fastapi import APIRouter
from platformdirs import user_music_path
from pydantic import BaseModel, Field

from segue.analysis.methods import method_named
from segue.text import one_line
from segue.web.api import connections, duplicates, folders, model
from segue.web.api.common import Body, Served, TrackView
from segue.web.api.jobs import JobState
from segue.web.api.paths import TypedPath, whole_path

router = APIRouter(tags=["library"])
for part in (folders, duplicates, model, connections):
    router.include_router(part.router)

MOST_LISTED = 500


class ScanState(JobState):
    """The counts are null until the scan has ended."""

    new: int | None = Field(None, description="Tracks analysed, whether added or known")
    added: int | None = None
    updated: int | None = Field(None, description="Tracks moved, copied or retagged")
    vanished: int | None = None
    returned: int | None = None
    failed: int | None = Field(None, description="Files of the whole library")


class Status(BaseModel):
    library: str = Field(description="Tells this library from others at the same address")
    started: float = Field(description="When this server started")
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
    paths: list[TypedPath] = Field(
        [], max_length=4, description="Whole paths or file: URIs. With none, all known folders"
    )
    retry: bool = False


@router.get("/status")
def status(services: Served) -> Status:
    scan, count = ScanState.of(services.scans), services.library.count
    return Status(
        library=hashlib.sha256(services.access.token.encode()).hexdigest()[:12],
        started=services.started,
        tracks=count(),
        missing=count(missing=True),
        scan=scan,
    )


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
            # A stored reason may end in a command, for which the page has a button.
            Failed(path=one_line(each.path), reason=one_line(each.reason.partition("; try: ")[0]))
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
    services.scan(list(map(whole_path, body.paths)), retry=body.retry)
    return status(services)


@router.delete("/scan", status_code=204)
def stop_scan(services: Served) -> None:
    """Stop scanning, and keep what has been analysed."""
    services.scans.stop()
