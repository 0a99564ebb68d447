"""The recordings that the library holds more than once."""

import os
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from segue.text import one_line
from segue.web.api.common import Served
from segue.web.api.jobs import JobState

router = APIRouter(prefix="/duplicates")


class Copy(BaseModel):
    path: str
    start: float | None = Field(description="Where it begins, in a file that holds other tracks")
    duration: float
    codec: str | None
    bitrate: int | None
    size: int | None


class Recording(BaseModel):
    name: str
    copies: list[Copy] = Field(description="The best first")


class Duplicates(BaseModel):
    job: JobState
    recordings: list[Recording] | None = Field(description="Null until a search has ended")
    total: int = Field(description="Less those that have since been seen to have one copy")
    more: bool


@router.get("")
def duplicates(
    services: Served,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Duplicates:
    """Return what the last search found."""
    job, groups = JobState.of(services.duplicates), services.duplicates.news.get("groups")
    if groups is None:
        return Duplicates(job=job, recordings=None, total=0, more=False)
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
    return Duplicates(job=job, recordings=recordings, total=total, more=len(found) > offset + limit)


@router.post("", status_code=202)
def find_duplicates(services: Served) -> None:
    """Search in the background. Copies that have not been heard in full are decoded."""
    if not services.duplicates.busy:
        services.duplicates.submit()


@router.delete("", status_code=204)
def stop_finding_duplicates(services: Served) -> None:
    services.duplicates.stop()


def _recording(copies: list[dict[str, Any]]) -> Recording:
    return Recording(
        name=one_line(max(copies, key=lambda each: each["tagged"])["name"]),
        copies=[Copy.model_validate(each | {"path": one_line(each["path"])}) for each in copies],
    )
