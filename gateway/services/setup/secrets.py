"""Keeping secrets out of the settings, where `serve`, `doctor` and a service all find them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gateway.core.settings import Settings, read_settings
from gateway.errors import HitlError
from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.store.settings_file import MAX_BYTES, SettingsSource
from gateway.store.state.secrets_file import read_secrets, save_secrets
from gateway.yamldoc import Document, Map, Node, Scalar, parse


def variable_for(*words: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", "_".join(("hitl", *words)).upper())


def variables_in(node: Node | None) -> set[str]:
    if node is None or isinstance(node, Scalar):
        return set(re.findall(r"\$\{(\w+)\}", node.text if node else ""))
    return {
        name
        for inner in (node.entries.values() if isinstance(node, Map) else node.items)
        for name in variables_in(inner)
    }


@contextmanager
def saving(state_dir: Path, secrets: Mapping[str, str], *, keep: bool = True) -> Iterator[None]:
    """Around the edit that names them. They are saved first, and put back as they were if it fails."""
    before = read_secrets(state_dir) if secrets else {}
    save_secrets(state_dir, secrets)
    done = False
    try:
        yield
        done = keep
    finally:
        if not done:
            save_secrets(state_dir, {name: before.get(name) for name in secrets})


def _document(settings: Settings) -> Document:
    return parse(settings.file.read_bytes() if settings.file else b"", max_bytes=MAX_BYTES)


def plain_variables(settings: Settings) -> dict[str, str]:
    """Those that every command needs, as in `state_dir: ${STATE}`, and so are neither secrets nor addresses."""
    doc, needed = _document(settings), {}
    for name in sorted(variables_in(doc.root) & os.environ.keys()):
        try:
            read_settings(doc, settings, {**os.environ, name: ""}, channels=None, serving=False)
        except HitlError:
            needed[name] = os.environ[name]
    return needed


def keep_exported_secrets(source: SettingsSource) -> list[str]:
    """Save the variables that the settings take from this process. Raises `HitlError` if a gateway would not start."""
    settings = replace(source, serving=True).load()
    ConfiguredChannels(settings)
    used = variables_in(_document(settings).root) - plain_variables(settings).keys()
    saved = read_secrets(settings.state_dir)
    new = {name: value for name in sorted(used) if (value := os.environ.get(name)) and value != saved.get(name)}
    save_secrets(settings.state_dir, new)
    return [*new]
