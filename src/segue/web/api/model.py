"""The neural network's weights."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from segue.analysis.methods import MODEL_METHOD
from segue.web.api.common import Body, Served
from segue.web.api.jobs import JobState
from segue.web.api.paths import TypedPath, whole_path

router = APIRouter(prefix="/model")


class Model(BaseModel):
    state: str = Field(description="installed, absent or damaged")
    credit: str
    heard: int = Field(description="Tracks that it has analysed")
    in_use: bool = Field(description="Whether its method is the default")
    job: JobState = Field(description="Its installation, in bytes")


class Installation(Body):
    source: TypedPath | None = Field(None, description="The authors' wheel. With none, download it")


@router.get("")
def model(services: Served) -> Model:
    library, job = services.library, JobState.of(services.installs)
    found = library.model_status()
    return Model(
        state=found.state,
        credit=found.credit,
        heard=library.methods()[MODEL_METHOD],
        in_use=library.default_method() == MODEL_METHOD,
        job=job,
    )


@router.post("", status_code=202)
def install_model(services: Served, body: Installation) -> None:
    """Install it, in the background if it must be downloaded, and then scan with it."""
    if body.source:
        services.library.install_model(whole_path(body.source))
        services.rescan()
    elif not services.installs.busy:
        services.installs.submit()


@router.delete("/download", status_code=204)
def stop_download(services: Served) -> None:
    services.installs.stop()
