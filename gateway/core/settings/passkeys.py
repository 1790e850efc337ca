"""A person's `passkeys`."""

from __future__ import annotations

from contextlib import suppress

from gateway.core.passkeys.keys import Passkey, algorithm_of, decode, origin_of, why_no_passkeys
from gateway.core.settings.declaration import Setting, Values
from gateway.core.settings.entry import Entry
from gateway.core.settings.kinds import FLAG, TEXT, built, list_of

_PIN = "Remove this item, and pin the passkey with `hitl passkey pin`."


def _base64url(text: str, entry: Entry) -> str:
    with suppress(ValueError):
        if decode(text):
            return text
    raise entry.error(f"A passkey's `{entry.key}` is not in base64url.", _PIN)


def _passkey(values: Values, entry: Entry) -> Passkey:
    if not algorithm_of(spki := decode(values["key"])):
        raise entry["key"].error("A passkey's `key` is not an ES256, EdDSA or RS256 public key.", _PIN)
    if reason := why_no_passkeys(values["origin"]):
        raise entry["origin"].error(f"A passkey's `origin` {reason}.", _PIN)
    return Passkey(id=values["id"], spki=spki, origin=origin_of(values["origin"]), retired=values.get("retired", False))


_KEYS = {
    "id": Setting(TEXT.then(_base64url), "The credential's id.", required=_PIN),
    "key": Setting(TEXT.then(_base64url), "The public key.", required=_PIN),
    "origin": Setting(TEXT, "The address at which it was made.", required=_PIN),
    "retired": Setting(FLAG, "It approves nothing, and audits still recognise what it signed."),
}
PASSKEYS = list_of(built(_KEYS, _passkey).defined_as("passkey"))


def claim_passkeys(person_id: str, passkeys: tuple[Passkey, ...], listed: Entry) -> None:
    """Notes who has each id and each key, since one device must never count as two people."""
    owners = listed.reading.passkey_owners
    for key, item in zip(passkeys, listed.items(), strict=True):
        if other := owners.get(key.spki) or owners.get(key.id):
            whom = f"twice for `{other}`" if other == person_id else f"for both `{other}` and `{person_id}`"
            raise item["key"].error(f"One passkey is listed {whom}.", "Remove one: each person makes their own.")
        owners[key.spki] = owners[key.id] = person_id
