"""The server itself, and the ways into it: tickets, and a phone."""

from fastapi import APIRouter, BackgroundTasks
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.web.api.common import Body, Served, Text
from segue.web.phone import networks

router = APIRouter(tags=["server"])


class TicketView(BaseModel):
    ticket: str


@router.get("/ping", status_code=204)
async def ping() -> None:
    """Do nothing."""


@router.post("/tickets", status_code=201)
async def ticket(services: Served) -> TicketView:
    """Return something that stands for the token in one link, for two minutes."""
    return TicketView(ticket=services.access.new_ticket())


@router.post("/quit", status_code=204)
def quit(services: Served, afterwards: BackgroundTasks) -> None:
    afterwards.add_task(services.quit)  # Stopping cuts every connection, so answer first.


class NetworkView(BaseModel):
    host: str = Field(description="This computer's address there")
    interface: str
    port: int | None = Field(description="Null unless the server answers there")


class PhoneView(BaseModel):
    networks: list[NetworkView] = Field(description="The likeliest first")
    opened: str | None = Field(description="The address that was opened by PUT")


class HostBody(Body):
    host: Text


class CodeView(BaseModel):
    link: str = Field(description="It holds a ticket")
    rows: list[list[int]] = Field(description="The link as a QR code with its margin; 1 is dark")


@router.get("/phone")
def reach(services: Served) -> PhoneView:
    listener = services.phone
    found = [
        NetworkView(host=host, interface=name, port=listener.port_at(host))
        for host, name in networks().items()
    ]
    return PhoneView(networks=found, opened=listener.opened)


@router.put("/phone", status_code=204)
async def let_in(services: Served, body: HostBody) -> None:
    """Answer on one private network too, until DELETE or the server's end. It needs the token."""
    await services.phone.open(body.host)


@router.delete("/phone", status_code=204)
async def shut_out(services: Served, afterwards: BackgroundTasks) -> None:
    afterwards.add_task(services.phone.shut)  # It may be the phone that asks, so answer first.


@router.post("/phone/codes", status_code=201)
async def code(services: Served, body: HostBody) -> CodeView:
    import segno

    if not (body.host in networks() and (port := services.phone.port_at(body.host))):
        raise InputError("Segue does not answer on that network. Let a phone in first.")
    link = f"http://{body.host}:{port}/?token={services.access.new_ticket()}"
    return CodeView(link=link, rows=list(map(list, segno.make_qr(link).matrix_iter())))
