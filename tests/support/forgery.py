"""Records as someone would write them who has read the gateway's key."""

import shutil

from gateway.core.request.model import canonical, hash_of
from gateway.store.state.signing_keys import signer
from gateway.yamldoc import emit


def resign(world, change, *, slug="acme", gate="design-signoff", **header):
    """Let `change` edit the history, then number, chain and sign it again. The state folder forgets its copy."""
    record, key, prev = world.record(slug, gate), signer(world.root / ".hitl"), None
    change(record["history"])
    for seq, event in enumerate(record["history"], 1):
        event.pop("sig", None)
        event.update(seq=seq, prev=prev, key=key.public_key)
        event["sig"] = key.sign(canonical(event))
        prev = hash_of(canonical(event))
    world.write(slug, f"hitl/{gate}.yaml", emit({**record, **header}))
    shutil.rmtree(world.root / ".hitl/records" / slug, ignore_errors=True)
