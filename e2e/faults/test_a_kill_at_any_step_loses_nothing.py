import pytest

from e2e.faults import every_step

MUST_MEET = {
    every_step.opening_and_sending: {"mkdir", "fsync", "replace", "commit", "send", "after send"},
    every_step.deciding: {"fsync", "replace"},
    every_step.repairing_the_entry: {"fsync"},
    every_step.restoring_the_record: {"fsync", "replace"},
}


@pytest.mark.parametrize("work", MUST_MEET)
def test_the_work_is_finished_after_a_restart(tmp_path, work):
    assert (
        set(every_step.kill_at_every_step(tmp_path, work, MUST_MEET[work] & {"send", "after send"})) >= MUST_MEET[work]
    )
