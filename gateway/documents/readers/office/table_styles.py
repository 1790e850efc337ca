"""The fills and text colours that the cells of a slide's table take from its style."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, SubElement

from gateway.documents.readers.office.markup import NAMESPACES, child, is_true, parse
from gateway.documents.readers.office.reading import Reading

_USUAL = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}"
"""PowerPoint's default style, which programs name without writing it into the file."""


class TableStyle:
    def __init__(self, reading: Reading, table: Element) -> None:
        self._theme, self._options = reading.theme, child(table, "a:tblPr")
        key = self._options.findtext("a:tableStyleId")
        styles = reading.package.related_xml(reading.package.main, "tableStyles")
        named = (style for style in styles if style.get("styleId") == key)
        self._style = next(named, _usual() if key == _USUAL else Element(""))
        self._rows, self._columns = len(table.findall("a:tr")), len(child(table, "a:tblGrid"))

    def fill(self, row: int, column: int) -> str:
        return self._theme.fill_in(*(child(part, "a:tcStyle", "a:fill") for part in self._parts(row, column))) or ""

    def list_styles(self, row: int, column: int) -> list[Element]:
        """What it says of a cell's text, nearest first."""
        stated = (text for part in self._parts(row, column) if (text := child(part, "a:tcTxStyle")).tag)
        return [list_style(text, text.get("b")) for text in stated]

    def _parts(self, row: int, column: int) -> Iterator[Element]:
        """Those that apply to a cell, strongest first."""

        def has(option: str) -> bool:
            return is_true(self._options.get(option))

        applies = {
            "firstRow": has("firstRow") and row == 0,
            "lastRow": has("lastRow") and row == self._rows - 1,
            "firstCol": has("firstCol") and column == 0,
            "lastCol": has("lastCol") and column == self._columns - 1,
            f"band{1 + (column - has('firstCol')) % 2}V": has("bandCol"),
            f"band{1 + (row - has('firstRow')) % 2}H": has("bandRow"),
            "wholeTbl": True,
        }
        return (child(self._style, f"a:{name}") for name, does in applies.items() if does)


def list_style(holder: Element, bold: str | None = None) -> Element:
    """A list style that gives text at every level the colour inside `holder`, if there is one."""
    look = Element("a:defRPr", {"b": bold} if bold in ("on", "off") else {})
    if colours := [inner for inner in holder if inner.tag.endswith("Clr")]:
        SubElement(look, "a:solidFill").extend(colours)
    style = Element("a:lstStyle")
    for level in range(1, 10):
        SubElement(style, f"a:lvl{level}pPr").append(look)
    return style


@cache
def _usual() -> Element:
    def part(name: str, tint: int, text: str = "") -> str:
        fill = f'<fill><solidFill><schemeClr val="accent1"><tint val="{tint}000"/></schemeClr></solidFill></fill>'
        return f"<{name}>{text}<tcStyle>{fill}</tcStyle></{name}>"

    strong = '<tcTxStyle b="on"><schemeClr val="lt1"/></tcTxStyle>'
    parts = [
        part("wholeTbl", 20, '<tcTxStyle><schemeClr val="dk1"/></tcTxStyle>'),
        part("band1H", 40),
        part("band1V", 40),
    ]
    parts += (part(name, 100, strong) for name in ("firstRow", "lastRow", "firstCol", "lastCol"))
    return parse(f'<tblStyle xmlns="{NAMESPACES["a"]}">{"".join(parts)}</tblStyle>'.encode())
