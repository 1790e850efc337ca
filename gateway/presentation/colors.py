"""A brand's colour, moved just far enough to be read in the light and in the dark scheme."""

from __future__ import annotations

import colorsys

READABLE = 4.5
"""The contrast that WCAG asks of text."""
DARKEST_LIGHT_GROUND, LIGHTEST_DARK_GROUND = "#e2e5ea", "#2b303a"


def _channels(color: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(color.removeprefix("#"))]


def _luminance(color: str) -> float:
    red, green, blue = (
        channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4 for channel in _channels(color)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast(color: str, other: str) -> float:
    darker, lighter = sorted((_luminance(color), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def readable(color: str, *, dark: bool = False) -> str:
    """The nearest shade of the same hue that stands out from every background of the scheme."""
    ground, goal = (LIGHTEST_DARK_GROUND, 1) if dark else (DARKEST_LIGHT_GROUND, 0)
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(color))
    shades = (colorsys.hls_to_rgb(hue, lightness + (goal - lightness) * step / 100, saturation) for step in range(101))
    colors = ("#" + bytes(round(channel * 255) for channel in shade).hex() for shade in shades)
    return next(color for color in colors if contrast(color, ground) >= READABLE)
