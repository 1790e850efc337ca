"""The form and colours of a drawn shape, which slides and Word documents write in the same way."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from gateway.documents.readers.office.markup import child, integer
from gateway.documents.readers.office.theme import Theme

_FORMS = {"rect": "box", "roundRect": "rounded box", "homePlate": "arrow", "rtTriangle": "triangle"}
_POINT = 12_700
_MEASURE = 50_000
"""In EMU, about 1.4 mm. No round number of inches, points or millimetres lies half way between two of these."""


def form_of(properties: Sequence[Element]) -> str:
    """In plain words, such as `right arrow`. `properties` are a shape's own, then those that it inherits."""
    outlines = (inner for element in properties for inner in element if inner.tag in ("a:prstGeom", "a:custGeom"))
    preset = next((outline.get("prst", "shape") for outline in outlines), "rect")
    if re.match("(straight|bent|curved)Connector", preset):
        return "line"
    return _FORMS.get(preset) or re.sub("(?<=[a-z])(?=[A-Z0-9])", " ", preset).lower()[:40]


def fill_of(theme: Theme, properties: Sequence[Element], style: Element) -> str:
    stated = theme.fill_in(*properties)
    return theme.styled_fill(child(style, "a:fillRef")) if stated is None else stated


def line_of(theme: Theme, properties: Sequence[Element], style: Element) -> str:
    stated = theme.fill_in(*(child(element, "a:ln") for element in properties))
    return theme.styled_line(child(style, "a:lnRef")) if stated is None else stated


def line_marks(properties: Element) -> tuple[bool, bool, bool]:
    """Whether a line is dashed, and whether it has a head at its start and at its end."""
    line = child(properties, "a:ln")
    dashed = child(line, "a:prstDash").get("val", "solid") != "solid" or bool(child(line, "a:custDash").tag)
    start, end = (child(line, tag).get("type", "none") != "none" for tag in ("a:headEnd", "a:tailEnd"))
    return dashed, start, end


def thickness(theme: Theme, properties: Element, style: Element) -> int:
    """Of a shape's line, in points. A thin one counts as 0, since programs differ on how thin it is by default."""
    width = child(properties, "a:ln").get("w") or theme.line_style(child(style, "a:lnRef")).get("w")
    points = int(integer(width) / _POINT + 0.6)
    return points if points > 2 else 0


def handles(properties: Element) -> list[int]:
    """How far a ring or a pie is filled, or where a callout points. Those of other forms only round them off."""
    outline = child(properties, "a:prstGeom")
    if not re.search("pie|arc|chord|callout", outline.get("prst", ""), re.IGNORECASE):
        return []
    return [round(integer(guide.get("fmla", "").removeprefix("val")) / 1000) for guide in outline.iter("a:gd")]


def corners(properties: Element) -> list[tuple[float, float]]:
    """The points of a freely drawn outline, as shares of its width and height."""
    return [
        (
            round(integer(point.get("x")) / max(integer(path.get("w")), 1), 2),
            round(integer(point.get("y")) / max(integer(path.get("h")), 1), 2),
        )
        for path in child(properties, "a:custGeom", "a:pathLst")
        for point in path.iter("a:pt")
    ]


def crop(element: Element) -> list[int]:
    """How much is cut from each side of the pictures in an element, in hundredths."""
    sides = [round(integer(cut.get(side)) / 1000) for cut in element.iter("a:srcRect") for side in "ltrb"]
    return sides if any(sides) else []


def measure(length: str | None) -> int:
    """A length, too coarsely for the rounding of the program that saved it to show."""
    return round(integer(length) / _MEASURE)


def digest(*facts: object) -> str:
    """Stands for facts that are compared but never shown. Empty if there are none."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12] if any(facts) else ""
