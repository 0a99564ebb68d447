"""Opening the player on a phone."""

from fastapi import APIRouter, BackgroundTasks
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.web.api.common import Body, Served, Text
from segue.web.phone import networks

router = APIRouter(prefix="/phone")


class Network(BaseModel):
    host: str = Field(description="This computer's address there")
    interface: str
    port: int | None = Field(description="Null unless the server answers there")


class Reach(BaseModel):
    networks: list[Network] = Field(description="The likeliest first")
    opened: str | None = Field(description="The address that was opened by PUT")


class Where(Body):
    host: Text


class Code(BaseModel):
    link: str = Field(description="It holds a ticket")
    rows: list[list[int]] = Field(description="The link as a QR code with its margin; 1 is dark")


@router.get("")
def reach(services: Served) -> Reach:
    door = services.phone
    found = [
        Network(host=host, interface=name, port=door.port_at(host))
        for host, name in networks().items()
    ]
    return Reach(networks=found, opened=door.opened)


@router.put("", status_code=204)
async def let_in(services: Served, body: Where) -> None:
    """Answer on one private network too, until DELETE or the server's end. It needs the token."""
    await services.phone.open(body.host)


@router.delete("", status_code=204)
async def shut_out(services: Served, afterwards: BackgroundTasks) -> None:
    afterwards.add_task(services.phone.shut)  # It may be the phone that asks, so answer first.


@router.post("/codes", status_code=201)
async def code(services: Served, body: Where) -> Code:
    import segno

    if not (body.host in networks() and (port := services.phone.port_at(body.host))):
        raise InputError("Segue does not answer on that network. Let a phone in first.")
    link = f"http://{body.host}:{port}/?token={services.access.new_ticket()}"
    return Code(link=link, rows=list(map(list, segno.make_qr(link).matrix_iter())))
