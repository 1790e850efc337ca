"""Options and output that commands share."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Annotated, TextIO

import typer

import notifiers
from gateway.core.settings import Settings
from gateway.store.config import Source

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The engagement's folder name.")]
GateId = Annotated[str, typer.Argument(metavar="GATE", help="The gate's id.")]
Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The settings; else HITL_CONFIG, else ./hitl.yaml.")
]
Folder = Annotated[Path | None, typer.Option("--dir", metavar="DIR", help="The folder that was given to `hitl serve`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why. It goes into the signed record.")]
Operator = Annotated[str | None, typer.Option("--as", metavar="PERSON", help="Which operator you are.")]

# What would move the cursor, recolour or reorder a terminal's text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def source(config: Path | None, folder: Path | None, *, serving: bool = False) -> Source:
    people_have = [name for name in notifiers.CHANNELS if name != "webhook"]
    return Source(config=config, folder=folder, channels=people_have, serving=serving)


def load(config: Path | None, folder: Path | None, *, serving: bool = False) -> Settings:
    return source(config, folder, serving=serving).load()


def say(text: str = "", *, file: TextIO | None = None) -> None:
    """Print text that may come from a manifest or a reviewer."""
    file = file or sys.stdout
    encoding = file.encoding or "utf-8"
    print(_UNSAFE.sub("\ufffd", text).encode(encoding, "replace").decode(encoding), file=file, flush=True)


def complain(text: str) -> None:
    say(f"hitl: {text}", file=sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))
