"""Automation, shared services and the checks' limits."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from reeltext.models.spec import Section


class AutomationSettings(Section):
    """What the daemon may do unasked."""

    enabled: bool = True
    retry_minutes: int = Field(default=60, ge=1)
    paid_models: tuple[str, ...] = ()
    """The models that it may spend money on: to answer, to judge or to build."""


def _address(*schemes: str) -> AfterValidator:
    def checked(url: str) -> str:
        if urlsplit(url).scheme not in schemes:
            raise ValueError(f"give an address that starts with {schemes[0]}://")
        if urlsplit(url).password or "password=" in url:
            raise ValueError("the address must hold no password; put that in the environment")
        return url

    return AfterValidator(checked)


class ServiceSettings(Section):
    """The servers that several machines share."""

    postgres: Annotated[str, _address("postgresql", "postgres")] | None = None
    """Where Dagster keeps its records, in place of SQLite."""
    redis: Annotated[str, _address("redis", "rediss")] | None = None
    """The broker through which runs go to workers."""
    broker_timeout_seconds: int = Field(default=300, ge=1)
    """After this long, the broker offers an unfinished run again."""

    @model_validator(mode="after")
    def _workers_share_a_database(self) -> Self:
        if self.redis and not self.postgres:
            raise ValueError("redis needs postgres too, since machines cannot share SQLite")
        return self


class CheckSettings(Section):
    """The limits that scores are held to."""

    min_coverage: float = Field(default=1.0, ge=0, le=1)
    max_unparsed_rate: float = Field(default=0.2, ge=0, le=1)
    max_refusal_rate: float = Field(default=0.1, ge=0, le=1)
    baseline: str | None = None
    """The model that none may fall behind. By default, each is held to its own pinned scores."""
    max_cut_off_rate: float = Field(default=0.5, ge=0, le=1)
