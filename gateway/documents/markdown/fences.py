"""The Mermaid diagrams in a Markdown text."""

from __future__ import annotations

from markdown_it import MarkdownIt
from markdown_it.token import Token

MOST_DIAGRAMS = 20
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")


def is_diagram(token: Token) -> bool:
    return token.type == "fence" and token.info.lower().split()[:1] == ["mermaid"]


def fenced_diagrams(text: str) -> list[str]:
    if "mermaid" not in text.lower():
        return []
    return [token.content for token in _BLOCKS.parse(text) if is_diagram(token)][:MOST_DIAGRAMS]
