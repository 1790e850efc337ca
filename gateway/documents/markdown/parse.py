"""Markdown as tokens, within limits on how much a few bytes may ask for."""

from __future__ import annotations

import html
import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gateway.documents.markdown import syntax

LONGEST = 200_000
"""In characters, of a text that is formatted."""
MOST_DIAGRAMS = 20
_MOST_TOKENS = 60_000
_MOST_LINK_TEXT = 500_000
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---(?:\n|\Z)")
_WORD = re.compile(r"[^\W_]+")
_NOT_CONTENT = re.compile(
    r"^[ >]*(?:[-*+] +)?\d+[.)] (?: *\[[xX]\] )?|(?<=[-*+] )\[[xX]\] "
    r"|\]\[[^\[\]\n]*\]|\[\^[^\[\]\s]+\]|(?<=[> ])\[!\w+\] *$",
    re.MULTILINE,
)
_OPTIONS = {"html": False, "inline_definitions": True, "tasklists": True, "alerts": True}
PARSER = syntax.extend(MarkdownIt("commonmark", _OPTIONS))


@dataclass(frozen=True, slots=True)
class Parsed:
    source: str
    front_matter: str
    tokens: list[Token]
    notes: dict[str, int]
    """The number of each footnote, by its label."""

    @property
    def inline(self) -> list[Token]:
        return [child for token in self.tokens for child in token.children or ()]

    @property
    def diagrams(self) -> list[Token]:
        """The fenced Mermaid blocks that are drawn."""
        fences = (token for token in self.tokens if token.type == "fence")
        return [token for token in fences if token.info.lower().split()[:1] == ["mermaid"]][:MOST_DIAGRAMS]

    def is_whole_in(self, shown: str) -> bool:
        """Whether every word of the source is in `shown`, or else is an address or a tag."""
        inline = self.inline
        addresses = " ".join(str(token.attrs.get("href") or token.attrs.get("src") or "") for token in inline)
        tags = " ".join(token.content for token in inline if token.type == "tag")
        return not _words(_NOT_CONTENT.sub(" ", self.source)) - _words(f"{shown} {addresses} {tags}")


def parse(text: str) -> Parsed | None:
    """None if formatting it would take too much work."""
    text = re.sub(r"\r\n?", "\n", text)
    if len(text) > LONGEST or syntax.asks_for_too_many_cells(text):
        return None
    front_matter = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    tokens = PARSER.parse(text[len(front_matter) :], {})
    inline = [child for token in tokens for child in token.children or ()]
    # A few bytes of source can repeat one long address thousands of times.
    link_text = sum(len(str(value)) for token in inline for value in token.attrs.values())
    if len(tokens) + len(inline) > _MOST_TOKENS or link_text > _MOST_LINK_TEXT:
        return None
    syntax.keep_as_typed(tokens)
    return Parsed(text, front_matter, *syntax.with_footnotes_last(tokens))


def fenced_diagrams(text: str) -> list[str]:
    """The source of each diagram that is drawn."""
    parsed = parse(text) if "mermaid" in text.lower() else None
    return [token.content for token in parsed.diagrams] if parsed else []


def picture_addresses(text: str) -> list[str]:
    parsed = parse(text) if "![" in text else None
    return [unquote(str(token.attrs["src"])) for token in parsed.inline if token.type == "image"] if parsed else []


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(unquote(html.unescape(html.unescape(text)))))
