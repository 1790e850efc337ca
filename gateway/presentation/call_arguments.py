"""A call's arguments as plain text, for messages and the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from gateway.core.record.rounds import Round
from gateway.core.request.argument_paths import value_at
from gateway.core.request.arguments import canonical_text
from gateway.core.request.call import Call
from gateway.core.request.shown_arguments import (
    arguments_of,
)
from gateway.documents.hidden_characters import spelled_out


def argument_lines(call: Call) -> Iterator[str]:
    """As plain text. A value's further lines stand behind a bar, so that none can pass for another argument."""
    for argument in arguments_of(call):
        if "\n" in argument.text:
            yield spelled_out(f"{argument.name}:")
            yield from (f"  | {spelled_out(line)}" for line in argument.text.split("\n"))
        else:
            yield spelled_out(f"{argument.name}: {argument.text}")


def edits_of(round_: Round) -> list[tuple[str, str, str]]:
    """Return each edited argument's path, with the JSON of what was asked and of what was approved."""
    asked = round_.request.call.values if round_.request.call else None
    return [(path, canonical_text(value_at(asked, path)), str(text)) for path, text in sorted(round_.edits.items())]
