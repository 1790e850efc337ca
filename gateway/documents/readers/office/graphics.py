"""The pictures, charts and diagrams that a drawing refers to."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from gateway.documents.model.blocks import Block, Notice
from gateway.documents.readers.office.charts import chart, diagram
from gateway.documents.readers.office.markup import R
from gateway.documents.readers.office.reading import Reading

# What programs put where the author gave none. A file's name may also give away its folder.
_NO_DESCRIPTION = re.compile(r"Picture|.*\.(png|jpe?g|gif|bmp|tiff?|emf|wmf|svg)", re.IGNORECASE)
_NOT_SHOWN = {
    "o:OLEObject": "An object from another program is here. Only its picture, if it has one, is shown.",
    "p:oleObj": "An object from another program is here. Only its picture, if it has one, is shown.",
    "x:oleObject": "An object from another program is here, and is not shown.",
    "a:videoFile": "A video is here, and is not played.",
    "a:audioFile": "A sound is here, and is not played.",
    "w:altChunk": "A passage kept in another format is here, and is not shown. Download the file to read it.",
    "w:control": "A control, such as a tick box, is here. Only its picture, if it has one, is shown.",
    "p:control": "A control, such as a tick box, is here. Only its picture, if it has one, is shown.",
    "w:subDoc": "Another document is linked here, and is not shown.",
    "w:contentPart": "Handwriting is here, and is not shown.",
    "p:contentPart": "Handwriting is here, and is not shown.",
    "?:contentPart": "Handwriting is here, and is not shown.",
}


def graphic(reading: Reading, part: str, element: Element, alt: str) -> Block | None:
    """None if this element is no such reference."""
    package = reading.package
    match element.tag:
        case "a:blip" | "v:imagedata":
            keys = (node.get(f"{R}{name}") for node in element.iter() for name in ("embed", "id", "link"))
            key = next(filter(None, keys), None)
            if target := package.target(part, key):
                return reading.pictures.add(package.read(target), alt)
            return Notice("A picture that is not kept in the file is here, and is not shown.") if key else None
        case "c:chart" | "cx:chart":
            target = package.target(part, element.get(f"{R}id"))
            return chart(reading, target) if target else Notice("A chart is missing from the file here.")
        case "dgm:relIds":
            target = package.target(part, element.get(f"{R}dm"))
            return diagram(reading, target) if target else Notice("A diagram is missing from the file here.")
    return Notice(_NOT_SHOWN[element.tag]) if element.tag in _NOT_SHOWN else None


def description(properties: Element) -> str:
    text = properties.get("descr") or properties.get("title") or ""
    return "" if _NO_DESCRIPTION.fullmatch(text) else text
