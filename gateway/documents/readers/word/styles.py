"""What a Word document's styles say of a paragraph or a run, with all that they inherit."""

from __future__ import annotations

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
    for one in properties:
        if one.tag == "w:numPr":
            found.update(own_settings(one))
        elif one.tag == "w:rFonts":
            found[one.tag] = one.get(f"{W}ascii", "")
        else:
            found[one.tag] = one.get(f"{W}val", "1")
    return found


def is_on(settings: Settings, tag: str) -> bool:
    return settings.get(tag, "0") not in OFF


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {one.get(f"{W}styleId", ""): one for one in root.findall("w:style")}
        defaults = (one for one in self._styles.items() if is_true(one[1].get(f"{W}default")))
        self._default = next((key for key, one in defaults if one.get(f"{W}type") == "paragraph"), "")
        self._everywhere = own_settings(child(root, "w:docDefaults", "w:rPrDefault", "w:rPr"))
        self.lineage = cache(self._lineage)
        self.settings = cache(self._settings)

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

    def run(self, paragraph_style: str, properties: Element) -> Settings:
        own = own_settings(properties)
        named = self.settings(own.get("w:rStyle", ""), "w:rPr")
        return {**self._everywhere, **self.settings(paragraph_style, "w:rPr"), **named, **own}
