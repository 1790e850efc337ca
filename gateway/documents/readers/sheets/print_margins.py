"""The words of a sheet's printed header or footer, without Excel's codes for fonts and places."""

from __future__ import annotations

import re

_CODE = re.compile(r'&("[^"]*"|K[0-9A-Fa-f+-]{6}|[0-9]+|.)')
_MEANINGS = {"&": "&", "P": "[page]", "N": "[pages]", "D": "[date]", "T": "[time]", "F": "[file]", "G": "[picture]"}


def margin_text(coded: str, sheet: str) -> str:
    meanings = {**_MEANINGS, "A": sheet, **dict.fromkeys("LCR", "\n")}
    text = _CODE.sub(lambda found: meanings.get(found[1], ""), coded)
    # Nearly every sheet has one that holds only its own name or page number.
    return text if re.search(r"\w", _CODE.sub("", coded).replace("Page", "")) else ""
