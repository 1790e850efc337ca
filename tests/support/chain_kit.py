"""A sample engagement in which each phase has a gate, and depends on the phase before."""

from gateway.core.gate.missing_events import opening
from gateway.core.record.events import Draft, Ended, Vote
from gateway.services.recording import commit


def manifest(count, last="awaiting_approval", shared=()):
    phases = (
        f"  step-{n}:\n    status: {last if n == count else 'complete'}\n    gate: gate-{n}\n"
        f"    artifacts: [{', '.join([f'work/{n}.md', *shared])}]\n    attempt: {n}-1\n"
        for n in range(1, count + 1)
    )
    return f"# A sample engagement.\nclient: Sample Client\nphases:\n{''.join(phases)}hitl_approvals: {{}}\n"


def approve_at_once(world, slug, gates):
    """Write what asking, approving and taking would, as the files are now, from one reading."""
    with world.gateway.locked(slug) as snapshot:
        for state in map(snapshot.state, gates):
            first = opening(state)
            vote = Vote(person="dana", name="Dana Reyes", channel="web", decision="approve", at=world.now())
            rest = (Draft(event, first.round, first.digest) for event in (vote, Ended("taken")))
            commit(world.gateway, snapshot, state, [first, *rest])


def add_chain(world, count, slug="acme", last="awaiting_approval"):
    """All but the last gate are approved and taken."""
    files = {f"work/{n}.md": f"# Step {n}\n\nA sample result.\n" for n in range(1, count + 1)}
    world.add(slug, manifest(count, last), files=files)
    approve_at_once(world, slug, [f"gate-{n}" for n in range(1, count)])
    world.sync(slug)


def bytes_on_record(world, slug="acme"):
    """Everything under `hitl/`: the records, and all that they refer to."""
    return sum(path.stat().st_size for path in world.path(slug, "hitl").rglob("*") if path.is_file())
