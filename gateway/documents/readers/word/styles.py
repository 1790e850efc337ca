"""What a Word document's styles say of a paragraph or a run, with all that they inherit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import W, child, is_true

Settings = dict[str, str]
"""The value of each property, by tag."""
OFF = ("0", "false", "off", "none")


def value(element: Element, *path: str) -> str:
    return child(element, *path).get(f"{W}val", "")


def own_settings(properties: Element) -> Settings:
    found = {}
    for setting in properties:
        if setting.tag == "w:numPr":
            found.update(own_settings(setting))
        elif setting.tag == "w:rFonts":
            found.update(_fonts(setting))
        elif setting.tag == "w:ind" and (left := setting.get(f"{W}left", setting.get(f"{W}start"))):
            found[setting.tag] = left
        else:
            found[setting.tag] = setting.get(f"{W}val", "1")
    return found


def _fonts(element: Element) -> Settings:
    """`w:rFonts` is the font of ASCII text, and `w:hAnsi` that of other Western text. Either may be left to inherit."""
    found = {}
    for key, name in (("w:rFonts", "ascii"), ("w:hAnsi", "hAnsi")):
        if font := element.get(f"{W}{name}Theme") or element.get(f"{W}{name}"):
            found[key] = font
    return found


def is_on(settings: Settings, tag: str) -> bool:
    return settings.get(tag, "0") not in OFF


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId", ""): style for style in root.findall("w:style")}
        defaults = (entry for entry in self._styles.items() if is_true(entry[1].get(f"{W}default")))
        self._default = next((key for key, style in defaults if style.get(f"{W}type") == "paragraph"), "")
        self._defaults = child(root, "w:docDefaults", "w:rPrDefault", "w:rPr")
        self._everywhere = {"w:sz": "20" if self._defaults.tag else "22", **own_settings(self._defaults)}
        self.lineage = cache(self._lineage)
        self.settings = cache(self._settings)
        self._inherited = cache(self._nearest)

    def of(self, paragraph: Element) -> str:
        return value(paragraph, "w:pPr", "w:pStyle") or self._default

    def _lineage(self, style: str) -> list[str]:
        """A style and those that it is based on, nearest first."""
        found: list[str] = []
        while style in self._styles and style not in found and len(found) < 50:
            found.append(style)
            style = value(self._styles[style], "w:basedOn")
        return found

    def name(self, style: str) -> str:
        return (value(self._styles[style], "w:name") if style in self._styles else style).lower()

    def _settings(self, style: str, kind: str) -> Settings:
        merged: Settings = {}
        for key in reversed(self.lineage(style)):
            merged.update(own_settings(child(self._styles[key], kind)))
        return merged

    def element(self, paragraph_style: str, properties: Element, tag: str, in_cell: Sequence[Element] = ()) -> Element:
        """The nearest statement of a run's property, for those that have several attributes."""
        styled = self._inherited((value(properties, "w:rStyle"), paragraph_style), "w:rPr", tag)
        stated = (child(properties, tag), styled, *(child(part, "w:rPr", tag) for part in in_cell))
        return next((found for found in stated if found.tag), child(self._defaults, tag))

    def paragraph_element(self, style: str, properties: Element, tag: str) -> Element:
        own = child(properties, tag)
        return own if own.tag else self._inherited(("", style), "w:pPr", tag)

    def _nearest(self, styles: tuple[str, str], kind: str, tag: str) -> Element:
        stated = (child(self._styles[key], kind, tag) for style in styles for key in self.lineage(style))
        return next((found for found in stated if found.tag), Element(""))

    def table_parts(self, style: str, kinds: Sequence[str]) -> list[Element]:
        """What a table's style says of these kinds of cell, and then of all its cells."""
        styles = [self._styles[key] for key in self.lineage(style)]
        parts = [part for found in styles for part in found.findall("w:tblStylePr")]
        return [*(part for kind in kinds for part in parts if part.get(f"{W}type") == kind), *styles]

    def run(self, paragraph_style: str, properties: Element, in_cell: Sequence[Element] = ()) -> Settings:
        """`in_cell` holds what the style of the table around it says, strongest first."""
        own = own_settings(properties)
        settings = dict(self._everywhere)
        for part in reversed(in_cell):
            settings.update(own_settings(child(part, "w:rPr")))
        named = self.settings(own.get("w:rStyle", ""), "w:rPr")
        return settings | self.settings(paragraph_style, "w:rPr") | named | own
