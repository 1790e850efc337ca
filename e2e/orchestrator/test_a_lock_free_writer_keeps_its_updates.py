import pytest

from e2e.faults.lost_updates import STYLES, count_lost_updates
from gateway.store.files import TEMP_PREFIX


@pytest.mark.parametrize("style", STYLES)
def test_a_real_writer_process_loses_next_to_nothing(tmp_path, style):
    count = count_lost_updates(tmp_path, style, 400)
    assert count.gateway_writes + count.gateway_refusals > 0
    # Without locks a window remains, and a busy machine widens it. A plain replace loses a large share.
    assert count.lost_without_a_copy <= 4
    assert not list(tmp_path.glob(TEMP_PREFIX + "*"))
