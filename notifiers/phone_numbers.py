"""Phone numbers as people type them."""

from __future__ import annotations

import re

import phonenumbers

from notifiers.wording import line


def e164(typed: str, region: str | None = None) -> str:
    """The number as +<digits>; a national form is read in `region`. Raises `ValueError` with the cure."""
    text = re.sub(r"^(tel|sms):", "", line(typed), flags=re.IGNORECASE)
    # The library would read letters as keypad digits, and so turn a typo into a stranger's number.
    if not any(char.isalpha() for char in text):
        # The region's own reading comes first: Australia dials abroad with 0011.
        for reading in (text, re.sub(r"^\(?00", "+", text)):
            try:
                number = phonenumbers.parse(reading, region)
            except phonenumbers.NumberParseException:
                continue
            # Possible, not valid: new and fictional ranges are missing from the library's tables.
            possible = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
            if possible and not number.extension and (number.number_of_leading_zeros or 0) < 2:
                return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    raise ValueError(
        f'{line(typed)!r} is not a whole phone number. Write it in quotes with its country code: "+1 202 555 0142".'
    )


def region_of(number: str) -> str:
    return phonenumbers.region_code_for_country_code(phonenumbers.parse(number).country_code or 0)
