"""The one exception of the Python API."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from gateway.errors import HitlError, NotFound
from gateway.store.files import Busy

ErrorKind = Literal["not_found", "refused", "denied", "unavailable"]


class GatewayError(Exception):
    """The call was not carried out, or its answer was lost. Only `unavailable` is worth a retry."""

    def __init__(self, message: str, cure: str = "", kind: ErrorKind = "refused") -> None:
        super().__init__(message, cure, kind)
        self.message, self.cure, self.kind = message, cure, kind

    def __str__(self) -> str:
        return f"{self.message} {self.cure}".strip()


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except HitlError as error:
        problem = error.problem
        kind: ErrorKind = "not_found" if isinstance(error, NotFound) else "refused"
        message = f"{problem.place}: {problem.message}" if problem.place else problem.message
        raise GatewayError(message, problem.cure, "unavailable" if isinstance(error, Busy) else kind) from None
    except OSError as error:
        message = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
        raise GatewayError(message, "Check the path, its permissions and the free space.", "unavailable") from error


def missing_extra(extra: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"This needs the `{extra}` extra, in the orchestrator's own environment. "
        f'Install the gateway again from its checkout or git URL, with that extra: pip install ".[{extra}]"'
    )
