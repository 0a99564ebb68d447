"""The page's Library section: scans, folders, duplicates, the model and media servers."""

import hashlib
import os
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, HTTPException
from platformdirs import user_music_path
from pydantic import BaseModel, Field, SecretStr

from segue.analysis.methods import MODEL_METHOD, method_named
from segue.errors import InputError
from segue.jobs import JobStatus
from segue.library.removal import Removal
from segue.text import one_line
from segue.web.api.common import Body, Id, Limit, Number, Offset, Served, Text, TrackView, job_error

router = APIRouter(tags=["library"])

_MOST_LISTED = 500
_EXAMPLES = 3

TypedPath = Annotated[str, Field(min_length=1, max_length=12288)]
"""A whole path, or a file: URI, which can spell any name."""


class JobState(BaseModel):
    """How the job that is running is going, or else how the last went."""

    running: bool
    done: int = 0
    total: int = 0
    error: str | None = None
    stopped: bool = Field(False, description="Whether it was told to stop")
    ended: int = Field(description="How many such jobs this server has ended")

    @classmethod
    def of(cls, status: JobStatus) -> Self:
        own = {"running": status.running, "ended": status.ended, "error": job_error(status)}
        return cls.model_validate({**status.report, **status.report.get("tally", {}), **own})


class ScanState(JobState):
    """The counts are null until the scan has ended."""

    new: int | None = Field(None, description="Tracks analysed, whether added or known")
    added: int | None = None
    updated: int | None = Field(None, description="Tracks moved, copied or retagged")
    vanished: int | None = None
    returned: int | None = None
    failed: int | None = Field(None, description="Files of the whole library")


class StatusView(BaseModel):
    library: str = Field(description="Tells this library from others at the same address")
    started: float = Field(description="When this server started")
    tracks: int
    missing: int
    scan: ScanState


class FailureView(BaseModel):
    path: str
    reason: str


class LibraryView(BaseModel):
    """Each list holds its first 500."""

    counts: dict[str, int]
    folders: list[str]
    music_folder: str | None = Field(description="The user's usual folder for music, if it exists")
    missing: list[TrackView]
    failed: list[FailureView]
    never: list[TrackView]


class ScanBody(Body):
    paths: list[TypedPath] = Field(
        [], max_length=4, description="Whole paths or file: URIs. With none, all known folders"
    )
    retry: bool = False


@router.get("/status")
def status(services: Served) -> StatusView:
    scan, count = ScanState.of(services.scans.status), services.library.count
    return StatusView(
        library=hashlib.sha256(services.access.token.encode()).hexdigest()[:12],
        started=services.started,
        tracks=count(),
        missing=count(missing=True),
        scan=scan,
    )


@router.get("/library")
def overview(services: Served) -> LibraryView:
    library, music = services.library, user_music_path()
    never, failures = library.never_tracks(), library.failures()
    counts = {"missing": library.count(missing=True), "failed": len(failures), "never": len(never)}
    return LibraryView(
        counts={"tracks": library.count()} | counts,
        folders=[one_line(root) for root in library.folders()][:_MOST_LISTED],
        music_folder=one_line(music) if os.path.isdir(music) else None,
        missing=TrackView.each(library.page(_MOST_LISTED, missing=True)),
        failed=[
            # A stored reason may end in a command, for which the page has a button.
            FailureView(
                path=one_line(each.path), reason=one_line(each.reason.partition("; try: ")[0])
            )
            for each in failures[:_MOST_LISTED]
        ],
        never=TrackView.each(never[:_MOST_LISTED]),
    )


@router.get("/methods")
def methods(services: Served) -> dict[str, tuple[str, ...]]:
    """Return the facets of each method that has analysed any track, the default first."""
    used = {services.library.default_method(): 0} | services.library.methods()
    return {name: method_named(name).features for name, tracks in used.items() if tracks}


