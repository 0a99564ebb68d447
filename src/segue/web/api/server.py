"""The server itself, and the ways into it."""

from fastapi import APIRouter, BackgroundTasks
from pydantic import BaseModel

from segue.web.api import phone
from segue.web.api.common import Served

router = APIRouter(tags=["server"])
router.include_router(phone.router)


class Ticket(BaseModel):
    ticket: str


@router.get("/ping", status_code=204)
async def ping() -> None:
    """Do nothing."""


@router.post("/tickets", status_code=201)
async def ticket(services: Served) -> Ticket:
    """Return something that stands for the token in one link, for two minutes."""
    return Ticket(ticket=services.access.new_ticket())


@router.post("/quit", status_code=204)
def quit(services: Served, afterwards: BackgroundTasks) -> None:
    afterwards.add_task(services.quit)  # Stopping cuts every connection, so answer first.
