"""The settings that a project starts with. A line that starts with `# ` is an example, and one with `## ` explains."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gateway.core.settings.declaration import Setting
from gateway.core.settings.people import PERSON_KEYS
from gateway.core.settings.top_level import KEYS
from gateway.yamldoc.emitter import flow

_HEADING = """\
## Settings for hitl-gateway. This is the only place that says who may approve: keep agents from editing it.
## A running gateway reloads it when it is saved. Paths start from this file; ${NAME} reads the environment.
## To use an example, remove the `# ` before its lines. The people and addresses in them are samples.
## Until an operator has an address, requests appear where `hitl serve` runs. Try your channels with `hitl doctor`.
## Durations are written as 30s, 15m, 4h or 2d."""
_SAMPLE_ADDRESSES = ['sms: "+12025550142"', "email: dana@example.com", "slack: U012AB3CD", "telegram: 123456789"]
_SAMPLE_PEOPLE = [
    "sample-lee: {name: Lee Tanaka, imessage: lee@example.com}",
    'sample-kim: {name: Kim Novak, apprise: "ntfys://ntfy.example.com/kim"}',
]
_HELP_COLUMN = 34


def settings_text(*, login: str, name: str, engagements: str, state_dir: str, keys: Sequence[str]) -> str:
    """Returns these few settings, and every other key as an example."""
    samples = ["sample-dana:", *_indented([*_explained(PERSON_KEYS), *_SAMPLE_ADDRESSES]), *_SAMPLE_PEOPLE]
    operator = [f"{flow(login)}:", f"  name: {flow(name)}", "  operator: true"]
    in_force = {
        "version": _example("version", KEYS["version"]),
        "engagements": [f"engagements: {flow(engagements)}"],
        "state_dir": [f"state_dir: {flow(state_dir)}"],
        "listen": _example("listen", KEYS["listen"]),
        "trusted_keys": ["trusted_keys:", *(f"  - {flow(key)}" for key in keys)],
        "people": ["people:", *_indented(operator), *_indented(samples, "#   ")],
    }
    lines = [_HEADING]
    for key, declared in KEYS.items():
        lines += ["", f"## {declared.help}", *(in_force.get(key) or _indented(_example(key, declared), "# "))]
    return "\n".join(lines) + "\n"


def _example(key: str, declared: Setting) -> list[str]:
    """Returns a key with its sample, or else its default, or else its own keys. It may have none of them."""
    if "\n" in declared.sample:
        return [f"{key}:", *_indented(declared.sample.splitlines())]
    if declared.sample or declared.written_default is not None:
        return [f"{key}: {declared.sample or flow(declared.written_default)}"]
    if not (keys := declared.kind.keys):
        return []
    if not declared.kind.is_list:
        return [f"{key}:", *_indented(_explained(keys))]
    lines = [f"{key}:"]
    for apart in (*dict.fromkeys(inner.apart for inner in keys.values() if inner.apart is not None), None):
        if item := [*(apart or ()), *_explained({name: inner for name, inner in keys.items() if inner.apart == apart})]:
            lines += [f"  - {item[0]}", *_indented(item[1:], "    ")]
    return lines


def _explained(keys: Mapping[str, Setting]) -> list[str]:
    """Returns an example of each key with its help beside it, and the help alone for a key that has no example."""
    lines = []
    for key, declared in keys.items():
        if example := _example(key, declared):
            lines += [f"{example[0]:{_HELP_COLUMN}} ## {declared.help}", *example[1:]]
        else:
            lines.append(f"## `{key}`: {declared.help}")
    return lines


def _indented(lines: Sequence[str], margin: str = "  ") -> list[str]:
    return [margin + line for line in lines]
