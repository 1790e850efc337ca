"""What the cookies that hold a link's token have in common."""

from __future__ import annotations

import hashlib
from typing import Any

from fastapi import Request

from gateway.core.settings import Settings


def cookie_name(prefix: str, request: Request, settings: Settings) -> str:
    # Browsers share cookies between the ports of a host.
    place = ascii((request.headers.get("host"), str(settings.state_dir)))
    return f"{prefix}_{hashlib.sha256(place.encode()).hexdigest()[:10]}"


def cookie(prefix: str, request: Request, settings: Settings, path: str = "") -> dict[str, Any]:
    """The arguments that set or delete it."""
    return {
        "key": cookie_name(prefix, request, settings),
        "path": f"{settings.base_path}{path}" or "/",
        "secure": settings.url.startswith("https:") or request.url.scheme == "https",
        "httponly": True,
        "samesite": "lax",
    }
