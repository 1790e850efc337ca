"""How a chart writes its figures, and how it draws them."""

from __future__ import annotations

import math
import re
from xml.etree.ElementTree import Element, tostring

from gateway.documents.model.colours import channels
from gateway.documents.readers.office.markup import R, child, first, integer, is_true, parse_as_written, real
from gateway.documents.readers.office.number_format import BUILT_IN, format_number
from gateway.documents.readers.office.package import Package
from gateway.documents.readers.office.shapes import digest
from gateway.documents.readers.office.theme import Theme

_FIRST_CELL = re.compile(r"'?(.+?)'?!\$?([A-Z]+)\$?([0-9]+)")
_ROUND_CHARTS = ("c:pieChart", "c:pie3DChart", "c:doughnutChart", "c:ofPieChart")
_DAYS_BETWEEN, _SOME_DAY = 1462, 40_000.0
_ACCENTS = 6
_VARIED = 12


class ChartFormats:
    def __init__(self, package: Package, root: Element) -> None:
        self._package, self._root = package, root
        self._book = package.xml(package.main)
        in_book = is_true(child(self._book, "x:workbookPr").get("date1904"))
        self.from_1904 = in_book or counts_from_1904(root)

    def code(self, source: Element) -> str:
        """Programs that write workbooks often leave a date's format to its axis or to its cell."""
        own = first(source, "c:formatCode").text or first(source, "cx:lvl").get("formatCode", "")
        if _is_stated(own) or not first(source, "c:numCache").tag + first(source, "c:numLit").tag:
            return own
        across = self._across() if source.tag in ("c:cat", "c:xVal") else Element("")
        codes = self._of_cell(first(source, "c:f").text or ""), child(across, "c:numFmt").get("formatCode", "")
        return next(filter(_is_stated, codes), "yyyy-mm-dd" if across.tag == "c:dateAx" else own)

    def _across(self) -> Element:
        axes = (axis for tag in ("c:dateAx", "c:catAx", "c:valAx") for axis in self._root.iter(tag))
        return next(axes, Element(""))

    def _of_cell(self, reference: str) -> str:
        """The format of the first cell of a range, if the chart is in a workbook."""
        package, found = self._package, _FIRST_CELL.match(reference)
        if not found:
            return ""
        tabs = (tab for tab in self._book.iter("x:sheet") if tab.get("name") == found[1].replace("''", "'"))
        if not (part := next((package.target(package.main, tab.get(f"{R}id")) for tab in tabs), None)):
            return ""
        cells = (cell for cell in package.xml(part).iter("x:c") if cell.get("r") == found[2] + found[3])
        style = next((integer(cell.get("s")) for cell in cells), 0)
        styles = package.related_xml(package.main, "styles")
        key = next((xf.get("numFmtId") for at, xf in enumerate(child(styles, "x:cellXfs")) if at == style), None)
        own = {code.get("numFmtId"): code.get("formatCode", "") for code in child(styles, "x:numFmts")}
        return own.get(key) or BUILT_IN.get(integer(key), "")


def counts_from_1904(chart: Element) -> bool:
    stated = child(chart, "c:date1904")
    return bool(stated.tag) and is_true(stated.get("val", "1"))


def counted_from_1900(package: Package, part: str) -> bytes:
    """A chart that counts its dates from 1904, with the same dates counted from 1900."""
    root, written = package.xml(part), parse_as_written(package.read_xml(part))
    formats, twins = ChartFormats(package, root), dict(zip(root.iter(), written.iter(), strict=True))
    twins[child(root, "c:date1904")].set("val", "0")
    for source in (source for series in root.iter("c:ser") for source in series):
        code = formats.code(source)
        if format_number(_SOME_DAY, code) != format_number(_SOME_DAY, code, from_1904=True):
            for point in source.iter("c:v"):
                twins[point].text = _later(point.text)
    for limit in (limit for axis in root.iter("c:dateAx") for limit in child(axis, "c:scaling")):
        if limit.tag in ("c:min", "c:max"):
            twins[limit].set("val", _later(limit.get("val")))
    return bytes(tostring(written, "utf-8"))


def _later(day: str | None) -> str:
    number = real(day)
    return day or "" if number is None else str(number + _DAYS_BETWEEN)


def _is_stated(code: str) -> bool:
    return code.lower() not in ("", "general")


def chart_look(theme: Theme, root: Element) -> str:
    """A digest of what makes the same figures look different: stacking, the ends of the axes, and the colours."""
    plots = [plot for plot in first(root, "c:plotArea") if plot.tag.endswith("Chart")]
    forms = [
        (child(plot, "c:barDir").get("val"), child(plot, "c:grouping").get("val", "").lower().count("stacked"))
        for plot in plots
    ]
    ends = sorted(
        (limit.tag, real(limit.get("val")) or 0)
        for scaling in root.iter("c:scaling")
        for limit in scaling
        if limit.tag != "c:orientation" or limit.get("val") == "maxMin"
    )
    return digest(forms, ends, [_colours(theme, plot, series) for plot in plots for series in plot.findall("c:ser")])


def _colours(theme: Theme, plot: Element, series: Element) -> list[tuple[int, str]]:
    """Those of a series and of its points that are not what they would be given anyway."""

    def stated(element: Element) -> str:
        properties = child(element, "c:spPr")
        fill, line = theme.fill_in(properties), theme.fill_in(child(properties, "a:ln"))
        return (line if plot.tag in ("c:lineChart", "c:scatterChart") else fill) or ""

    def accent(element: Element) -> str:
        return theme.named(f"accent{integer(child(element, 'c:idx').get('val')) % _ACCENTS + 1}")

    whole = stated(series) or accent(series)
    found = [] if _is_near(whole, accent(series)) or plot.tag in _ROUND_CHARTS else [(-1, whole)]
    for point in series.findall("c:dPt"):
        if stated(point) and not _is_near(stated(point), accent(point) if plot.tag in _ROUND_CHARTS else whole):
            found.append((integer(child(point, "c:idx").get("val")), stated(point)))
    return found


def _is_near(first: str, second: str) -> bool:
    """A chart's style varies the theme's colours a little, and some programs write the result down."""
    return bool(first and second) and math.dist(channels(first), channels(second)) < _VARIED
