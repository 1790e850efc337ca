"""The firm's name, logo, colour and contact, as reviewers see them."""

from __future__ import annotations

import re
from pathlib import Path

from gateway.core.settings.model import Brand
from gateway.core.settings.strict_map import SettingsError, StrictMap

BRAND_KEYS = ("name", "logo", "color", "contact")
_MOST_CHARS = {"name": 80, "contact": 200}


def read_brand(parent: StrictMap) -> Brand:
    table = parent.table("brand", BRAND_KEYS)
    texts = {key: " ".join(table.text(key).split()) for key in _MOST_CHARS}
    for key, most in _MOST_CHARS.items():
        if len(texts[key]) > most:
            raise table.error(key, f"The brand's `{key}` has {len(texts[key])} characters.", f"Keep it to {most}.")
    if "://" in (logo := table.text("logo")):
        cure = "Pages load nothing from other hosts. Save the picture beside the settings, and give its file name."
        raise table.error("logo", "`logo` is a web address.", cure)
    return Brand(name=texts["name"], contact=texts["contact"], logo=Path(logo) if logo else None, color=_color(table))


def _color(table: StrictMap) -> str:
    if "color" not in table.map.entries:
        return ""
    text = table.text("color")
    if match := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", text.lower()):
        return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))
    cure = 'Write it in quotes, such as "#0b5cad". Without them, `#` starts a comment.'
    raise SettingsError(f"`color` is {f'`{text}`' if text else 'empty'}.", cure, line=table.map.key_lines["color"])
