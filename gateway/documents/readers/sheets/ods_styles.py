"""The fonts, fills and signs of an OpenDocument spreadsheet's styles."""

from __future__ import annotations

import re
from functools import cache
from xml.etree.ElementTree import Element

from gateway.documents.model.blocks import Style
from gateway.documents.model.sheets import PLAIN, Look
from gateway.documents.readers.office.markup import NAMESPACES, child, local, real
from gateway.documents.readers.office.number_format import COMPARISONS
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.sheets import looks
from gateway.documents.readers.sheets.conditions import Change
from gateway.documents.readers.sheets.looks import CellStyle
from gateway.documents.readers.sheets.ods_layout import STYLE

_FO = f"{{{NAMESPACES['fo']}}}"
_CONDITION = re.compile(r"value\(\)\s*(<=|>=|<|>|=)\s*(-?[0-9]+(?:\.[0-9]+)?)")
_MOST_PARENTS = 20
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72.0, "pt": 1.0}
_POINTS_IN_AN_INDENT = 10


class Styles:
    def __init__(self, package: Package) -> None:
        roots = [package.xml(name) for name in ("styles.xml", "content.xml") if name in package]
        named = [element for root in roots for element in root.iter() if element.get(f"{STYLE}name")]
        self._styles = {style.get(f"{STYLE}name"): style for style in named if style.tag == "style:style"}
        self._numbers = {style.get(f"{STYLE}name"): style for style in named if style.tag.startswith("number:")}
        self._names = {style.get(f"{STYLE}display-name", name): name for name, style in self._styles.items()}
        self._settings = cache(self._inherited)
        self.of = cache(self._style)
        """The style of a cell, from its name and those of the spans around a piece of its text."""

    def change(self, shown_name: str) -> Change:
        """What a style sets, for a conditional format."""
        settings = self._settings(self._names.get(shown_name, shown_name))
        font = self.of(self._names.get(shown_name, shown_name)).look.font
        return Change(font.styles, font.colour, looks.hex_colour(settings.get(f"{_FO}background-color")))

    def number_look(self, name: str | None, number: float) -> tuple[str, bool]:
        """The colour that a cell's number format gives a number, and whether it writes a loss just like a profit."""
        whole = self._numbers.get(self._settings(name).get(f"{STYLE}data-style-name"))
        if whole is None:
            return "", False
        section, positive = self._section(whole, number), self._section(whole, abs(number))
        colour = looks.hex_colour(child(section, "style:text-properties").get(f"{_FO}color"))
        return colour, section is not positive and _signs(section) <= _signs(positive)

    def _section(self, whole: Element, number: float) -> Element:
        for choice in whole.findall("style:map"):
            found = _CONDITION.fullmatch(choice.get(f"{STYLE}condition", ""))
            if found and COMPARISONS[found[1]](number, float(found[2])):
                return self._numbers.get(choice.get(f"{STYLE}apply-style-name"), whole)
        return whole

    def _inherited(self, name: str | None) -> dict[str, str]:
        settings: dict[str, str] = {}
        for _ in range(_MOST_PARENTS):
            if (style := self._styles.get(name)) is None:
                break
            own = {key: value for part in (style, *style) for key, value in part.attrib.items()}
            settings, name = own | settings, style.get(f"{STYLE}parent-style-name")
        return settings

    def _style(self, *names: str | None) -> CellStyle:
        settings = {key: value for name in names for key, value in self._settings(name).items()}
        is_automatic = settings.get(f"{STYLE}use-window-font-color") == "true"
        margin = settings.get(f"{_FO}margin-left", "")
        look = Look(
            looks.font(_font_styles(settings), "" if is_automatic else looks.hex_colour(settings.get(f"{_FO}color"))),
            looks.fill(looks.hex_colour(settings.get(f"{_FO}background-color"))),
            _borders(settings),
            _indent(margin),
        )
        return CellStyle("", PLAIN if look == PLAIN else look, settings.get(f"{STYLE}font-name", ""))


def _indent(margin: str) -> int:
    points = (real(margin[:-2]) or 0) * _POINTS.get(margin[-2:], 0)
    return round(points / _POINTS_IN_AN_INDENT) if 0 < points < 1000 else 0


def _font_styles(settings: dict[str, str]) -> list[Style]:
    position = settings.get(f"{STYLE}text-position", "").partition(" ")[0]
    height = {"super": 1, "sub": -1}.get(position) or real(position.removesuffix("%")) or 0
    is_on: dict[Style, bool] = {
        "bold": settings.get(f"{_FO}font-weight") in ("bold", "700", "800", "900"),
        "italic": settings.get(f"{_FO}font-style") in ("italic", "oblique"),
        "underline": _has_line(settings, "underline"),
        "strike": _has_line(settings, "line-through"),
        "super": height > 0,
        "sub": height < 0,
    }
    return [style for style, on in is_on.items() if on]


def _has_line(settings: dict[str, str], line: str) -> bool:
    """LibreOffice gives a line's type, its style or both."""
    given = [settings[key] for key in (f"{STYLE}text-{line}-type", f"{STYLE}text-{line}-style") if key in settings]
    return bool(given) and "none" not in given


def _borders(settings: dict[str, str]) -> str:
    around = settings.get(f"{_FO}border", "none")
    found = [
        edge for edge in ("bottom", "left", "right", "top") if settings.get(f"{_FO}border-{edge}", around) != "none"
    ]
    if any(settings.get(f"{STYLE}diagonal-{way}", "none") != "none" for way in ("bl-tr", "tl-br")):
        found.append("diagonal")
    return looks.borders(found)


def _signs(section: Element) -> set[str]:
    return {letter for part in section if local(part) == "text" for letter in part.text or ""} - {" "}
