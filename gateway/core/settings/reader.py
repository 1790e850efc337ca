"""Reading the settings file."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from gateway.core.manifest import Layout, State
from gateway.core.manifest.layout import PHASE_KEYS, TOP_KEYS
from gateway.core.record.signing import is_public_key
from gateway.core.settings.brand import read_brand
from gateway.core.settings.model import ChannelSection, Endpoint, Person, Settings
from gateway.core.settings.people import POLICY_KEYS, Names, read_groups, read_people, read_rule, require_reachable
from gateway.core.settings.strict_map import Environment, SettingsError, StrictMap
from gateway.text import keyword
from gateway.yamldoc import Document

VERSION = 1
KEYS = (
    "version",
    "engagements",
    "state_dir",
    "listen",
    "public_url",
    "max_messages_per_hour",
    "run_halt_wait",
    "link_lifetime",
    "scan_interval",
    "file_events",
    "receipts",
    "brand",
    "trusted_keys",
    "people",
    "groups",
    "channels",
    "webhooks",
    "policies",
    "layout",
)
WEBHOOK_EVENTS = ("opened", "decided", "ended", "question", "reply", "retracted")
MEANINGS = ("waiting", "complete", "running", "queued", "failed", "skipped")


def read_settings(
    doc: Document, defaults: Settings, variables: Mapping[str, str], *, channels: Collection[str] | None, serving: bool
) -> Settings:
    """Raises `HitlError`, without a file name. Paths are taken from the folder of `defaults.file`.

    With `channels` None, the names of channels go unchecked.
    """
    top = StrictMap(doc.root, "the settings", KEYS, Environment(variables, serving))
    if top.count("version", VERSION) != VERSION:
        raise top.error("version", f"These settings are of version {top.text('version')}.", "Upgrade hitl-gateway.")
    folder = (defaults.file or defaults.state_dir).parent
    paths = {
        key: folder / re.sub(r"^~(?=/|$)", lambda _: variables.get("HOME", "~"), top.text(key))
        for key in ("engagements", "state_dir")
        if top.text(key)
    }
    names = Names()
    people = read_people(top.table("people"), channels, names) or defaults.people
    read_groups(top.table("groups"), people, names)
    rules = tuple(read_rule(table, people, names, channels) for table in top.tables("policies", POLICY_KEYS))
    for rule in rules if serving else ():
        require_reachable(rule, people)
    host, port = _listen(top) or (defaults.host, defaults.port)
    wait = top.duration("run_halt_wait", zero=True)
    return replace(
        defaults,
        engagements=paths.get("engagements", defaults.engagements),
        state_dir=paths.get("state_dir", defaults.state_dir),
        host=host,
        port=port,
        public_url=_url(top, "public_url", bare=True),
        max_messages_per_hour=top.count("max_messages_per_hour", defaults.max_messages_per_hour),
        run_halt_wait=defaults.run_halt_wait if wait is None else wait,
        link_lifetime=top.duration("link_lifetime") or defaults.link_lifetime,
        scan_interval=top.duration("scan_interval") or defaults.scan_interval,
        file_events=top.flag("file_events", defaults.file_events),
        receipts=top.flag("receipts", defaults.receipts),
        brand=read_brand(top),
        trusted_keys=_trusted_keys(top),
        people=people,
        channels=_channels(top.table("channels", channels)),
        webhooks=tuple(map(_endpoint, top.tables("webhooks", ("url", "secret", "events")))),
        rules=rules,
        unknown_names=tuple(problem.in_file(str(defaults.file)) for problem in names.unknown),
        layout=_layout(top.table("layout", ("file", "phase_keys", "words", "ignore", *TOP_KEYS))),
    )


def with_less_access(doc: Document, running: Settings, variables: Mapping[str, str]) -> Settings:
    """`running`, less the access that a refused file takes away. It grants nothing. Raises `HitlError`."""
    top = StrictMap(doc.root, "the settings", KEYS, Environment(variables, serving=False))
    if not (saved := read_people(top.table("people"), None, Names())):
        return running

    def lessened(old: Person, new: Person) -> Person:
        kept = (one for one in new.engagements if old.oversees(replace(new, engagements=(one,))))
        engagements = old.engagements if new.oversees(old) else tuple(kept)
        return replace(old, operator=old.operator and new.operator, engagements=engagements)

    people = {name: lessened(old, saved[name]) for name, old in running.people.items() if name in saved}
    return running if people == running.people else replace(running, people=people)


def parse_listen(text: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(?:(?:\[([0-9a-fA-F:.]+)\]|([\w.-]*)):)?([0-9]{1,5})", text)
    return (match[1] or match[2] or "127.0.0.1", int(match[3])) if match and int(match[3]) < 65536 else None


def _listen(top: StrictMap) -> tuple[str, int] | None:
    if not (text := top.value("listen").text):
        return None
    if address := parse_listen(text):
        return address
    raise top.error("listen", f"`listen` is `{text}`.", "Write a host and a port, such as 127.0.0.1:8765.")


def parse_url(text: str, *, bare: bool) -> str | None:
    """A `bare` address is one that paths are added to."""
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in text
    except ValueError:
        return None
    if not usable or (bare and (parts.query or parts.fragment or parts.username)):
        return None
    return parts.geturl().rstrip("/") if bare else text


def _url(table: StrictMap, key: str, *, bare: bool) -> str:
    text = table.value(key).text
    url = parse_url(text, bare=bare) if text else ""
    if url is None:
        raise table.error(key, f"`{key}` is not a plain web address.", "Write one such as https://gates.example.com.")
    return url


def _trusted_keys(top: StrictMap) -> tuple[str, ...]:
    values = top.values("trusted_keys")
    for value in values:
        if not is_public_key(value.text):
            raise SettingsError("This is not a public key.", "Copy it whole from `hitl keys show`.", line=value.line)
    return tuple(value.text for value in values)


def _channels(section: StrictMap) -> dict[str, ChannelSection]:
    tables = {name: section.table(name) for name in section.map.entries}
    return {
        keyword(name): ChannelSection(
            {keyword(key): table.value(key) for key in table.map.entries}, section.map.key_lines[name]
        )
        for name, table in tables.items()
    }


def _endpoint(table: StrictMap) -> Endpoint:
    for key in ("url", "secret"):
        if not table.node(key):
            raise table.error(key, f"A webhook has no `{key}`.", "Give it both `url` and `secret`.")
    _url(table, "url", bare=False)
    events = table.words("events", WEBHOOK_EVENTS) or WEBHOOK_EVENTS
    return Endpoint(url=table.value("url"), secret=table.value("secret"), events=events)


def _layout(table: StrictMap) -> Layout:
    file = table.text("file") or Layout.file
    if "/" in file:
        raise table.error("file", "`layout.file` is a path.", "Give a file name or a pattern, such as state*.yaml.")
    keys = table.table("phase_keys", PHASE_KEYS)
    words = table.table("words", MEANINGS)
    return Layout(
        file=file,
        paths={key: tuple(table.text(key).split(".")) for key in TOP_KEYS if table.text(key)},
        phase_keys={role: keys.text(role) for role in PHASE_KEYS if keys.text(role)},
        words={keyword(value.text): State(meaning) for meaning in MEANINGS for value in words.values(meaning)},
        ignore=frozenset(keyword(value.text) for value in table.values("ignore")),
    )
