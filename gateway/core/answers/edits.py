"""An approver's edits to a call's arguments. Each keeps its type, and the edited call has to fit the same policy."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from gateway.core.record.rounds import Round
from gateway.core.request.argument_paths import Missing, type_in_words, value_at
from gateway.core.request.arguments import BadCall, Exact, canonical_text, read_exactly
from gateway.core.request.call import Call
from gateway.core.request.secrets import call_holds_secret
from gateway.core.settings import Rule, Settings
from gateway.errors import Json
from gateway.text import clean

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Editable:
    path: str
    value: Exact

    @property
    def kind(self) -> str:
        return {bool: "flag", Decimal: "number", str: "text"}.get(type(self.value), "json")

    @property
    def text(self) -> str:
        """What its input starts with."""
        return _one_line_ending(self.value) if isinstance(self.value, str) else canonical_text(self.value)

    def read(self, typed: str) -> Exact:
        """Return the value that was typed. Raises `ValueError` with the cure."""
        if _one_line_ending(typed) == self.text:
            return self.value
        if self.kind == "text":
            return clean(typed)
        if self.kind == "number" and not _NUMBER.fullmatch(typed.strip()):
            raise ValueError("Write a number such as 250 or 19.99, with no sign between the thousands.")
        try:
            value = Decimal(typed.strip()) if self.kind == "number" else read_exactly(typed)
            if type(value) is type(self.value):
                return value
        except BadCall:
            pass
        raise ValueError(f"Write {type_in_words(self.value)}{', as JSON' if self.kind == 'json' else ''}.")


def _one_line_ending(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def editable_in(round_: Round) -> list[Editable]:
    """Return the arguments that an approver may edit. Text that a browser would alter is not among them."""
    call = round_.request.call
    if call is None or not round_.request.accepts_edits:
        return []
    args = call.values
    found = ((path, value_at(args, path)) for path in round_.policy.editable)
    present = (Editable(path, value) for path, value in found if value is not Missing.MISSING and value is not None)
    return [argument for argument in present if clean(argument.text) == argument.text.strip()]


def read_edits(
    round_: Round, typed: Mapping[str, Sequence[str]], settings: Settings
) -> tuple[dict[str, Json], dict[str, str]]:
    """Return the changed arguments as JSON texts, and the errors, both by path."""
    editable = {argument.path: argument for argument in editable_in(round_)}
    edits: dict[str, Json] = {}
    errors = {path: "This argument cannot be changed." for path in typed if path not in editable}
    for path in typed.keys() & editable.keys():
        try:
            if len(typed[path]) != 1:
                raise ValueError("Give one value.")
            if (text := canonical_text(editable[path].read(typed[path][0]))) != canonical_text(editable[path].value):
                edits[path] = text
        except (ValueError, BadCall) as error:
            errors[path] = str(error)
    if edits and not errors:
        errors = _misfits(round_, edits, settings)
    return edits, errors


def _misfits(round_: Round, edits: Mapping[str, Json], settings: Settings) -> dict[str, str]:
    request, first = round_.request, min(edits)
    rule = settings.rule_of(request)
    assert request.call
    try:
        edited = request.call.edited(edits)
    except (ValueError, BadCall) as error:
        return {first: str(error)}
    if call_holds_secret(edited):
        return {first: "This looks like a secret, which a record must not hold."}
    for test in rule.match.args if rule else ():
        if not test.passes(edited.values):
            return {test.path if test.path in edits else first: f"You can approve this only where {test.in_words}."}
    if not _is_enough_for(rule, settings.rule_of(replace(request, call=edited)), edited):
        return {first: "With this value, another policy would decide the call. Request changes instead."}
    return {}


def _is_enough_for(rule: Rule | None, first: Rule | None, edited: Call) -> bool:
    """Say whether an approval under `rule` would also do under the policy that comes `first` for the edited call."""
    if rule is None or first is None or first is rule:
        return first is rule
    if first.refuse or first.fault_in(edited) or rule.policy.is_weaker_than(first.policy):
        return False
    return len(first.policy.stages) == 1 and set(rule.policy.people) <= set(first.policy.stages[0].approvers)
