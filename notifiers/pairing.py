"""For a channel whose addresses are ids that nobody knows by heart."""

from __future__ import annotations

from abc import ABC, abstractmethod


class Pairs(ABC):
    """Its `listen` offers a stranger's private message like any other, and the gateway looks for the code in it."""

    @abstractmethod
    def how_to_pair(self, code: str) -> str:
        """What a person does to send `code`, as a sentence for them. Raises `SendError`."""
