"""Questions at a terminal."""

from __future__ import annotations

import getpass
import sys

from gateway.cli.console import say
from gateway.errors import HitlError


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def ask(question: str, default: str = "", *, secret: bool = False) -> str:
    """A secret is shown neither as it is typed nor as the default."""
    shown = f" [{'keep the one that is set' if secret else default}]" if default else ""
    try:
        return (getpass.getpass if secret else input)(f"{question}{shown}: ").strip() or default
    except EOFError:
        say()
        raise HitlError("The question was not answered.") from None


def confirm(question: str, default: bool) -> bool:
    while (word := ask(f"{question} [{'Y/n' if default else 'y/N'}]").casefold()) not in ("", "y", "yes", "n", "no"):
        say("Type y or n.")
    return word.startswith("y") if word else default
