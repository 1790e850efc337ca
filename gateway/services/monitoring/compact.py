"""Engagements from one orchestrator repeat their phases, gates and people, which a summary need not hold again."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from gateway.services.monitoring.summary import Summary

T = TypeVar("T", bound=Hashable)
_EMPTY: Mapping[str, Any] = {}


@lru_cache(maxsize=2048, typed=True)
def _first_seen(value: Hashable) -> Hashable:
    return value


def _shared(value: T) -> T:
    return cast(T, _first_seen(value))


def compact(summary: Summary) -> Summary:
    """An equal summary, which shares what it can with those before it."""
    gates = (
        replace(
            gate,
            id=_shared(gate.id),
            heading=_shared(gate.heading),
            seats=_shared(gate.seats),
            turns=gate.turns or _EMPTY,
            refs=gate.refs or _EMPTY,
        )
        for gate in summary.gates
    )
    decisions = (
        replace(
            one, gate=_shared(one.gate), heading=_shared(one.heading), status=_shared(one.status), by=_shared(one.by)
        )
        for one in summary.decisions
    )
    waits = (
        replace(one, gate=_shared(one.gate), answers=tuple((_shared(who), took) for who, took in one.answers))
        for one in summary.waits
    )
    return replace(
        summary,
        next=_shared(summary.next),
        current_phase=_shared(summary.current_phase),
        phases=_shared(summary.phases),
        gates=tuple(gates),
        decisions=tuple(decisions),
        waits=tuple(waits),
    )
