"""What the demo says in the terminal."""

from __future__ import annotations

import io
import os
import sys
import textwrap
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import segno

_WIDTH = 72


@dataclass(frozen=True, kw_only=True)
class Start:
    """The first step."""

    board: str
    local_only: bool
    link: str = ""
    """Empty when nothing waits for an answer."""
    title: str = ""
    hint: str = ""
    """A comment to try."""


@dataclass(frozen=True)
class Narrator:
    say: Callable[[str], None]
    """Prints text that may come from a reviewer."""
    qr: bool

    def welcome(self, root: Path, board: str) -> None:
        self._heading("hitl demo")
        self._prose(
            "The real gateway is watching sample engagements. A sample orchestrator works on them and halts where a "
            "person must decide, and a sample agent asks before each refund. Messages that would go by SMS or chat "
            "appear here, and you play everyone."
        )
        self.say(f"\nBoard sign-in: {board}\nSample files:  {root}")

    def orchestrator(self, slug: str, lines: Iterable[str]) -> None:
        for count, line in enumerate(lines):
            if not count:
                self._heading(f"Orchestrator, {slug}")
            self._prose(line, indent="  ")

    def start(self, start: Start) -> None:
        self.say(f"\n{'=' * _WIDTH}")
        self._heading("Start here", gap=False)
        if start.link:
            self.say(f'\n1. {"Scan or open" if self.qr else "Open"} the request "{start.title}":\n   {start.link}')
            if self.qr:
                self._code(start.link)
            hint = f' (try "{start.hint}")' if start.hint else ""
            self.say(f"\n2. Approve it and the run moves on. Request changes and a revision\n   comes back{hint}.")
            self.say(f"\n3. Watch every engagement on the live board:\n   {start.board}\n")
        else:
            self.say(f"\nNothing waits for an answer. The board shows what was decided:\n   {start.board}\n")
        if self.qr:
            reach = "These links open on this computer only." if start.local_only else "Use a phone on this network."
        else:
            reach = "To answer from a phone, run `hitl demo --lan`."
        self.say(f"{reach} Ctrl-C ends the demo.\n{'=' * _WIDTH}")

    def farewell(self, kept_in: Path | None) -> None:
        files = f"Its files are in {kept_in}." if kept_in else "Its files are removed."
        with suppress(OSError):  # The terminal may be what went away.
            self.say(f"\nThe demo has ended. {files}\nFor your own engagements: hitl serve DIR")

    def _prose(self, text: str, indent: str = "") -> None:
        wrapper = textwrap.TextWrapper(_WIDTH, indent, indent, break_on_hyphens=False, break_long_words=False)
        self.say(wrapper.fill(text.strip()))

    @staticmethod
    def _heading(text: str, *, gap: bool = True) -> None:
        print("\n" * gap + _styled(text, "1"), flush=True)

    @staticmethod
    def _code(link: str) -> None:
        code, out = segno.make(link, error="l", micro=False), io.StringIO()
        blocks = (sys.stdout.encoding or "").casefold().startswith("utf")
        code.terminal(out, compact=blocks, border=2)
        # White on black whatever the terminal's colours are, since not every camera reads a negative.
        print("", *(f"   {_styled(line, '97;40')}" for line in out.getvalue().splitlines()), sep="\n", flush=True)


def _styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text