@router.post("/scan", status_code=202)
def scan(services: Served, body: ScanBody) -> StatusView:
    """Analyse music in the background, after any scan that is under way."""
    services.scan(list(map(_whole_path, body.paths)), retry=body.retry)
    return status(services)


@router.delete("/scan", status_code=204)
def stop_scan(services: Served) -> None:
    """Stop scanning, and keep what has been analysed."""
    services.scans.stop()


# Folders, and removing one or the missing tracks


class FolderView(BaseModel):
    path: str
    uri: str
    tracks: int
    missing: int
    problem: str | None = Field(description="Why its music cannot be reached now")


class RemovalTarget(Body):
    folder: TypedPath | None = Field(None, description="With none, all missing tracks")


class LossView(BaseModel):
    tracks: int
    history: int = Field(description="Plays, bans, ratings and places in playlists")
    examples: list[TrackView]


class RemovalBody(RemovalTarget):
    tracks: Number = Field(description="The most that may go, as the preview gave it")
    history: Number


@router.get("/folders")
def folders(services: Served) -> list[FolderView]:
    library = services.library
    return [
        FolderView.model_validate(
            state._asdict() | {"path": one_line(state.path), "uri": state.path.as_uri()}
        )
        for state in map(library.browse.folder_state, sorted(library.folders())[:_MOST_LISTED])
    ]


@router.post("/removals/preview")
def preview(services: Served, body: RemovalTarget) -> LossView:
    """Say what would be lost, and remove nothing."""
    found = _removal(services, body)
    examples = TrackView.each(found.examples(_EXAMPLES))
    return LossView(tracks=found.tracks, history=found.history, examples=examples)


@router.post("/removals", status_code=204)
def remove(services: Served, body: RemovalBody) -> None:
    """Forget tracks, unless more would go than was agreed to. The music is not touched."""
    found = _removal(services, body)
    if found.tracks > body.tracks or found.history > body.history:
        problem = "Nothing was removed, since more would be lost now. Cancel, and look again."
        raise HTTPException(409, problem)
    found.carry_out()


def _removal(services: Served, target: RemovalTarget) -> Removal:
    if target.folder is None:
        return services.library.removing([], missing=True)
    return services.library.removing_folder(_whole_path(target.folder))


# Recordings that the library holds more than once


class CopyView(BaseModel):
    path: str
    start: float | None = Field(description="Where it begins, in a file that holds other tracks")
    duration: float
    codec: str | None
    bitrate: int | None
    size: int | None


class RecordingView(BaseModel):
    name: str
    copies: list[CopyView] = Field(description="The best first")


class DuplicatesView(BaseModel):
    job: JobState
    recordings: list[RecordingView] | None = Field(description="Null until a search has ended")
    total: int = Field(description="Less those that have since been seen to have one copy")
    more: bool


@router.get("/duplicates")
def duplicates(services: Served, offset: Offset = 0, limit: Limit = 50) -> DuplicatesView:
    """Return what the last search found."""
    search = services.duplicates.status
    job, groups = JobState.of(search), search.report.get("groups")
    if groups is None:
        return DuplicatesView(job=job, recordings=None, total=0, more=False)
    found: list[list[dict[str, Any]]] = []
    total = len(groups)
    for group in groups:
        if len(found) > offset + limit:
            break
        # People delete by this list, so a file's last copy must not be shown as a spare.
        if len(present := [each for each in group if os.path.exists(each["path"])]) > 1:
            found.append(present)
        else:
            total -= 1
    recordings = list(map(_recording, found[offset : offset + limit]))
    return DuplicatesView(
        job=job, recordings=recordings, total=total, more=len(found) > offset + limit
    )


@router.post("/duplicates", status_code=202)
def find_duplicates(services: Served) -> None:
    """Search in the background. Copies that have not been heard in full are decoded."""
    if not services.duplicates.status.running:
        services.duplicates.submit()


