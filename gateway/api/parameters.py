"""What several routes take from a caller."""

from typing import Annotated

from fastapi import Header, Path

from gateway.api.authentication import Caller
from gateway.api.errors import Refusal
from gateway.core.check.own_request import Own
from gateway.core.limits import CALLER_KEY
from gateway.errors import HitlError
from gateway.services.context import Gateway
from gateway.store.engagement.names import is_slug, own_name

ATTEMPT = "That of your request, to hear of it and of no other."
DIGEST_OF = "The gate's `digest` from the result of your request, for the same end."

Slug = Annotated[str, Path(description="The engagement's folder name.", examples=["acme"])]
Key = Annotated[
    str,
    Header(
        alias="Idempotency-Key", pattern=CALLER_KEY, description="Your name for this call. Send it with each retry."
    ),
]


def own_request(gate: str, attempt: str | int | None, digest: str | None) -> Own:
    try:
        return Own.named(gate, attempt, digest)
    except HitlError as error:
        raise Refusal(422, error.problem.message, error.problem.cure) from None


def admit(gateway: Gateway, who: Caller, slug: str) -> str:
    """The engagement's own name. A token that covers only another name for it does not cover it."""
    who.require(slug)
    # Or a disk that is not mounted would pass for an engagement that does not exist yet.
    if not (gateway.settings.engagements / slug).is_dir():
        gateway.root.check(gateway.settings)
        return slug
    who.require(name := own_name(gateway.settings, slug) if is_slug(slug) else slug)
    return name
