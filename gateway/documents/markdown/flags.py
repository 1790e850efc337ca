"""The comments in a Markdown text, which its author's preview does not show."""

from __future__ import annotations

import re

from gateway.documents.encoding import decode
from gateway.documents.flags import Flag

_MOST_PARSED = 2**20
# The second kind is a link definition that leads nowhere, as in `[//]: # (a remark)`.
_MAYBE = re.compile(rb"""<!--|\]:[ \t]*(#|<>)[ \t]+["'(]""")


def markdown_flags(content: bytes) -> frozenset[Flag]:
    """Most files have nothing like a comment, and are neither decoded nor parsed, so that `hitl check` stays quick."""
    # Without its zero bytes, UTF-16 or UTF-32 spells these marks as UTF-8 does.
    if not _MAYBE.search(content.replace(b"\0", b"")):
        return frozenset()
    decoded = decode(content) if len(content) <= _MOST_PARSED else None
    return frozenset(("comments",) if decoded is None or _has_comment_outside_code(decoded.text) else ())


def _has_comment_outside_code(text: str) -> bool:
    from markdown_it import MarkdownIt

    env: dict[str, dict[str, dict[str, str]]] = {}
    # Without `text_join`, a `<` that was escaped stays apart from the text around it.
    tokens = MarkdownIt("commonmark", {"html": False}).disable("text_join").parse(text, env)
    inline = (child for token in tokens for child in token.children or ())
    if any(child.type == "text" and "<!--" in child.content for child in inline):
        return True
    return any(link["href"] in ("", "#") and link["title"] for link in env.get("references", {}).values())
