"""The channels that settings may name for a person."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

import notifiers
from gateway.core.policy import DIRECT_CHANNELS
from gateway.core.settings.people import PERSON_KEYS

WEBHOOK = "webhook"
"""The one channel that is for programs, and is set up under `webhooks`."""
# A package's channel called `web` would let its replies pass for answers on the page.
_TAKEN = frozenset({*notifiers.CHANNELS, *DIRECT_CHANNELS, *PERSON_KEYS, "nobody", "unrouted"})


class ChannelNames(Collection[str]):
    """Installed packages are searched only for a name that is not built in, since `hitl check` has to start fast."""

    def __contains__(self, name: object) -> bool:
        return name != WEBHOOK if name in notifiers.CHANNELS else name in _from_packages()

    def __iter__(self) -> Iterator[str]:
        yield from (name for name in notifiers.CHANNELS if name != WEBHOOK)
        yield from _from_packages()

    def __len__(self) -> int:
        return sum(1 for _ in self)


def ignored_offers() -> list[str]:
    """A sentence for each channel that a package offers under a name that cannot be used."""
    return [
        f"The channel `{entry.name}` of the package {notifiers.package_of(entry)} is ignored, because {fault}."
        " The package must give it another name."
        for entry in notifiers.offered()
        if (fault := _fault(entry.name))
    ]


def _from_packages() -> list[str]:
    return list(dict.fromkeys(entry.name for entry in notifiers.offered() if not _fault(entry.name)))


def _fault(name: str) -> str:
    if name in _TAKEN:
        return "the gateway itself uses that name"
    return "" if re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) else "a name takes only a-z, 0-9 and _"
