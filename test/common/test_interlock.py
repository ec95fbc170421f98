"""What is known of a switch, and of the clocks, on a clock that is passed in."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonverbal_common.interlock import ClockMonitor, Position, Report, Switch

GO, STOP, UNKNOWN = Position
STEP = 0.01


class Topic:
    """Publishers, and what DDS would deliver from them. Capitals latch."""

    def __init__(self, *names, **options):
        self.switch, self.now = Switch(**options), 0.0
        self.last, self.frozen = dict.fromkeys(names), set()
        self.positions = []
        self._reading, self._phases, self._due = None, {}, []

    def say(self, name, position):
        self.now += 1e-6
        self._announce()
        self.last[name] = report = Report(position, self.now, self.now)
        for latched in [False, False, True][: 2 + name.isupper()]:
            self.switch.hear(report, latched=latched)
        if self._reading and name.isupper():
            self._reading[0].append(report)
        return self

    def run(self, seconds, period=0.1, **repeating):
        self.positions = []
        for step in range(round(seconds / STEP)):
            self.now += STEP
            self._announce()
            if step % round(period / STEP) == 0:
                for name, position in repeating.items():
                    self.say(name, position)
            if self._reading and self.switch.read(*self._reading, self.now):
                self._reading = None
            elif not self._reading and self.switch.begin_reading(self.now):
                answer = {n: r for n, r in self.last.items() if r and n not in self.frozen}
                values = [r._replace(arrived=self.now) for n, r in answer.items() if n.isupper()]
                self._reading = values, self.now
            self.positions.append(self.switch.position(self.now))
        return self.positions[-1]

    def beat(self, seconds, rng, jitter=0.3, loss=0.02, **rates):
        """Each repeats GO at its own rate and phase, late by up to `jitter` periods."""
        due = []
        for name, rate in rates.items():
            ticks = np.arange(round(seconds * rate)) + self._phases.setdefault(name, rng.random())
            times = self.now + (ticks + rng.uniform(0, jitter, len(ticks))) / rate
            due += [(time, name) for time in times if rng.random() >= loss]
        self._due, positions = sorted(self._due + due), []
        for _ in range(round(seconds / STEP)):
            while self._due and self._due[0][0] <= self.now:
                self.say(self._due.pop(0)[1], GO)
            positions.append(self.run(STEP))
        return positions

    def _announce(self):
        self.switch.set_publishers(
            {*filter(str.isupper, self.last)}, {*filter(str.islower, self.last)}
        )


@pytest.mark.parametrize("name", "aA")
def test_one_release_holds_while_its_publisher_lives(name):
    topic = Topic(name)
    assert topic.run(1) == UNKNOWN
    assert topic.say(name, GO).say(name, GO).say(name, GO).run(60) == GO
    del topic.last[name]
    assert topic.run(STEP) == UNKNOWN


@pytest.mark.parametrize(("period", "timeout"), [(0.02, 0.5), (0.1, 0.5), (1, 5)])
@pytest.mark.parametrize("name", "aA")
@pytest.mark.parametrize("position", [GO, STOP])
def test_a_repeating_publisher_is_unknown_after_five_periods(name, position, period, timeout):
    topic = Topic(name)
    topic.run(5, period, **{name: position})
    assert topic.say(name, position).run(timeout - 0.03) == position
    assert topic.run(0.06) == UNKNOWN
    assert topic.run(1, period, **{name: GO}) == GO


@pytest.mark.parametrize("name", "aA")
def test_a_button_that_must_repeat_is_not_held_by_one_message(name):
    topic = Topic(name, max_silence=0.5).say(name, GO)
    assert (topic.run(0.4), topic.run(0.2)) == (GO, UNKNOWN)


def test_one_that_repeats_does_not_answer_for_one_that_has_not_been_heard():
    topic = Topic("A", "B")
    topic.run(10, B=GO)
    assert set(topic.positions) == {UNKNOWN}
    assert topic.say("A", GO).run(2, B=GO) == GO


def test_a_latched_release_does_not_speak_for_a_silent_heartbeat():
    topic = Topic("A", "b").say("A", GO)
    topic.run(1, b=GO)
    topic.run(3, b=GO)
    assert set(topic.positions) == {GO}
    assert topic.run(0.5) == UNKNOWN


@pytest.mark.parametrize("names", ["AB", "Ab", "aB", "ab"])
@pytest.mark.parametrize("repeats", [True, False])
def test_a_frozen_button_stays_pressed_whatever_another_repeats(names, repeats):
    first, second = names
    topic = Topic(*names).say(first, STOP)
    topic.run(2, **{second: GO} | ({first: STOP} if repeats else {}))
    topic.frozen.add(first)
    topic.run(20, **{second: GO})
    assert GO not in topic.positions


@pytest.mark.parametrize("names", ["AB", "Ab", "aB", "ab"])
def test_among_several_that_repeat_a_release_opens(names):
    first, second = names
    topic = Topic(*names)
    assert topic.run(2, **{first: GO, second: GO}) == GO
    topic.run(2, **{first: STOP, second: GO})
    assert set(topic.positions) == {STOP}
    assert topic.run(2, **{first: GO, second: GO}) == GO


def steady(rng, **rates):
    topic = Topic(*rates)
    for name in rates:
        topic.say(name, GO)
    assert topic.beat(max(2, 15 / max(rates.values())), rng, **rates)[-1] == GO
    return topic


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("names", ["abc", "ABC"])
@pytest.mark.parametrize(
    "rates", [(10, 10), (50, 50), (1, 1), (20, 5), (10, 1), (7, 10), (10, 10, 10)]
)
def test_one_of_several_that_freezes_is_unknown_until_it_repeats_again(rates, names, seed):
    rng, everyone = np.random.default_rng(seed), dict(zip(names, rates, strict=False))
    topic = steady(rng, **everyone)
    assert set(topic.beat(20, rng, **everyone)) == {GO}
    others = dict(list(everyone.items())[1:])
    patience = max(2, 15 / rates[0])
    topic.beat(patience, rng, **others)
    assert set(topic.beat(20, rng, **others)) == {UNKNOWN}
    assert topic.beat(patience, rng, **everyone)[-1] == GO


@pytest.mark.parametrize("names", ["abc", "ABC"])
def test_a_burst_a_short_pause_and_a_clean_exit_are_no_freeze(names):
    rng, everyone = np.random.default_rng(0), dict.fromkeys(names, 10)
    topic, two = steady(rng, **everyone), dict.fromkeys(names[:2], 10)
    for _ in range(100):
        topic.say(names[0], GO)
    positions = topic.beat(5, rng, **everyone) + topic.beat(0.3, rng)
    positions += topic.beat(5, rng, **everyone) + topic.beat(0.4, rng, **two)
    assert set(positions + topic.beat(5, rng, **everyone)) == {GO}
    topic.beat(0.2, rng, **two)
    del topic.last[names[2]]
    topic.beat(0.5, rng, **two)  # latched values are read afresh
    assert set(topic.beat(10, rng, **two)) == {GO}


def test_neither_a_press_nor_a_passing_publisher_clears_a_freeze():
    rng = np.random.default_rng(0)
    topic = steady(rng, a=10, b=10)
    assert topic.beat(2, rng, b=10)[-1] == UNKNOWN
    topic.run(2, b=STOP)
    positions = topic.beat(2, rng, b=10) + topic.say("c", GO).beat(1, rng, b=10)
    del topic.last["c"]
    assert GO not in positions + topic.beat(5, rng, b=10)


@given(
    st.sampled_from(["A", "a", "AB", "Ab", "ABC", "ABc"]),
    st.lists(st.tuples(st.integers(0, 2), st.booleans(), st.floats(0.01, 0.6)), max_size=30),
)
def test_it_is_never_open_while_any_button_is_pressed(names, presses):
    topic = Topic(*names)
    for index, pressed, wait in presses:
        topic.say(names[index % len(names)], STOP if pressed else GO).run(wait)
        if any(report and report.position == STOP for report in topic.last.values()):
            assert GO not in topic.positions


def test_a_freeze_blocks_until_its_backlog_has_come_and_a_stopped_clock_until_it_ticks():
    monitor = ClockMonitor()

    def problems(start, end, ros_time=None):
        times = np.arange(start, end, 0.05)
        return {monitor.problem(now if ros_time is None else ros_time, now) for now in times}

    assert "nothing has arrived on /clock" in problems(0, 1, ros_time=0).pop()
    assert problems(1, 2) == problems(2.3, 3) == {""}
    assert all("frozen" in problem for problem in problems(8, 11.95))
    assert problems(12.05, 13) == problems(13, 13.45, ros_time=13) == {""}
    assert problems(13.6, 20, ros_time=13) == {"/clock has stopped"}
    assert problems(20, 21) == {""}
