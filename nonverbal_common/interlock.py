"""The interlock's decisions: motion is allowed only while all that could forbid it is known not to.

Time is passed in. `now` is the steady clock here, and `sent` the clock of a message's publisher.
"""

import math
from collections import deque
from collections.abc import Collection, Hashable
from enum import Enum
from statistics import median_high
from typing import Any, NamedTuple

ESTOP_TYPES = ("std_msgs/msg/Bool", "spot_msgs/msg/EStopStateArray")
SPOT_ESTOPPED, SPOT_NOT_ESTOPPED = 1, 2

MISSED_PERIODS = 5
MIN_TIMEOUT = 0.5  # s
COPY_DELAY = 0.25  # s in which every subscription that will get a message has got it
READ_TIME = 0.1  # s for the rest of the latched values to follow the first
RETRY_TIME = 1.0  # s before a reading that new values have spoilt is made again
RESEND_TIME = 4.0  # s; DDS can take 3 s to send a message again
LOW_RATE, RECOVERED_RATE = 0.75, 0.85  # of the usual rate of several publishers together
HISTORY = 5000  # messages
STALL = 0.5  # s without a tick, of this process or of simulated time
MIN_BACKLOG_TIME = 1.0  # s after a freeze in which what arrives may be old


class Position(Enum):
    GO = "go"
    STOP = "stop"
    UNKNOWN = "unknown"


def estop_position(message: Any) -> Position:
    """Of a Bool, or of Spot's EStopStateArray."""
    if not hasattr(message, "estop_states"):
        return Position.STOP if message.data else Position.GO
    states = {stop.state for stop in message.estop_states}
    if SPOT_ESTOPPED in states:
        return Position.STOP
    return Position.GO if states == {SPOT_NOT_ESTOPPED} else Position.UNKNOWN


def hold_position(message: Any) -> Position:
    """Of a Bool that is true while a hold-to-run button is held."""
    return Position.GO if message.data else Position.STOP


class Report(NamedTuple):
    """One message of a switch."""

    position: Position
    sent: float
    arrived: float


class JointRate:
    """Notices that one of several publishers is silent, by a lasting fall in their joint rate."""

    def __init__(self, began: float, publishers: Collection[Hashable]) -> None:
        self.fallen, self.learnt_from = False, publishers
        self._rates: deque[float] = deque(maxlen=15)  # of the last windows in which it was not low
        self._count, self._began, self._low_for = 0, began, 0.0

    def hear(self, sent: float, publishers: Collection[Hashable]) -> None:
        self._count += 1
        usual = median_high(self._rates) if len(self._rates) >= 3 else 0.0
        # A window is half of the silence that would make one of them unknown.
        messages, elapsed = MISSED_PERIODS * len(publishers) / 2, sent - self._began
        window = max(MIN_TIMEOUT / 2, messages / usual if usual else 0)
        if elapsed < window or (not usual and self._count < messages):
            return
        if self._count / elapsed < usual * (RECOVERED_RATE if self.fallen else LOW_RATE):
            self._low_for += elapsed
        else:
            self._rates.append(self._count / elapsed)
            self._low_for, self.learnt_from = 0.0, publishers
        self._count, self._began, self.fallen = 0, sent, self._low_for >= 3 * window


