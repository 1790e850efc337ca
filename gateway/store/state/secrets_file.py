"""`secrets.env` in the state folder: `NAME=value` lines, which the settings read as they read the environment."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from gateway.errors import HitlError
from gateway.store.files import lock_folder, write_atomic
from gateway.store.state.signing_keys import prepare_state

FILE_NAME = "secrets.env"
_HEADING = "# Secrets that the settings read as ${NAME}. A variable of the same name in the environment wins."
_ENTRY = re.compile(r"(?:export\s+)?(\w+)\s*=\s*(?:'(.*)'|\"(.*)\"|'([^']*)'\s+#.*|\"([^\"]*)\"\s+#.*|(.*))")


def _lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except PermissionError:
        raise HitlError("The secrets are out of reach.", "Run this as the gateway's user.", file=str(path)) from None
    except UnicodeError:
        raise HitlError("This is not Unicode text.", "Save it as UTF-8.", file=str(path)) from None
    return re.split(r"\r\n?|\n", text.rstrip("\r\n"))


def read_secrets(state_dir: Path) -> dict[str, str]:
    """A value is taken as it stands, apart from one pair of quotes around it and a comment after them."""
    path, found = state_dir / FILE_NAME, {}
    for number, line in enumerate(_lines(path), 1):
        if entry := _ENTRY.fullmatch(line.strip()):
            found[entry[1]] = "".join(entry.groups("")[1:])
        elif line.strip() and not line.lstrip().startswith("#"):
            raise HitlError("This line names no secret.", "Write NAME=value.", file=str(path), line=number)
    return found


def save_secrets(state_dir: Path, secrets: Mapping[str, str | None]) -> None:
    """Set these, or with None remove them. Every other line stays."""
    if not secrets:
        return
    if broken := [name for name, value in secrets.items() if value and re.search(r"[\r\n]", value)]:
        raise HitlError(f"The value of {broken[0]} has a line break.", "Copy it again, as one line.")
    prepare_state(state_dir)
    path = state_dir / FILE_NAME
    with lock_folder(state_dir):
        lines = _lines(path) or [_HEADING]
        kept = [line for line in lines if not ((entry := _ENTRY.fullmatch(line.strip())) and entry[1] in secrets)]
        added = [f"{name}='{value}'" for name, value in secrets.items() if value is not None]
        write_atomic(path, "".join(f"{line}\n" for line in (*kept, *added)).encode(), mode=0o600)
