"""Edits change only their own data, and are refused only beside a few oddities."""

import random
import re
import zlib

from e2e.fuzz.reader import seeds
from gateway.core.yamldoc import SpliceError, YamlError, parse, splice, to_data
from gateway.core.yamldoc.source import decode
from tests.yaml_layouts import random_edits

__all__ = ["check", "seeds"]

# A BOM inside the text, Unicode line separators, a comment indented by a tab, kept blank lines, a key that is empty.
MAY_BE_REFUSED = re.compile(r"[\ufeff\x85\u2028\u2029]|[\r\n] *\t\s*#|[|>]\d?\+|\?\s*[#,\]}]")


def check(data):
    try:
        doc = parse(data)
    except YamlError:
        return
    edits, expected = random_edits(random.Random(zlib.crc32(data)), to_data(doc.root))
    try:
        result = splice(doc, edits)
    except SpliceError:
        assert MAY_BE_REFUSED.search(decode(data).text), edits
    else:
        assert to_data(parse(result).root) == expected, edits