class Source:
    """One publisher, or several whose messages cannot be told apart."""

    def __init__(self, max_silence: float, *, latches: bool) -> None:
        self._max_silence, self._latches = max_silence, latches
        self.publishers: Collection[Hashable] = ()
        self.reports: deque[Report] = deque(maxlen=HISTORY)
        self.hold: Report | None = None
        """The last report that forbade motion, until it is known to have been taken back."""
        self.timeout = math.inf
        """The silence that makes it unknown. It is endless until it has been seen to repeat."""
        self._periods: deque[float] = deque(maxlen=10)
        self._repeats, self._repeats_since = 0, 0.0
        self._joint: JointRate | None = None

    def set_publishers(self, publishers: Collection[Hashable]) -> None:
        one_left = any(publisher not in publishers for publisher in self.publishers)
        # What is known may have come from the one that left, unless a heartbeat goes on to say.
        if one_left and (self._latches or not publishers or self.timeout == math.inf):
            self.reports.clear()
            self._periods.clear()
            self.timeout = math.inf
        if self._joint and any(old not in publishers for old in self._joint.learnt_from):
            self._joint = None
        if not publishers:
            self.hold = None
        self.publishers = publishers

    def hear(self, report: Report) -> None:
        self._learn_period(report)
        self.reports.append(report)
        if self._joint:
            self._joint.hear(report.sent, self.publishers)
        elif len(self.publishers) > 1 and self.timeout < math.inf:
            self._joint = JointRate(report.sent, self.publishers)
        if report.position != Position.GO:
            self.hold = report
        elif self.hold and len(self.publishers) == 1 and report.sent > self.hold.sent:
            self.hold = None

    def position(self, now: float) -> Position | None:
        """None where it has said nothing."""
        if self.reports and now - self.reports[-1].arrived > min(self.timeout, self._max_silence):
            return Position.UNKNOWN
        if self.hold:
            return self.hold.position
        if self._joint and self._joint.fallen:
            return Position.UNKNOWN
        return Position.GO if self.reports else None

    def release_if_replaced(self, now: float) -> None:
        """Among several that repeat, the one that held has let go if GO comes in place of its STOP.

        If it has only fallen silent, GO comes no more often than it did.
        """
        if self.hold is None or now - self.hold.arrived < MIN_TIMEOUT:
            return
        ended = self.hold.arrived
        stops = [report.arrived for report in self.reports if report.position != Position.GO][-4:]
        if len(stops) < 4:
            return
        window = max(MIN_TIMEOUT, MISSED_PERIODS * (stops[-1] - stops[0]) / 3)
        before = [r.position for r in self.reports if ended - window < r.arrived <= ended]
        after = [r for r in self.reports if r.arrived > now - window]
        if now - ended > window and len(after) >= (len(before) + before.count(Position.GO)) / 2:
            self.hold = None

    def _learn_period(self, report: Report) -> None:
        if not self.reports or self.reports[-1].position != report.position:
            self._repeats, self._repeats_since = 0, report.sent
            return
        self._repeats += 1
        self._periods.append(abs(report.sent - self.reports[-1].sent))
        # A value that is sent twice, or in one burst, is no heartbeat.
        if self._repeats >= 2 and report.sent - self._repeats_since >= COPY_DELAY:
            self.timeout = max(MIN_TIMEOUT, MISSED_PERIODS * median_high(self._periods))


