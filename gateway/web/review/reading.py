"""A round laid out for reading: its files, and what changed since an earlier round."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from gateway.core.diff import Diff, compare
from gateway.core.manifest import COUNCIL
from gateway.core.record.rounds import Round
from gateway.web.artifacts import File, Presenter, View, render_markdown

Change = Literal["changed", "new", "same", ""]
_ORDER: tuple[Change, ...] = ("changed", "new", "same", "")
_MOST_CARDS = 60


@dataclass(frozen=True, slots=True)
class Entry:
    file: File
    change: Change
    view: View
    earlier: File | None = None
    diff: Diff | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    round: Round
    since: Round | None
    summary: Markup
    entries: tuple[Entry, ...]
    """What changed comes first."""
    removed: tuple[File, ...]
    rewordings: tuple[tuple[str, Diff], ...]

    @property
    def cards(self) -> tuple[Entry, ...]:
        return self.entries[:_MOST_CARDS]

    @property
    def rest(self) -> tuple[Entry, ...]:
        return self.entries[_MOST_CARDS:]

    @property
    def is_council_halt(self) -> bool:
        return self.round.request.gate == COUNCIL

    def count(self, change: Change) -> int:
        return sum(entry.change == change for entry in self.entries)


def read_round(round_: Round, since: Round | None, files_of: Callable[[Round], Sequence[File]]) -> Reading:
    files = files_of(round_)
    before = {file.path: file for file in files_of(since)} if since else {}
    presenter = Presenter(files=files)

    def change(file: File) -> Change:
        if file.path not in before:
            return "new" if since else ""
        return "same" if before[file.path].sha256 == file.sha256 else "changed"

    ordered = sorted(files, key=lambda file: _ORDER.index(change(file)))
    cards = ordered[:_MOST_CARDS]
    # The budget goes to changes first, then to new files, then to what the reader has seen before.
    diffs = {file.path: presenter.changes(before[file.path], file) for file in cards if change(file) == "changed"}
    views = {file.path: presenter.view(file) for file in sorted(cards, key=lambda file: change(file) != "new")}
    paths = {file.path for file in files}
    summary = "\n\n".join(filter(None, (round_.request.reason, round_.request.summary)))
    return Reading(
        round=round_,
        since=since,
        summary=render_markdown(summary, presenter.find, whole=True).html,
        entries=tuple(
            Entry(f, change(f), views.get(f.path, View("elsewhere")), before.get(f.path), diffs.get(f.path))
            for f in ordered
        ),
        removed=tuple(file for path, file in before.items() if path not in paths),
        rewordings=tuple(_rewordings(since, round_)) if since else (),
    )


def _rewordings(old: Round, new: Round) -> Iterator[tuple[str, Diff]]:
    for name, before, after in (
        ("Title", old.request.title, new.request.title),
        ("Reason", old.request.reason, new.request.reason),
        ("Summary", old.request.summary, new.request.summary),
        ("Questions", _questions(old), _questions(new)),
    ):
        if before != after:
            yield name, compare(before, after, "markdown" if name in ("Reason", "Summary") else "words")


def _questions(round_: Round) -> str:
    lines = []
    for field in round_.request.fields:
        facts = {
            "kind": field.type.replace("_", " or "),
            "required": "yes" if field.required else "",
            "options": ", ".join(field.options),
            "suggested": ", ".join(field.default),
            "from": field.min,
            "up to": field.max,
            "help": field.help,
        }
        lines.append(f"{field.label} ({'; '.join(f'{name}: {text}' for name, text in facts.items() if text)})")
    return "\n".join(lines)
