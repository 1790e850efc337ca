"""Values that a halt asks for beside the decision."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from gateway.core import limits
from gateway.core.errors import HitlError, Json
from gateway.core.text import clean, humanize, keyword, listing
from gateway.core.yamldoc import Map, Node, Scalar
from gateway.core.yamldoc.lookup import NO, YES, Keys, flag_of, items_of, text_of

FieldType = Literal["choice", "choices", "text", "number", "yes_no"]
_SPELLINGS: dict[FieldType, str] = {
    "choice": "choice select enum",
    "choices": "choices multi_choice multichoice multiple_choice several_choices multi_select multiselect multi",
    "text": "text string",
    "number": "number integer int float",
    "yes_no": "yes_no yes/no yesno boolean bool",
}
_TYPES = {word: kind for kind, words in _SPELLINGS.items() for word in words.split()}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)", re.ASCII)
# A double holds 15 digits exactly, so the orchestrator reads the very number that was signed.
_DIGITS = 15


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    id: str
    type: FieldType
    label: str
    help: str = ""
    required: bool = False
    options: tuple[str, ...] = ()
    default: tuple[str, ...] = ()
    """As a form would send it: one string, or one for each ticked choice."""
    min: str = ""
    max: str = ""

    def to_json(self) -> dict[str, Json]:
        return {
            "id": self.id,
            "type": self.type,
            "label": self.label,
            "help": self.help,
            "required": self.required,
            "options": [*self.options],
            "default": [*self.default],
            "min": self.min,
            "max": self.max,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Field:
        return cls(**{**data, "options": tuple(data["options"]), "default": tuple(data["default"])})

    def value(self, typed: Sequence[str]) -> Json:
        """The value to sign, or None for no answer. Raises `ValueError` with words for the reviewer."""
        given = [text for text in map(clean, typed) if text]
        if not given:
            return None
        if self.type in ("choice", "choices") and not set(given) <= set(self.options):
            raise ValueError(f"Choose from {listing(self.options)}.")
        if self.type == "choices":
            return [option for option in self.options if option in given]
        if len(given) > 1:
            raise ValueError("Give one answer.")
        if self.type == "number":
            return self._number(given[0])
        if self.type == "yes_no":
            if given[0].casefold() not in YES | NO:
                raise ValueError("Answer yes or no.")
            return given[0].casefold() in YES
        if len(given[0]) > limits.COMMENT_CHARS:
            raise ValueError(f"Use at most {limits.COMMENT_CHARS:,} characters.")
        return given[0]

    def _number(self, text: str) -> int | str:
        if not _NUMBER.fullmatch(text):
            raise ValueError("Enter a number with digits only and a point for decimals, such as 1250.5.")
        if len(text.lstrip("+-0").replace(".", "")) > _DIGITS:
            raise ValueError(f"Use at most {_DIGITS} digits.")
        number = Decimal(text)
        if self.min and number < Decimal(self.min):
            raise ValueError(f"Enter {self.min} or more.")
        if self.max and number > Decimal(self.max):
            raise ValueError(f"Enter {self.max} or less.")
        # Signed events hold no floats, so a fraction is kept as its decimal text.
        return int(number) if number == int(number) else f"{number.normalize():f}"


def check_values(fields: Sequence[Field], typed: Mapping[str, Sequence[str]]) -> tuple[dict[str, Json], dict[str, str]]:
    """The values to sign, and an error for each field that has one. A field that was not sent takes no default."""
    values: dict[str, Json] = {}
    errors: dict[str, str] = {}
    for field in fields:
        try:
            values[field.id] = field.value(typed.get(field.id, ()))
        except ValueError as error:
            errors[field.id] = str(error)
        else:
            if field.required and values[field.id] is None:
                errors[field.id] = "This needs an answer."
    return values, errors


def plain_values(fields: Sequence[Field], signed: Mapping[str, Json]) -> dict[str, Json]:
    """Signed values as an orchestrator wants them, with fractions as numbers."""
    numbers = {field.id for field in fields if field.type == "number"}
    return {key: float(value) if key in numbers and isinstance(value, str) else value for key, value in signed.items()}


def read_fields(node: Node | None) -> tuple[Field, ...]:
    """From a list of fields with `id`, or a map from id to field. Raises `HitlError`."""
    named = list(node.entries.items()) if isinstance(node, Map) else [("", item) for item in items_of(node)]
    fields: dict[str, Field] = {}
    for name, item in named:
        field = _read_field(name, item)
        if field.id in fields:
            raise HitlError(f"Two fields have the id `{field.id}`.", "Rename one.", line=item.line)
        if len(fields) == limits.FIELDS_PER_GATE:
            raise HitlError(f"A gate can have {limits.FIELDS_PER_GATE} fields.", "Ask for fewer.", line=item.line)
        fields[field.id] = field
    return tuple(fields.values())


def _read_field(name: str, node: Node) -> Field:
    keys = Keys(node)
    name = name or keys.text("id", "name", "key")
    if not name:
        raise HitlError("A field has no id.", "Write it as `{id: budget, type: number}`.", line=node.line)

    def refuse(what: str, cure: str) -> HitlError:
        return HitlError(f"The field `{name}` {what}.", cure, line=node.line)

    listed = items_of(keys.node("options", "choices"))
    options = tuple(dict.fromkeys(clean(text_of(item)) for item in listed))
    typed = text_of(node) if isinstance(node, Scalar) else keys.text("type")
    kind = _TYPES.get(keyword(typed or ("choice" if options else "text")))
    if kind is None:
        raise refuse(f"has the unknown type `{typed}`", f"Use {listing(_SPELLINGS, 'or')}.")
    if kind in ("choice", "choices") and not (options and all(options)):
        raise refuse("needs a list of plain options", "Add `options: [first, second]`.")
    required = flag_of(keys.node("required"))
    if required is None and keys.node("required"):
        raise refuse("has an unclear `required`", "Write true or false.")
    low, high = keys.text("min", "minimum"), keys.text("max", "maximum")
    if any(bound and not _NUMBER.fullmatch(bound) for bound in (low, high)):
        raise refuse("has a `min` or `max` that is not a number", "Write digits, such as 100.")
    if low and high and Decimal(low) > Decimal(high):
        raise refuse("has a `min` above its `max`", "Swap them.")
    field = Field(
        id=name,
        type=kind,
        label=keys.text("label", "title") or humanize(name),
        help=keys.text("help", "description"),
        required=bool(required),
        options=options,
        min=low,
        max=high,
    )
    default = tuple(text_of(item) for item in items_of(keys.node("default")))
    try:
        value = field.value(default)
    except ValueError as error:
        raise refuse("has a default that it would not accept", str(error)) from None
    return replace(field, default=("yes" if value else "no",) if isinstance(value, bool) else default)
