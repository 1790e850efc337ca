"""Background work waits for answers, and never for long."""

import pytest

from gateway.services import right_of_way
from gateway.services.right_of_way import LULL, TURN, RightOfWay


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def waited(monkeypatch):
    monkeypatch.setattr(right_of_way, "time", clock := Clock())

    def waited(way, after=0):
        clock.sleep(after)
        before = clock.now
        way.give()
        return clock.now - before

    return waited


def test_work_waits_only_until_the_answer_has_left(waited):
    way = RightOfWay()
    assert waited(way) == 0
    with pytest.raises(OSError), way.taken():
        raise OSError
    assert waited(way) == pytest.approx(LULL)
    assert waited(way) == 0


def test_answers_that_never_let_up_leave_it_half_of_the_time(waited):
    way = RightOfWay()
    with way.taken():
        assert waited(way) == pytest.approx(TURN, abs=LULL)
        assert waited(way, after=TURN / 2) == 0
        assert waited(way, after=TURN) == pytest.approx(TURN / 2, abs=2 * LULL)
