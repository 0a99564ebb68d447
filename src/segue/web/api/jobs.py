"""How a long job is going."""

from typing import Self

from pydantic import BaseModel, Field

from segue.text import one_line
from segue.web.jobs import Jobs


class JobState(BaseModel):
    """Of the job that is running, or else of the last."""

    running: bool
    done: int = 0
    total: int = 0
    error: str | None = None
    stopped: bool = Field(False, description="Whether it was told to stop")
    ended: int = Field(description="How many such jobs this server has ended")

    @classmethod
    def of(cls, jobs: Jobs) -> Self:
        running, ended, news = jobs.state()
        error = one_line(news["error"]) if "error" in news else None
        own = {"running": running, "ended": ended, "error": error}
        return cls.model_validate(news | news.get("tally", {}) | own)
