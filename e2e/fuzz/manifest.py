"""Any bytes give a manifest or an error that says what to do."""

from e2e.fuzz.reader import MANIFESTS
from gateway.core.manifest import read_manifest
from gateway.errors import HitlError
from gateway.yamldoc import parse

EVERY_KEY = b"""\
status: halted
current_phase: a
phases:
  a: {status: needs_review, gate: g, title: t, summary: s, attempt: 1, requested_by: sam, refs: {run: r}}
  b: {status: done, depends_on: [a], validation_score: 0.9, artifacts: [{path: p, sha256: ab}]}
hitl_gates:
- {id: h, status: pending, requested_at: now, reason: r, fields: [{name: n, type: number, required: true}]}
blockers: [{description: d}]
meta_council: {active_halt: true}
"""


def seeds():
    yield from (path.read_bytes() for path in sorted(MANIFESTS.glob("*.yaml")))
    yield EVERY_KEY


def check(data):
    try:
        read_manifest(parse(data))
    except HitlError as error:
        assert error.problem.cure
