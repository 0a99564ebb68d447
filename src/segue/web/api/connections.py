"""The media servers that the library is connected to."""

from fastapi import APIRouter
from pydantic import BaseModel, Field, SecretStr

from segue.text import one_line
from segue.web.api.common import Body, Id, Served, Text
from segue.web.api.jobs import JobState
from segue.web.api.paths import TypedPath, whole_path

router = APIRouter(prefix="/connections")


class Sync(JobState):
    lines: list[str] = Field([], description="What it found, in sentences")


class Connection(BaseModel):
    id: int
    kind: str
    url: str
    user: str
    playlists: bool = Field(description="Whether mixes and saved playlists go up each day")
    synced: float | None
    sync: Sync | None = Field(description="The latest that was asked for, if it was of this one")


class Login(Body):
    url: Text
    user: Text
    password: SecretStr
    certificate: TypedPath | None = Field(None, description="A PEM file to trust")
    playlists: bool | None = None


@router.get("")
def connections(services: Served) -> list[Connection]:
    syncing, sync = services.syncs.options.get("server"), Sync.of(services.syncs)
    sync.lines = list(map(one_line, sync.lines))
    return [
        Connection(**each._asdict(), sync=sync if each.id == syncing else None)
        for each in services.library.connections()
    ]


@router.post("", status_code=201)
def connect(services: Served, body: Login) -> Connection:
    """Log in, or renew a login, and start a sync."""
    made = services.library.connect(
        body.url,
        body.user,
        body.password.get_secret_value(),
        certificate=whole_path(body.certificate) if body.certificate else None,
        playlists=body.playlists,
    )
    services.syncs.submit(server=made.id)
    return Connection(**made._asdict(), sync=None)


@router.post("/{connection_id}/sync", status_code=202)
def sync(services: Served, connection_id: Id) -> None:
    services.syncs.submit(server=services.library.servers.connection(connection_id).id)


@router.delete("/{connection_id}", status_code=204)
def disconnect(services: Served, connection_id: Id) -> None:
    """Forget the server and its login. Its playlists stay, and so do the ratings from it."""
    services.library.disconnect(connection_id)
