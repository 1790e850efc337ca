"""What changed in the look of a passage, in words, where the marks on it can't say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gateway.documents.compare.documents.shapes import colour_change
from gateway.documents.model.blocks import Paragraph, Run, Style
from gateway.documents.model.colours import alike, colour_name

LOOKS_DIFFERENT = "Looks different"
_NAMED: dict[Style, str] = {"strike": "struck through", "super": "raised", "sub": "lowered"}
"""Those that are hard to tell from the marks of a comparison."""


def paragraph_note(old: Paragraph, new: Paragraph, restyled: Sequence[tuple[Run, Run]]) -> str:
    """`restyled` holds the stretches whose words stayed and whose look didn't."""
    details = [detail for was, now in restyled if now.text.strip() for detail in _details(was, now)]
    if (old.look, old.align) != (new.look, new.align) and old.text and new.text:
        details.append("its size of type, alignment, indent or border differs")
    heading = LOOKS_DIFFERENT if details else ""
    if old.text.split() == new.text.split():
        relinked = {run.link for run in old.runs} - {""} != {run.link for run in new.runs} - {""}
        heading = "A link changed" if relinked else "Formatting changed" if old.text == new.text else "Spacing changed"
    return ": ".join(filter(None, (heading, "; ".join(list(dict.fromkeys(details))[:4]))))


def _details(old: Run, new: Run) -> Iterator[str]:
    for style, name in _NAMED.items():
        if (style in old.styles) != (style in new.styles):
            yield f"now {name}" if style in new.styles else f"no longer {name}"
    if old.colour != new.colour:
        yield f"the text {colour_change(old.colour or '000000', new.colour or '000000')}"
    if old.fill != new.fill:
        yield f"its ground {colour_change(old.fill, new.fill)}"


def shading_note(old: str, new: str) -> str:
    if alike(old, new):
        return ""
    before, after = (colour_name(fill) if fill else "unshaded" for fill in (old, new))
    return f"Another shade of {after}" if before == after else f"Was {before}, now {after}"