class Switch:
    """What is known of an e-stop or a hold-to-run button, from all the publishers of its topic.

    A message does not name its publisher. But only a publisher that latches reaches a latched
    subscription, which tells the two kinds apart, and a new one gets each one's last value again.
    With a `max_silence`, it must repeat at least that often.
    """

    def __init__(self, max_silence: float = math.inf) -> None:
        self.tripped: Position | None = None
        """Set by a message that forbids motion, however briefly, for the caller to clear."""
        self._latched = Source(max_silence, latches=True)
        self._volatile = Source(max_silence, latches=False)
        # By the time of sending, which all copies of a message share.
        self._unsorted: dict[float, Report] = {}  # not yet known to be of either source
        self._sorted: dict[float, None] = {}
        self._live: deque[float] = deque(maxlen=HISTORY)  # heard as they were sent
        self._latched_unread = False
        self._read_at = -math.inf

    def set_publishers(self, latched: Collection[Hashable], volatile: Collection[Hashable]) -> None:
        if latched != self._latched.publishers:
            self._latched_unread = bool(latched)
        self._latched.set_publishers(latched)
        self._volatile.set_publishers(volatile)

    def hear(self, report: Report, *, latched: bool = False) -> None:
        """Copies of one message, through several subscriptions, count once."""
        is_new = report.sent not in self._sorted
        if is_new and report.position != Position.GO and not self._latched_unread:
            self.tripped = report.position
        if latched:
            self._unsorted.pop(report.sent, None)
            self._sort(report, self._latched)
            return
        self._live.append(report.sent)
        if is_new:
            self._unsorted.setdefault(report.sent, report)

    def position(self, now: float) -> Position:
        latched, volatile = self._latched, self._volatile
        for sent, report in sorted(self._unsorted.items()):
            if not latched.publishers or now - report.arrived >= COPY_DELAY:
                # A press that only a latching publisher can have sent has lost its other copy.
                lost = report.position != Position.GO and not volatile.publishers
                self._sort(self._unsorted.pop(sent), latched if lost else volatile)
        sorted_until = now - COPY_DELAY if self._unsorted else now
        if len(volatile.publishers) > 1:
            volatile.release_if_replaced(sorted_until)
        positions = {latched.position(now), volatile.position(sorted_until)}
        positions |= {report.position for report in self._unsorted.values()} - {Position.GO}
        if Position.STOP in positions:
            return Position.STOP
        known = Position.GO in positions and Position.UNKNOWN not in positions
        return Position.GO if known and not self._latched_unread else Position.UNKNOWN

    def begin_reading(self, now: float) -> bool:
        """Whether the latched values should now be read afresh, by a new subscription."""
        source = self._latched
        self._live.clear()
        if self._latched_unread:
            return True
        if source.hold is None or not source.reports:
            return False
        is_news = source.reports[-1].arrived > self._read_at
        return is_news and now - source.hold.arrived > COPY_DELAY

    def read(self, values: list[Report], began: float, now: float) -> bool:
        """Take what a subscription made at `began` has got. Gives whether the reading is over."""
        source = self._latched
        count = len(source.publishers)
        # Each must answer with an old value, or one that repeats could speak for a frozen one.
        live = set(self._live) if count > 1 else set()
        answers = sum(value.sent not in live for value in values)
        if not values or answers < count or now - values[0].arrived < READ_TIME:
            return now - began > (RETRY_TIME if len(values) >= count else RESEND_TIME)
        self._latched_unread, self._read_at = False, began
        current = values if count > 1 else values[-1:]
        holds = [value for value in current if value.position != Position.GO]
        if holds:
            source.hold = source.hold or holds[-1]
        elif source.hold and source.hold.arrived < began:
            source.hold = None
        if not source.reports:
            source.reports.append(values[-1])
        return True

    def _sort(self, report: Report, source: Source) -> None:
        self._sorted[report.sent] = None
        if len(self._sorted) > HISTORY:
            del self._sorted[next(iter(self._sorted))]
        if source.publishers:
            source.hear(report)


class ClockMonitor:
    """Notices that this process was frozen, or that simulated time stands still."""

    def __init__(self) -> None:
        self._checked_at = math.inf
        self._backlog_until = self._ticked_at = -math.inf
        self._ros_time = 0.0

    def problem(self, ros_time: float, now: float) -> str:
        """Call this many times a second."""
        if (frozen_for := now - self._checked_at) > STALL:
            # A long freeze overflows the queues, and what was lost is sent again later.
            backlog_time = min(max(frozen_for, MIN_BACKLOG_TIME), RESEND_TIME)
            self._backlog_until = max(self._backlog_until, now + backlog_time)
        if ros_time != self._ros_time:
            self._ticked_at = now
        self._checked_at, self._ros_time = now, ros_time
        if now < self._backlog_until:
            return "the node was frozen for a moment, so what it was told may be old"
        if ros_time == 0:
            return "use_sim_time is set, but nothing has arrived on /clock"
        return "/clock has stopped" if now - self._ticked_at > STALL else ""
