"""When Markdown's markers are only characters of a number, a name or a path."""

from __future__ import annotations

import re

_MARKERS = "*_~"
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
"""Of a script that puts spaces between words."""
_JOINED_BEFORE = re.compile(rf"(?:{_LETTER}[./\\]?|[)\]]|(?<![*_~])[/\\]|\s\.)\Z")
_JOINED_AFTER = re.compile(rf"[./\\]?{_LETTER}|\(")
_GLOB = re.compile(rf"\A(?:[/\\]|\.{_LETTER})|[/\\]\Z")
_OTHER_NAMES = "all del enter exit file future getattr main mocks next path post_init proto pycache slots tests version"
_PYTHON_NAMES = {*dir(type), *dir(int), *dir(dict), *dir(property), *(f"__{name}__" for name in _OTHER_NAMES.split())}
_NEAR = 40


def is_emphasis(text: str, opening: range, closing: range) -> bool:
    """Whether two markers that CommonMark would pair up are meant that way."""
    marker, inside = text[opening.start : opening.stop], text[opening.stop : closing.start]
    before = text[max(0, opening.start - _NEAR) : opening.start].rstrip(_MARKERS)
    after = text[closing.stop : closing.stop + _NEAR].lstrip(_MARKERS)
    if marker == "~~":
        return not before.endswith(("/", "\\"))
    if _JOINED_BEFORE.search(before):
        return False
    if marker == "**":
        return not (inside.startswith("/") and (inside.endswith("/") or inside.startswith("/*")))
    if marker == "__" and f"__{inside}__" in _PYTHON_NAMES:
        return False
    return not (_JOINED_AFTER.match(after) or (marker == "*" and _GLOB.search(inside)))
