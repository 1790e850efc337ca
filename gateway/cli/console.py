"""Settings and output for commands, without typer."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import TextIO

from gateway.core.settings import Settings
from gateway.errors import HitlError
from gateway.services.channel_names import ChannelNames
from gateway.store.settings_file import SettingsSource

# What would move the cursor, recolour or reorder a terminal's text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def source(config: Path | None, folder: Path | None, *, serving: bool = False) -> SettingsSource:
    return SettingsSource(config=config, folder=folder, channels=ChannelNames(), serving=serving)


def load(config: Path | None, folder: Path | None, *, serving: bool = False) -> Settings:
    return source(config, folder, serving=serving).load()


def load_existing(config: Path | None, folder: Path | None) -> Settings:
    """For a command that would otherwise leave a state folder wherever it is run."""
    settings = load(config, folder)
    if not (settings.file or settings.engagements.is_dir()):
        raise HitlError("There is no gateway here.", "Run from the project's folder, or pass --dir or --config.")
    return settings


def say(text: str = "", *, file: TextIO | None = None) -> None:
    """Print text that may come from a manifest or a reviewer."""
    file = file or sys.stdout
    encoding = file.encoding or "utf-8"
    print(_UNSAFE.sub("\ufffd", text).encode(encoding, "replace").decode(encoding), file=file, flush=True)


def discard_output() -> None:
    """After a reader such as `head` has left. Python would otherwise complain of the pipe as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(text: str) -> None:
    say(f"hitl: {text}", file=sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)
