"""Time that only moves forward, from stamps that may do anything.

Stamps lead, so that neither the network nor a replay rate bends a push. The receive time only
fills in where they are missing, frozen or have jumped.
"""

from math import isnan

import numpy as np

from nonverbal_common.arrays import Array

LONGEST_STEP = 1.5
"""Seconds between two samples beyond which the stream, or its clock, has broken."""
JITTER = 0.25
"""Seconds that a stamp may step back and still be jitter."""
FASTEST_REPLAY = 50
"""Stamps that outrun the receive time by more than this factor have jumped."""
LONGEST_WAIT = 0.1
"""Seconds that one repeated stamp may add to a freeze: a paused replay is no frozen clock."""
FROZEN = LONGEST_STEP - 2 * LONGEST_WAIT - 1e-4
"""Seconds after which a repeating stamp is frozen: early enough that catching up is no break."""


class Clock:
    def __init__(self) -> None:
        self.laps: list[tuple[int, bool]] = []
        """Rows of the latest call where a looped recording may begin again, and if it surely does.

        Going back to the first stamp is a lap. Going back further is one for a listener who
        joined late, but may also be a clock being set.
        """
        self._stamp = self._received = self._first_stamp = np.nan
        self._offset = 0.0
        self._latest = 0.0
        self._frozen_for = 0.0

    def times(self, stamp: Array, received: Array) -> Array:
        """Seconds from the first sample. They never decrease, but may repeat."""
        self.laps = []
        if not len(stamp):
            return np.empty(0)
        if isnan(self._stamp):
            self._stamp = self._first_stamp = float(stamp[0]) if np.isfinite(stamp[0]) else 0.0
            self._offset = -self._stamp
        steps = stamp - _shifted(stamp, self._stamp)
        caught_up = stamp[0] + self._offset >= self._latest
        if caught_up and steps.min() > 0 and steps.max() <= LONGEST_STEP:
            self._frozen_for = 0.0
            times = stamp + self._offset
        else:
            stamp = self._filled(stamp)
            times = stamp + self._offsets(stamp, received)
            times[0] = max(times[0], self._latest)
            np.maximum.accumulate(times, out=times)
        self._stamp, self._received, self._latest = stamp[-1], received[-1], times[-1]
        return times

    def _filled(self, stamp: Array) -> Array:
        """A missing stamp repeats the one before it."""
        given = np.isfinite(stamp) & (stamp != 0)
        latest = np.maximum.accumulate(np.where(given, np.arange(len(stamp)), -1))
        return np.where(latest < 0, self._stamp, stamp[latest])

    def _offsets(self, stamp: Array, received: Array) -> Array:
        """What to add to each stamp."""
        steps = stamp - _shifted(stamp, self._stamp)
        waits = np.fmax(received - _shifted(received, self._received), 0)
        back = steps < -JITTER
        jumped = back | (steps > np.maximum(LONGEST_STEP, FASTEST_REPLAY * waits))
        changes = np.where(jumped, waits - steps, 0) + self._while_frozen(steps == 0, waits)
        changes[0] += self._offset
        offsets: Array = np.cumsum(changes)
        self._offset = offsets[-1]

        for row in np.flatnonzero(jumped).tolist():
            if back[row] and stamp[row] < self._first_stamp + LONGEST_STEP:
                self.laps.append((row, stamp[row] > self._first_stamp - LONGEST_STEP))
            elif not self._first_stamp:
                self._first_stamp = stamp[row]
        return offsets

    def _while_frozen(self, repeated: Array, waits: Array) -> Array:
        """The time that passes once a stamp has repeated for too long to be merely coarse."""
        counted = np.where(repeated, np.minimum(waits, LONGEST_WAIT), 0)
        total = self._frozen_for + np.cumsum(counted)
        frozen_for = total - np.maximum.accumulate(np.where(repeated, 0, total))
        self._frozen_for = frozen_for[-1]
        passed = np.where(frozen_for - counted > FROZEN, waits, frozen_for)
        return np.where(frozen_for > FROZEN, passed, 0)


def _shifted(values: Array, first: float) -> Array:
    shifted = np.empty(len(values))
    shifted[0], shifted[1:] = first, values[:-1]
    return shifted
