"""A restart of a gateway that has read its engagements once."""

from e2e.bench.clients import now
from e2e.bench.figures import Figure

FULL_SIZE = 10_000
"""With fewer engagements, loading the program is most of a restart, and the ratio has no target."""


def measure(fleet, count):
    """It ends the gateway, which would go on reading every engagement again beside later rows."""
    fleet.stop()
    started = now()
    fleet.serve()
    fleet.open_board()
    waiting_in = fleet.board.shows(fleet.halted) - started
    fleet.wait_for_scan()
    complete_in = now() - started
    shown = fleet.operator.get("/metrics")
    assert f"hitl_engagements {float(count)}" in shown and f"hitl_open_gates {float(fleet.halted)}" in shown, shown
    fleet.stop()
    ratio = complete_in / fleet.read_in
    beside = f"{ratio:.2f}× the first start: {fleet.read_in:.0f} s; what waits is shown after {waiting_in:.1f} s"
    target = ("≤ 0.1×", ratio <= 0.1) if count >= FULL_SIZE else ()
    yield Figure(f"At {count:,}: restart → complete board", f"{complete_in:.1f} s", beside, *target)
