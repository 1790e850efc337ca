"""From a file's bytes to text that is safe to hand to libyaml, and from libyaml's complaints to a cause and a cure."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from yaml import MarkedYAMLError
from yaml.reader import ReaderError

from gateway.errors import HitlError

MAX_DEPTH = 100
_MAX_TAG_DIRECTIVES = 1000
_BOM = "\ufeff"
_CONFLICT = re.compile(r"(?<![^\r\n])(?:<{7}|>{7})(?=[ \r\n]|\Z)")
_TAG_DIRECTIVE = re.compile(r"(?<![^\r\n\x85\u2028\u2029])%TAG[^\r\n]*")
_NON_ASCII_ESCAPE = re.compile(r"%[89a-fA-F][0-9a-fA-F]")
_QUOTE = "Put the value in double quotes."
_CURES = {
    "mapping values are not allowed": "Check the indentation, and put a value that holds ': ' in double quotes.",
    "cannot start any token": _QUOTE,
    "alphabetic or numeric": _QUOTE,
    "block scalar": "Indent the text under | or >, or put the value in double quotes.",
    "escape": "Write a backslash twice inside double quotes, or use single quotes.",
    "quoted scalar": "Close the quotes.",
    "flow": "Close each [ and {, and put commas between the items.",
    "expected ':'": "Write the line as 'key: value', or start it with # if it is a comment.",
}


class YamlError(HitlError):
    """The bytes are not one well-formed YAML document within the limits."""


@dataclass(frozen=True, slots=True)
class Source:
    text: str
    encoding: str
    bom: str

    def encode(self, text: str) -> bytes:
        """Other text, saved the way this was."""
        return (self.bom + text).encode(self.encoding)


def decode(data: bytes) -> Source:
    encoding = encoding_of(data)
    try:
        whole = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        others = "Latin-1 or Windows-1252, UTF-16 with no byte-order mark, or " if encoding == "utf-8" else ""
        raise YamlError(
            f"The file is not valid {encoding.upper()} (byte 0x{data[error.start]:02X}). It may be {others}cut short.",
            "Save it as UTF-8.",
            line=_line_at(before, len(before)),
        ) from None
    text = whole.lstrip(_BOM)
    _screen(text)
    return Source(text, encoding, whole[: len(whole) - len(text)])


def explain(error: MarkedYAMLError | ReaderError | UnicodeDecodeError, text: str) -> YamlError:
    """Names the cause without quoting the file, which may hold secrets."""
    if isinstance(error, UnicodeDecodeError):
        escape = _NON_ASCII_ESCAPE.search(text)
        line = _line_at(text, escape.start() if escape else 0)
        return YamlError("A tag holds a %-escape that is not UTF-8.", "Remove the tag: tags are ignored.", line=line)
    if isinstance(error, ReaderError):
        before = text.encode()[: error.position].decode(errors="ignore")
        return YamlError(
            f"The file holds the control character U+{error.character:04X}, which YAML does not allow.",
            "Remove it.",
            line=_line_at(before, len(before)),
        )
    said = " ".join(filter(None, (error.problem, error.context)))
    mark = error.problem_mark
    if error.context_mark and any(words in said for words in ("quoted scalar", "simple key", "flow")):
        mark = error.context_mark
    at = min(mark.index, max(len(text) - 1, 0)) if mark else 0
    line = _line_at(text, at)
    if "nesting depth" in said:
        return too_deep(line)
    if "tab character" in said or text[at : at + 1] == "\t":
        return YamlError("A tab is used for indentation, which YAML does not allow.", "Use spaces.", line=line)
    if text[at : at + 3] == "```":
        return YamlError("The file holds a Markdown code fence.", "Delete the lines of backticks.", line=line)
    if (space := text.find(":\xa0")) >= 0:
        return YamlError("A no-break space follows a colon.", "Type a plain space.", line=_line_at(text, space))
    if "flow" in said and re.search(r"[:,\[] *\$\{", text[at:].partition("\n")[0]):
        return YamlError("A `${NAME}` stands bare inside brackets.", "Put it in double quotes.", line=line)
    cure = next((cure for words, cure in _CURES.items() if words in said), "Check the indentation and the quotes.")
    return YamlError(f"This is not valid YAML: {said}.", cure, line=line)


def too_deep(line: int) -> YamlError:
    return YamlError(f"The nesting is deeper than {MAX_DEPTH} levels.", "Flatten it.", line=line)


def encoding_of(data: bytes) -> str:
    """Names the codec that leaves a byte-order mark in the text, so that writing it back gives the same bytes."""
    codec = json.detect_encoding(data).removesuffix("-sig")  # YAML tells its encodings apart as JSON does.
    return f"{codec}-{'le' if data[0] == 0xFF else 'be'}" if codec in ("utf-16", "utf-32") else codec


def _screen(text: str) -> None:
    if "\0" in text:
        raise YamlError(
            "The file holds NUL bytes: it is binary, was cut short, mixes encodings or lacks a byte-order mark.",
            "Restore it, or save it again as UTF-8 text.",
            line=_line_at(text, text.index("\0")),
        )
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT.search(text)):
        raise YamlError(
            "The file holds git conflict markers.",
            "Keep one side of the conflict and delete the marker lines.",
            line=_line_at(text, marker.start()),
        )
    if "%TAG" in text:
        # libyaml's work grows with the square of these.
        size = 0
        for directive in _TAG_DIRECTIVE.finditer(text):
            size += len(directive[0])
            if size > _MAX_TAG_DIRECTIVES:
                raise YamlError(
                    f"The %TAG directives are longer than {_MAX_TAG_DIRECTIVES:,} characters.",
                    "Remove them: tags are ignored.",
                    line=_line_at(text, directive.start()),
                )


def _line_at(text: str, at: int) -> int:
    return 1 + text.count("\n", 0, at) + text.count("\r", 0, at) - text.count("\r\n", 0, at + 1)
