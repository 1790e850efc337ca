"""Messages on the gateway's standard output, for people with no other channel."""

from __future__ import annotations

import sys
import threading

from notifiers import wording
from notifiers.base import Channel, Message, Permanent, Receipt

_WIDTH = 72
_printing = threading.Lock()


class Console(Channel):
    label = "Console"
    address_help = "the person's id"

    def address(self, typed: str) -> str:
        if not (person := wording.line(typed)):
            raise ValueError("The console's address is the person's id, which can't be empty.")
        return person

    def send(self, message: Message) -> Receipt:
        to, name = wording.line(message.to), wording.line(message.name)
        heading = f"--- Message for {f'{name} ({to})' if name and name != to else to} ".ljust(_WIDTH, "-")
        parts = [heading, wording.opening(message), wording.summary(message, 600), message.link, "-" * _WIDTH]
        block = "\n" + "\n".join(filter(None, parts)) + "\n"
        try:
            encoding = sys.stdout.encoding or "utf-8"
            with _printing:
                sys.stdout.write(block.encode(encoding, "replace").decode(encoding))
                sys.stdout.flush()
        except (AttributeError, OSError, ValueError):
            raise Permanent("The gateway's standard output is closed. Give this person another channel.") from None
        return Receipt(progress="delivered")

    def check(self) -> str:
        return "Messages are printed where the gateway runs."
