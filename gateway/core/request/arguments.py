"""A call's arguments as canonical JSON text: sorted keys, no spaces, and each number by its exact value.

RFC 8785 would round integers past 2**53, so that two account numbers could share one approval. The text is signed as
one string, which keeps such numbers, and floats, out of the signed JSON around it.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NoReturn, TypeAlias

from gateway.core import limits
from gateway.errors import HitlError

Exact: TypeAlias = "str | Decimal | bool | list[Exact] | dict[str, Exact] | None"


class BadCall(HitlError):
    """Nobody can be asked about it as it is."""


def read_exactly(text: str | bytes) -> Exact:
    """JSON with no number rounded and no key dropped. Raises `BadCall`."""
    try:
        value: Exact = json.loads(
            text.removeprefix("\ufeff") if isinstance(text, str) else text,
            parse_int=Decimal,
            parse_float=Decimal,
            parse_constant=_not_finite,
            object_pairs_hook=_each_key_once,
        )
    except json.JSONDecodeError as error:
        message = f"The arguments are not JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise BadCall(message, 'Write an object, such as {"order": 42}.') from None
    except UnicodeDecodeError:
        raise BadCall("The arguments are not Unicode text.", "Save them as UTF-8.") from None
    except RecursionError:
        _too_deep()
    except ArithmeticError:
        _too_long()
    return value


def canonical_arguments(args: object) -> str:
    """`args` is a mapping, or the JSON text of one. Raises `BadCall`."""
    if isinstance(args, str | bytes):
        if len(args) > limits.CALL_TEXT_BYTES:
            _too_large()
        args = read_exactly(args)
    if not isinstance(args, Mapping):
        raise BadCall("The arguments are not a JSON object.", 'Give each a name, as in {"order": 42}.')
    return canonical_text(args)


def canonical_text(value: object) -> str:
    parts, size = [], 0
    for part in _parts(value, 0):
        try:
            size += len(part.encode())
        except UnicodeEncodeError:
            raise BadCall("The arguments hold half of a surrogate pair.", "Give Unicode text, or base64.") from None
        if size > limits.CALL_ARGUMENT_BYTES:
            _too_large()
        parts.append(part)
    return "".join(parts)


def _parts(value: object, depth: int) -> Iterator[str]:
    if depth > limits.CALL_DEPTH:
        _too_deep()
    if value is None or isinstance(value, bool | str):
        yield json.dumps(value, ensure_ascii=False)
    elif isinstance(value, int | float | Decimal):
        yield _number(value)
    elif isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise BadCall("A key in the arguments is not text.", "Use strings as keys.")
        yield "{"
        for index, key in enumerate(sorted(value)):
            yield f"{',' if index else ''}{json.dumps(key, ensure_ascii=False)}:"
            yield from _parts(value[key], depth + 1)
        yield "}"
    elif isinstance(value, list | tuple):
        yield "["
        for index, item in enumerate(value):
            yield "," if index else ""
            yield from _parts(item, depth + 1)
        yield "]"
    else:
        raise BadCall(f"The arguments hold a {type(value).__name__}, which is not JSON.", "Convert it first.")


def _number(value: float | Decimal) -> str:
    """In plain digits. A float counts as the shortest decimal that stands for it, as in JSON."""
    if isinstance(value, int) and value.bit_length() > 4 * limits.CALL_DIGITS:
        _too_long()
    number = Decimal(float.__repr__(value) if isinstance(value, float) else value)
    if not number.is_finite():
        _not_finite(str(number))
    if not number:
        return "0"
    if abs(number.adjusted()) > limits.CALL_DIGITS:
        _too_long()
    whole, _, fraction = f"{number:f}".partition(".")
    fraction = fraction.rstrip("0")
    if len(whole.lstrip("-")) + len(fraction) > limits.CALL_DIGITS:
        _too_long()
    return f"{whole}.{fraction}" if fraction else whole


def _each_key_once(pairs: list[tuple[str, Exact]]) -> dict[str, Exact]:
    found: dict[str, Exact] = {}
    for key, value in pairs:
        if key in found:
            message = f"The key {key[:100]!a} is given twice, so a person and the tool might read different values."
            raise BadCall(message, "Give it once.")
        found[key] = value
    return found


def _not_finite(name: str) -> NoReturn:
    raise BadCall(f"The arguments hold {name}, which is not a JSON number.", "Give a number, a string or null.")


def _too_deep() -> NoReturn:
    raise BadCall(f"The arguments are nested more than {limits.CALL_DEPTH} deep.", "Flatten them.")


def _too_long() -> NoReturn:
    raise BadCall(f"A number in the arguments has more than {limits.CALL_DIGITS:,} digits.", "Give it as a string.")


def _too_large() -> NoReturn:
    message = f"The arguments are larger than {limits.CALL_ARGUMENT_BYTES // 2**10} KiB."
    raise BadCall(message, "Ask at a gate with the content as a file, or pass its hash.")
