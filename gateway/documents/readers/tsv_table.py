"""A file of tab-separated values as one sheet."""

from __future__ import annotations

from gateway.documents.encoding import text_in
from gateway.documents.model import Document
from gateway.documents.pictures import Pictures
from gateway.documents.readers.csv_table import as_sheet


def read(content: bytes, pictures: Pictures) -> Document:
    text, encoding = text_in(content)
    return as_sheet(text, "\t", encoding)
