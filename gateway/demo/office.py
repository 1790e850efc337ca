"""A Word document and an Excel workbook, written without a library."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any
from xml.sax.saxutils import escape

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'
_EXCEL = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
_OFFICE = "application/vnd.openxmlformats-officedocument"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLES = {
    "title": ("Title", "", '<w:b/><w:sz w:val="40"/>'),
    "heading": ("heading 1", '<w:keepNext/><w:numPr><w:numId w:val="1"/></w:numPr>', '<w:b/><w:sz w:val="26"/>'),
    "clause": ("Clause", '<w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr>', ""),
    "point": ("Point", '<w:numPr><w:ilvl w:val="2"/><w:numId w:val="1"/></w:numPr>', ""),
    "text": ("Body Text", "", ""),
}
_LEVELS = (
    ("heading", "decimal", "%1.", 560),
    ("clause", "decimal", "%1.%2", 560),
    ("point", "lowerLetter", "(%3)", 1120),
)
_LOOKS = ("", "bold", "euros", "bold euros", "percent")


def contract(described: Mapping[str, Any]) -> bytes:
    """`body` lists paragraphs, each as `{style: text}` with `**bold**` words, and tables, as `{table: rows}`."""
    body = "".join(
        _table(content) if style == "table" else _paragraph(content, style)
        for block in described["body"]
        for style, content in block.items()
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{id_}"><w:name w:val="{name}"/>'
        f'<w:pPr>{paragraph}<w:spacing w:before="80" w:after="80"/></w:pPr><w:rPr>{run}</w:rPr></w:style>'
        for id_, (name, paragraph, run) in _STYLES.items()
    )
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:pStyle w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/><w:pPr><w:ind w:left="{indent}" w:hanging="560"/></w:pPr></w:lvl>'
        for level, (style, kind, text, indent) in enumerate(_LEVELS)
    )
    section = '<w:sectPr><w:footerReference w:type="default" r:id="footer"/></w:sectPr>'
    parts = {
        "styles": f"<w:styles {_WORD}>{styles}</w:styles>",
        "numbering": f'<w:numbering {_WORD}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>',
        "footer": f"<w:ftr {_WORD}>{_paragraph(described['footer'], 'text')}</w:ftr>",
    }
    main = f"<w:document {_WORD}><w:body>{body}{section}</w:body></w:document>"
    return _package("word/document", "wordprocessingml", "document", main, parts)


def _paragraph(text: str, style: str) -> str:
    runs = "".join(
        f'<w:r><w:rPr>{"<w:b/>" * (index % 2)}</w:rPr><w:t xml:space="preserve">{_text(words)}</w:t></w:r>'
        for index, words in enumerate(text.split("**"))
    )
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def _table(rows: Sequence[Sequence[str]]) -> str:
    borders = "".join(f'<w:{side} w:val="single" w:sz="4"/>' for side in ("top", "bottom", "insideH"))
    body = "".join(
        f"<w:tr><w:trPr>{'<w:tblHeader/>' * (not index)}</w:trPr>"
        + "".join(f"<w:tc>{_paragraph(cell, 'text')}</w:tc>" for cell in row)
        + "</w:tr>"
        for index, row in enumerate(rows)
    )
    grid = '<w:gridCol w:w="3000"/>' * len(rows[0])
    look = f'<w:tblW w:w="5000" w:type="pct"/><w:tblBorders>{borders}</w:tblBorders>'
    return f"<w:tbl><w:tblPr>{look}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def workbook(sheets: Mapping[str, Sequence[Sequence[Any]]]) -> bytes:
    """Rows by sheet. A cell is its value, or a list of its value, its look and perhaps its formula."""
    parts = {f"worksheet{number}": _sheet(rows) for number, rows in enumerate(sheets.values(), 1)}
    looks = "".join(
        f'<xf numFmtId="{164 if "euros" in look else 9 if look == "percent" else 0}" fontId="{int("bold" in look)}" '
        'applyNumberFormat="1" applyFont="1"/>'
        for look in _LOOKS
    )
    font = '<sz val="11"/><name val="Calibri"/>'
    parts["styles"] = (
        f'<styleSheet {_EXCEL}><numFmts><numFmt numFmtId="164" formatCode="&quot;€&quot;#,##0"/></numFmts>'
        f"<fonts><font>{font}</font><font><b/>{font}</font></fonts>"
        '<fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders>'
        f"<cellStyleXfs><xf/></cellStyleXfs><cellXfs>{looks}</cellXfs>"
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
    names = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="worksheet{n}"/>' for n, name in enumerate(sheets, 1))
    main = f"<workbook {_EXCEL}><sheets>{names}</sheets></workbook>"
    return _package("xl/workbook", "spreadsheetml", "sheet", main, parts)


def _sheet(rows: Sequence[Sequence[Any]]) -> str:
    body = "".join(
        f'<row r="{number}">{"".join(_cell(f"{chr(65 + n)}{number}", cell) for n, cell in enumerate(row))}</row>'
        for number, row in enumerate(rows, 1)
    )
    widths = '<col min="1" max="1" width="24" customWidth="1"/><col min="2" max="9" width="13" customWidth="1"/>'
    return f"<worksheet {_EXCEL}><cols>{widths}</cols><sheetData>{body}</sheetData></worksheet>"


def _cell(name: str, cell: Any) -> str:
    value, look, *formula = cell if isinstance(cell, list) else (cell, "")
    start = f'<c r="{name}" s="{_LOOKS.index(look)}"'
    if isinstance(value, str):
        return f'{start} t="inlineStr"><is><t>{_text(value)}</t></is></c>'
    return f"{start}>{''.join(f'<f>{_text(part)}</f>' for part in formula)}<v>{value}</v></c>"


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("", text))


def _package(path: str, family: str, kind: str, main: str, parts: Mapping[str, str]) -> bytes:
    """Each of `parts` is named for its kind. The same content gives the same bytes."""
    folder, name = path.split("/")
    kinds = {part: part.rstrip("0123456789") for part in parts}
    types = {path: f"{kind}.main", **{f"{folder}/{part}": kind for part, kind in kinds.items()}}
    overrides = "".join(
        f'<Override PartName="/{part}.xml" ContentType="{_OFFICE}.{family}.{kind}+xml"/>'
        for part, kind in types.items()
    )
    files = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": _relations([("main", "officeDocument", path)]),
        f"{path}.xml": main,
        f"{folder}/_rels/{name}.xml.rels": _relations([(part, kind, part) for part, kind in kinds.items()]),
        **{f"{folder}/{part}.xml": content for part, content in parts.items()},
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as package:
        for file, content in files.items():
            package.writestr(zipfile.ZipInfo(file), f'<?xml version="1.0" encoding="UTF-8"?>{content}')
    return out.getvalue()


def _relations(targets: Sequence[tuple[str, str, str]]) -> str:
    items = (f'<Relationship Id="{id_}" Type="{_RELATIONS}/{kind}" Target="{to}.xml"/>' for id_, kind, to in targets)
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(items)}</Relationships>'
