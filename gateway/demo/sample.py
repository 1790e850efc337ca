"""The work of a sample engagement: templates, filled in from what its reviewers have said.

`samples/<slug>/` holds the first manifest, `facts.yaml` with the figures that a comment can change, and for each
phase a folder of the files that it writes and a `<phase>.md` with its summary.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import yaml

from gateway.core.manifest import COUNCIL
from gateway.demo.chart import timeline
from gateway.demo.office import contract, workbook
from gateway.demo.orchestrator import Report, Work
from gateway.presentation.escaping import markdown_text
from gateway.text import listing

SAMPLES = Path(__file__).parent / "samples"
_MAKERS: dict[str, Callable[[Any], bytes]] = {".png": timeline, ".docx": contract, ".xlsx": workbook}
"""The template of such a file is YAML that describes it."""
_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {word: number for number, word in enumerate(_WORDS.split(), 1)}
_NUMBER = re.compile(
    rf"(?<!not )(?<!instead of )(?<!than )(?<!from )(?<![\w.,])([0-9]{{1,6}}(?:,[0-9]{{3}})?|{'|'.join(_SPELLED)})\b"
)


@dataclass(frozen=True, kw_only=True)
class Fact:
    id: str
    value: int
    most: int
    words: str
    """A pattern that a remark about it matches."""
    change: str
    """How to tell of a new value, which takes the place of `{}`."""

    def asked_in(self, comment: str) -> Iterator[int]:
        for clause in re.split(r"[;\n]|[.!?]\s|\band\b", comment.casefold()):
            if re.search(self.words, clause):
                numbers = (_SPELLED.get(word) or int(word.replace(",", "")) for word in _NUMBER.findall(clause))
                yield from (number for number in numbers if 0 < number <= self.most)


def _comments(gate: Report) -> list[str]:
    """What reviewers asked to have changed, oldest first."""
    rounds = [round_ for round_ in (*gate["earlier_comments"], gate) if round_["status"] == "changes_requested"]
    return [comment for round_ in rounds for comment in _said(round_)]


def _said(round_: Report) -> list[str]:
    return [*filter(None, [round_["comment"]]), *(note["comment"] for note in round_["artifact_comments"])]


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', width=10**6).strip()


class Sample:
    def __init__(self, slug: str) -> None:
        self.folder = SAMPLES / slug
        described = yaml.safe_load((self.folder / "facts.yaml").read_bytes())
        self.facts = [Fact(id=name, **fact) for name, fact in described.get("facts", {}).items()]
        self.council: dict[str, str] = described.get("council", {})
        self.templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader([self.folder, SAMPLES]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.templates.filters |= {"text": markdown_text, "euros": "€{:,.0f}".format, "quoted": _quoted}

    def work(self, phase: str, report: Report) -> Work:
        gates = {gate["gate"]: gate for gate in report["gates"]}
        content = gates.get(COUNCIL, {}).get("status") in ("approved", "dismissed")
        halts = self.council.get("phase") == phase and not content
        step = COUNCIL if halts else phase
        gate = gates.get(
            COUNCIL if halts else next(listed["gate"] for listed in report["phases"] if listed["id"] == phase)
        )
        latest = _said(gate) if gate and gate["status"] == "changes_requested" else []
        remark = self._remark(latest)
        known = {
            **self._figures([comment for gate in gates.values() for comment in _comments(gate)]),
            "requests": _comments(gate) if gate else [],
            "values": {name: value for gate in gates.values() for name, value in gate["values"].items()},
        }
        summary = self._render(f"{step}.md", known).strip() if (self.folder / f"{step}.md").is_file() else ""
        return Work(
            files=dict(self._files(step, known)),
            summary=f"{remark} {summary}".strip(),
            remark=remark,
            blocker=self.council["blocker"] if halts else "",
        )

    def _figures(self, comments: Sequence[str]) -> dict[str, int]:
        asked = {fact.id: value for comment in comments for fact in self.facts for value in fact.asked_in(comment)}
        return {fact.id: asked.get(fact.id, fact.value) for fact in self.facts}

    def _remark(self, comments: Sequence[str]) -> str:
        figures = self._figures(comments)
        named = (fact for fact in self.facts if any(any(fact.asked_in(comment)) for comment in comments))
        if changes := [fact.change.format(figures[fact.id]) for fact in named]:
            return f"As asked, {listing(changes)}."
        return "What the reviewer asked for is now a written condition." if comments else ""

    def _files(self, step: str, known: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
        for path in sorted((self.folder / step).rglob("*.j2")):
            name = path.relative_to(self.folder / step).as_posix()
            text = self._render(f"{step}/{name}", known)
            make = _MAKERS.get(path.with_suffix("").suffix)
            yield name.removesuffix(".j2"), make(yaml.safe_load(text)) if make else text.encode()

    def _render(self, name: str, known: dict[str, Any]) -> str:
        return self.templates.get_template(name).render(known)
