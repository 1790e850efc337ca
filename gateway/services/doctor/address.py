"""Whether the address in links leads back to this gateway."""

from __future__ import annotations

import secrets

from gateway.services.delivery.configured_channels import ConfiguredChannels
from gateway.services.doctor.finding import Finding
from gateway.services.monitoring import address_proof
from notifiers import transport
from notifiers.base import SendError


def check_address(board: ConfiguredChannels, running: bool) -> Finding:
    settings, nonce = board.settings, secrets.token_hex(16)
    if not running:
        text = f"No gateway is running here, so {settings.url} was not tried. Start `hitl serve`, then run this again."
        return Finding("public_url", "warning", text)
    cure = "Point the tunnel or proxy at this gateway's `listen` address, or correct `public_url`."
    url = f"{settings.url}{address_proof.PATH}?nonce={nonce}"
    try:
        answer = transport.call(settings.url, "GET", url, timeout=board.site.timeout, repeatable=True)
    except SendError:
        return Finding("public_url", "failed", f"{settings.url} does not answer from this computer. {cure}")
    proof = answer.json().get("proof") if answer.ok else None
    if not isinstance(proof, str):
        return Finding("public_url", "failed", f"{settings.url} answers {answer.status}, not as a gateway. {cure}")
    if not address_proof.proof_holds(settings.state_dir, nonce, proof):
        return Finding("public_url", "failed", f"{settings.url} leads to another gateway. {cure}")
    return Finding("public_url", "ok", f"{settings.url} leads back to this gateway.")
