"""What was measured, and the table that shows it."""

from dataclasses import dataclass
from statistics import median, quantiles


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    beside: str = ""
    target: str = ""
    met: bool | None = None
    """None for a figure that has no target."""


def milliseconds(samples):
    """The median, and the 90th percentile where there are enough samples to have one."""
    tail = f" (p90 {_ms(quantiles(samples, n=10)[-1])})" if len(samples) >= 20 else ""
    return f"{_ms(median(samples))} ms{tail}"


def _ms(seconds):
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f}"


def megabytes(samples):
    return f"{median(samples) / 1e6:.2f} MB"


def against(what, samples, name, others, most=None, *, unit=milliseconds):
    """The ratio of two medians, which may be `most` at the most."""
    ratio = median(samples) / median(others)
    target, met = (f"≤ {most:g}×", ratio <= most) if most else ("", None)
    return Figure(what, unit(samples), f"{ratio:.2f}× {name}: {unit(others)}", target, met)


def within(what, value, most, unit, beside=""):
    return Figure(what, f"{value:.1f} {unit}", beside, f"≤ {most} {unit}", value <= most)


def table(figures):
    """In Markdown, padded so that it also reads in a terminal."""
    verdicts = {True: "met", False: "MISSED", None: ""}
    rows = [("What", "Measured", "Beside", "Target", "")]
    rows += [(one.what, one.measured, one.beside, one.target, verdicts[one.met]) for one in figures]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, tuple("-" * width for width in widths))
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
