"""The firm's name, logo, colour and contact, as reviewers see them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from gateway.core.settings.declaration import Kind, setting
from gateway.core.settings.entry import Entry
from gateway.core.settings.kinds import TEXT, section


def _line(most: int) -> Kind[str]:
    def convert(text: str, entry: Entry) -> str:
        if len(line := " ".join(text.split())) > most:
            raise entry.error(f"The brand's `{entry.key}` has {len(line)} characters.", f"Keep it to {most}.")
        return line

    return TEXT.then(convert)


def _logo(text: str, entry: Entry) -> Path:
    if "://" in text:
        cure = "Pages load nothing from other hosts. Save the picture beside the settings, and give its file name."
        raise entry.error("`logo` is a web address.", cure)
    return Path(text)


def _color(entry: Entry) -> str:
    """Returns it as `#rrggbb`."""
    text = entry.text()
    if match := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", text.lower()):
        return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))
    cure = 'Write it in quotes, such as "#0b5cad". Without them, `#` starts a comment.'
    raise entry.error(f"`color` is {f'`{text}`' if text else 'empty'}.", cure)


@dataclass(frozen=True, slots=True, kw_only=True)
class Brand:
    name: str = setting(_line(80), "", "The firm's name.", "Sample Advisory")
    logo: Path | None = setting(TEXT.then(_logo), None, "A picture's file, from the folder of the settings.")
    color: str = setting(Kind(_color, TEXT.schema), "", "In quotes.", '"#0b5cad"')
    contact: str = setting(_line(200), "", "Where reviewers get help.", "help@example.com")

    def over(self, base: Brand) -> Brand:
        """What it leaves out comes from `base`, except that one name never gets another's logo."""
        return Brand(
            name=self.name or base.name,
            logo=self.logo or (base.logo if self.name in ("", base.name) else None),
            color=self.color or base.color,
            contact=self.contact or base.contact,
        )


BRAND = section(Brand).defined_as("brand")
