"""`hitl schema`."""

from __future__ import annotations

from enum import StrEnum
from importlib.resources import files
from typing import Annotated

import typer

from gateway.cli.console import complain, print_json


class SchemaName(StrEnum):
    MANIFEST = "manifest"
    RECORD = "record"
    SETTINGS = "settings"


def schema(kind: Annotated[SchemaName, typer.Argument(metavar="KIND", help="manifest, record or settings.")]) -> None:
    """Print the JSON Schema of the manifest, the record or the settings."""
    if kind is SchemaName.SETTINGS:
        from gateway.services.settings_schema import settings_schema  # It loads every channel.

        whole, left_out = settings_schema()
        for reason in left_out:
            complain(reason)
        print_json(whole)
        return
    print((files("gateway") / "schemas" / f"{kind}.schema.json").read_text(encoding="utf-8"), end="")
