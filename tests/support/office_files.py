"""Small Office and OpenDocument files, written as XML so that a test can hold exactly one feature."""

import io
import zipfile

from PIL import Image

from gateway.documents.readers.office.markup import NAMESPACES

XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return out.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def edited(content, name, old, new):
    parts = unzipped(content)
    assert old.encode() in parts[name]
    return zipped({**parts, name: parts[name].replace(old.encode(), new.encode())})


def saved(document):
    out = io.BytesIO()
    document.save(out)
    return out.getvalue()


def png(colour="navy", size=(40, 20)):
    out = io.BytesIO()
    Image.new("RGB", size, colour).save(out, "PNG")
    return out.getvalue()


def xml(tag, inner):
    return f"<{tag} {XMLNS}>{inner}</{tag}>"


def relations(*found):
    """Each is a kind, which is also its id, and a target. A target with a colon is external."""
    items = "".join(
        f'<Relationship Id="{kind}" Type="{NAMESPACES["r"]}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for kind, target in found
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{items}</Relationships>'
    )


def docx(body, *, links=(), files=(), **parts):
    """Each keyword is a kind of part, such as `styles` or `header`, with what is inside its root."""
    roots = {"header": "hdr", "footer": "ftr"}
    return zipped(
        {
            "_rels/.rels": relations(("officeDocument", "word/document.xml")),
            "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": relations(*((kind, f"{kind}.xml") for kind in parts), *links),
            **{f"word/{kind}.xml": xml(f"w:{roots.get(kind, kind)}", inner) for kind, inner in parts.items()},
            **dict(files),
        }
    )


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def xlsx(rows, *, before="", after="", book="", links=(), files=(), **parts):
    roots = {"sharedStrings": "x:sst", "styles": "x:styleSheet"}
    sheets = '<x:sheets><x:sheet name="Costs" r:id="worksheet"/></x:sheets>'
    return zipped(
        {
            "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": xml("x:workbook", book + sheets),
            "xl/_rels/workbook.xml.rels": relations(*((kind, f"{kind}.xml") for kind in ("worksheet", *parts))),
            "xl/worksheet.xml": xml("x:worksheet", f"{before}<x:sheetData>{rows}</x:sheetData>{after}"),
            "xl/_rels/worksheet.xml.rels": relations(*links),
            **{f"xl/{kind}.xml": xml(roots.get(kind, "x:other"), inner) for kind, inner in parts.items()},
            **dict(files),
        }
    )


def ods(tables, *, styles="", files=()):
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    content = xml("office:document-content", f"<office:automatic-styles>{styles}</office:automatic-styles>{body}")
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content, **dict(files)})


def strict(content):
    """The same file in the Strict dialect."""

    def renamed(part):
        for family in (b"wordprocessingml", b"spreadsheetml", b"presentationml", b"drawingml", b"officeDocument"):
            old = b"http://schemas.openxmlformats.org/%s/2006/" % family
            part = part.replace(old, b"http://purl.oclc.org/ooxml/%s/" % family)
        return part

    return zipped({name: renamed(part) for name, part in unzipped(content).items()})
