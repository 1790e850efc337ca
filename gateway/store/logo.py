"""Reading a brand's logo. Only a picture is ever handed out, whatever file the settings name."""

from __future__ import annotations

import hashlib
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

from gateway.errors import HitlError

MOST_BYTES = 500_000
_STARTS = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/svg+xml": rb"(?:\xef\xbb\xbf)?(?>\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE svg[^>\[]*(?:\[.*?\])?>)*+<svg[\s>]",
}


@dataclass(frozen=True, slots=True)
class Logo:
    content: bytes
    media_type: str

    @property
    def name(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:32]

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.content).decode()}"


def read_logo(path: Path) -> Logo:
    """Raises `HitlError`."""
    cure = f"Give `logo` a PNG, JPEG, GIF, WebP or SVG file of at most {MOST_BYTES // 1000} kB."
    try:
        if not path.is_file():
            raise HitlError("The logo is not there.", cure, file=str(path))
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise HitlError(f"The logo cannot be read: {error.strerror}.", cure, file=str(path)) from None
    if len(content) > MOST_BYTES:
        raise HitlError("The logo is too large.", cure, file=str(path))
    for media_type, start in _STARTS.items():
        if re.match(start, content, re.DOTALL):
            return Logo(content, media_type)
    raise HitlError("The logo is not a picture.", cure, file=str(path))


def logo_at(path: Path | None) -> Logo | None:
    """A page goes without a logo that `hitl doctor` finds fault with."""
    try:
        return read_logo(path) if path else None
    except HitlError:
        return None
