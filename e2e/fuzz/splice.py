"""Edits change only their own data, and are refused only beside a few oddities."""

import random
import re
import zlib

from e2e.fuzz.reader import seeds
from gateway.yamldoc import SpliceError, YamlError, parse, splice, to_data
from gateway.yamldoc.source import decode
from tests.support.yaml_layouts import random_edits

__all__ = ["check", "seeds"]

MAY_BE_REFUSED = re.compile(
    r"""[\ufeff\x85\u2028\u2029]           # a BOM inside the text, or a Unicode line separator
    | [\r\n][ ]*\t                         # a tab in the indentation
    | [|>]\d?\+ | [|>].*[\r\n][ ]+([\r\n]|\Z)  # block text that would take in the blank lines after a removed key
    | (\?|!\S*)\s*[\#,\]}]                 # an explicit key or a tag with nothing after it
    """,
    re.VERBOSE | re.DOTALL,
)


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
