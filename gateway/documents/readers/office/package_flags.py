"""The flags that a package's parts and relations give, whatever kind of document it holds."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from gateway.documents.flags import Flag
from gateway.documents.readers.office.package import Package, relations_name

_MACROS = ("vbaProject", "xlMacrosheet", "xlIntlMacrosheet")
_OUTSIDE_DATA = ("externalLink", "connections", "queryTable")
_ONLY_ON_A_CLICK = ("hyperlink", "slide")


def package_flags(package: Package) -> Iterator[Flag]:
    for part in package.names:
        if posixpath.basename(part) == "vbaproject.bin":
            yield "macros"
        if relations_name(part) not in package:
            continue
        for kind, target, external in package.relations(part).values():
            if kind in _MACROS:
                yield "macros"
            elif kind in _OUTSIDE_DATA or (external and _is_fetched(kind, target)):
                yield "external_data"
            # Every chart keeps its own figures in a workbook, which its author doesn't think of as attached.
            elif kind in ("oleObject", "package") and not external and "/charts/" not in part:
                yield "attachments"


def _is_fetched(kind: str, target: str) -> bool:
    if kind == "attachedTemplate":
        # Most documents name the template that they began from, on their author's own disk.
        return target.lower().removeprefix("file:///").startswith(("http:", "https:", "\\\\", "file://"))
    return kind not in _ONLY_ON_A_CLICK and target != "NULL"