@router.delete("/duplicates", status_code=204)
def stop_finding_duplicates(services: Served) -> None:
    services.duplicates.stop()


def _recording(copies: list[dict[str, Any]]) -> RecordingView:
    return RecordingView(
        name=one_line(max(copies, key=lambda each: each["tagged"])["name"]),
        copies=[
            CopyView.model_validate(each | {"path": one_line(each["path"])}) for each in copies
        ],
    )


# The model's weights


class ModelView(BaseModel):
    state: str = Field(description="installed, absent or damaged")
    credit: str
    heard: int = Field(description="Tracks that it has analysed")
    in_use: bool = Field(description="Whether its method is the default")
    job: JobState = Field(description="Its installation, in bytes")


class InstallBody(Body):
    source: TypedPath | None = Field(None, description="The authors' wheel. With none, download it")


@router.get("/model")
def model(services: Served) -> ModelView:
    library, job = services.library, JobState.of(services.installs.status)
    found = library.model_status()
    return ModelView(
        state=found.state,
        credit=found.credit,
        heard=library.methods()[MODEL_METHOD],
        in_use=library.default_method() == MODEL_METHOD,
        job=job,
    )


@router.post("/model", status_code=202)
def install_model(services: Served, body: InstallBody) -> None:
    """Install it, in the background if it must be downloaded, and then scan with it."""
    if body.source:
        services.library.install_model(_whole_path(body.source))
        services.rescan()
    elif not services.installs.status.running:
        services.installs.submit()


@router.delete("/model/download", status_code=204)
def stop_download(services: Served) -> None:
    services.installs.stop()


# Media servers


class SyncState(JobState):
    lines: list[str] = Field([], description="What it found, in sentences")


class ConnectionView(BaseModel):
    id: int
    kind: str
    url: str
    user: str
    playlists: bool = Field(description="Whether mixes and saved playlists go up each day")
    synced: float | None
    sync: SyncState | None = Field(
        description="The latest that was asked for, if it was of this one"
    )


class LoginBody(Body):
    url: Text
    user: Text
    password: SecretStr
    certificate: TypedPath | None = Field(None, description="A PEM file to trust")
    playlists: bool | None = None


@router.get("/connections")
def connections(services: Served) -> list[ConnectionView]:
    latest = services.syncs.status
    syncing, sync = latest.options.get("server"), SyncState.of(latest)
    sync.lines = list(map(one_line, sync.lines))
    return [
        ConnectionView(**each._asdict(), sync=sync if each.id == syncing else None)
        for each in services.library.connections()
    ]


@router.post("/connections", status_code=201)
def connect(services: Served, body: LoginBody) -> ConnectionView:
    """Log in, or renew a login, and start a sync."""
    made = services.library.connect(
        body.url,
        body.user,
        body.password.get_secret_value(),
        certificate=_whole_path(body.certificate) if body.certificate else None,
        playlists=body.playlists,
    )
    services.syncs.submit(server=made.id)
    return ConnectionView(**made._asdict(), sync=None)


@router.post("/connections/{connection_id}/sync", status_code=202)
def sync(services: Served, connection_id: Id) -> None:
    services.syncs.submit(server=services.library.servers.connection(connection_id).id)


@router.delete("/connections/{connection_id}", status_code=204)
def disconnect(services: Served, connection_id: Id) -> None:
    """Forget the server and its login. Its playlists stay, and so do the ratings from it."""
    services.library.disconnect(connection_id)


def _whole_path(text: str) -> Path:
    text = text.strip().strip("\"'")  # As file managers copy a path.
    if text.startswith("file://"):
        text = os.fsdecode(unquote_to_bytes(text.removeprefix("file://")))
        text = text.lstrip("/") if os.name == "nt" else text
    if not os.path.isabs(path := os.path.expanduser(text.replace("\0", "\ufffd"))):
        raise InputError("Give the whole path, such as ~/Music.")
    return Path(path)
