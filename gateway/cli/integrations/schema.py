"""`hitl schema`."""

from __future__ import annotations

from enum import StrEnum
from importlib.resources import files
from typing import Annotated

import typer


class SchemaName(StrEnum):
    MANIFEST = "manifest"
    RECORD = "record"
    SETTINGS = "settings"


def schema(kind: Annotated[SchemaName, typer.Argument(metavar="KIND", help="manifest, record or settings.")]) -> None:
    """Print the JSON Schema of the manifest, the record or the settings."""
    print((files("gateway") / "schemas" / f"{kind}.schema.json").read_text(encoding="utf-8"), end="")
