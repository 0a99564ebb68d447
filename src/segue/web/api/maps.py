"""The map. It is drawn in the background, so these answer at once with what there is."""

import json
import struct

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from segue.web.api.common import Served, job_error

router = APIRouter(prefix="/map", tags=["map"])


class MapState(BaseModel):
    version: int | None = Field(description="Changes with the points; null before the first map")
    drawing: bool
    error: str | None


@router.get("")
def state(services: Served) -> MapState:
    """Tell whether there is a map, and start on one if it is absent or out of date."""
    drawings = services.mapper.drawings
    ended, drawn = drawings.status.ended, services.mapper.current()
    status = drawings.status
    return MapState(
        version=ended if drawn else None,
        drawing=status.running or status.ended != ended,
        error=job_error(status),
    )


@router.get("/points", response_class=Response)
def points(services: Served, legends: bool = False) -> Response:
    """Return, little-endian: a uint32 n, n uint32 ids, n pairs of float32, n uint8 genres.

    A JSON array of the genres' names follows. A track of any other genre has its length.

    With `legends`, the genres are followed by n uint8 for energy and n for tempo, and then by a
    JSON object. For each of the three it lists the `name` and the `filters` of every value.
    """
    if not (drawn := services.mapper.current()):
        raise HTTPException(404, "The map has not been drawn yet.")
    shown, genres = drawn.present, drawn.colourings["genre"]
    key: object = [genre["name"] for genre in genres.legend[:-1]]
    if legends:
        key = {name: colouring.legend for name, colouring in drawn.colourings.items()}
    parts = [
        struct.pack("<I", shown.sum()),
        drawn.ids[shown].astype("<u4").tobytes(),
        drawn.positions[shown].astype("<f4").tobytes(),
        *(c.codes[shown].tobytes() for c in (drawn.colourings.values() if legends else [genres])),
        json.dumps(key).encode(),
    ]
    return Response(b"".join(parts), media_type="application/octet-stream")


@router.post("/redraw", status_code=204)
def redraw(services: Served) -> None:
    """Lay out all tracks afresh."""
    services.mapper.drawings.submit(afresh=True)
