"""YAML at the top of a Markdown file, between two lines of dashes. What follows is never read or changed."""

from __future__ import annotations

import re

from gateway.yamldoc.nodes import Map
from gateway.yamldoc.reader import Document, parse, refuse_oversize
from gateway.yamldoc.source import YamlError, encoding_of

_MARKDOWN = (".md", ".markdown", ".mdx")
_OPENING = re.compile(r"\ufeff*\s*---[ \t]*[\r\n]")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:[\r\n]|\Z)")


def parse_file(data: bytes, name: str) -> Document:
    """Of a file that is named as Markdown only the front matter is read, unless all of it is YAML."""
    if not name.casefold().endswith(_MARKDOWN):
        return parse(data)
    refuse_oversize(data)
    encoding = encoding_of(data)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = data.decode(encoding, errors)
    if opening := _OPENING.match(text):
        closing = _CLOSING.search(text, opening.end())
        if closing is None:
            return parse(data)
        head = data[: len(text[: closing.start()].encode(encoding, errors))]
        return Document(parse(head).root, data, (head, data[len(head) :]))
    cure = "Start it with a line of `---`, then the YAML, then another line of `---`."
    try:
        doc = parse(data)
    except YamlError as error:
        message = f"The file has no front matter, and is not YAML as a whole. {error.problem.message}"
        raise YamlError(message, cure, line=error.problem.line) from None
    if doc.root is None:
        bom = "\ufeff" * text.startswith("\ufeff")
        fence = "---\r\n" if "\r\n" in text else "---\n"
        body = data[len(bom.encode(encoding)) :]
        return Document(None, data, ((bom + fence).encode(encoding), fence.encode(encoding) + body))
    if not isinstance(doc.root, Map):
        raise YamlError("The file has no front matter.", cure, line=1)
    return doc
