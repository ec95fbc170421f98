"""Readings that no working sensor gives: all zeros, frozen, saturated, or two sensors in one."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from force_language.samples import Samples
from nonverbal_common.arrays import Array

ZEROS = "the sensor reads exactly zero on every axis"
FROZEN = "the sensor is frozen: it repeats the same reading"
SATURATED = "the sensor is saturated: an axis is clipped at its limit"
MIXED = "two sensors share the topic: the readings or frames alternate"

CHECK_PERIOD = 0.04  # s: a check costs the same for one sample as for many
WINDOW = 1.0  # s of readings that are looked at together, and for which a clip or a mix lingers
FROZEN_SECONDS, FROZEN_REPEATS = 0.3, 4
CLIPPED_SECONDS, CLIPPED_REPEATS = 0.08, 6
# A quiet, coarse sensor repeats its offset too. So a limit lies this many newtons from zero and
# from the first reading, or is too large for an offset.
MIN_LIMIT, MIN_SWING, MAX_OFFSET = 10.0, 5.0, 50.0
JUMP_SIZES, JUMPS = (2.0, 8.0), 12  # newtons, for a quiet and a noisy sensor; and how many in a row
KEPT_SECONDS = 600
RECEIVED, STAMP, FRAME, FORCE, WRENCH = 0, 1, 2, slice(3, 6), slice(3, 9)

log = logging.getLogger(__name__)


@dataclass
class Fault:
    cause: str
    start: float
    """On the clock of `Samples.received`, like `end`."""
    end: float


class FaultMonitor:
    """Watches the samples as the sensor gave them. It warns once of each kind of fault."""

    def __init__(self) -> None:
        self._faults: list[Fault] = []
        self._warned: set[str] = set()
        self._rows = np.empty((0, WRENCH.stop))
        self._origin = self._checked = np.nan
        self._unchecked: list[Samples] = []
        self._first = self._low = self._high = np.full(3, np.nan)

    def causes(self, start: float, end: float) -> list[str]:
        """Of the faults that overlap this time."""
        return [fault.cause for fault in self._faults if fault.start <= end and start <= fault.end]

    def present(self, within: float = 0.0) -> list[str]:
        """The causes of the faults that hold now, or did within so many seconds."""
        return list(dict.fromkeys(self.causes(self._checked - within, self._checked)))

    def feed(self, samples: Samples) -> None:
        if self._unchecked and samples.frame != self._unchecked[0].frame:
            self._check()
        self._unchecked.append(samples)
        if len(self._unchecked) > 4 or not abs(samples.received[-1] - self._checked) < CHECK_PERIOD:
            self._check()

    def _check(self) -> None:
        samples, self._unchecked = Samples.join(self._unchecked), []
        self._checked = float(samples.received[-1])
        new = np.zeros((len(samples), WRENCH.stop))
        new[:, RECEIVED], new[:, STAMP], new[:, FORCE] = (
            samples.received,
            samples.stamp,
            samples.force,
        )
        new[:, FRAME] = hash(samples.frame) % 2**40  # so a change of frame is a large jump
        if samples.torque is not None:
            new[:, FORCE.stop :] = samples.torque
        if not np.isfinite(new.sum()):
            new = np.nan_to_num(new[np.isfinite(new[:, FORCE]).any(axis=1)], posinf=0, neginf=0)
        if not len(new):
            return
        if not len(self._rows):
            self._origin, self._first = new[0, RECEIVED], new[0, FORCE]
        elif new[0, RECEIVED] < self._rows[-1, RECEIVED] - WINDOW:  # a new lap of a bag
            self._rows, self._faults = self._rows[:0], []
        kept = self._rows[:, RECEIVED].searchsorted(new[0, RECEIVED] - WINDOW) - JUMPS
        self._rows = rows = np.concatenate([self._rows[max(kept, 0) :], new])
        latest = np.diff(rows[-len(new) - 1 :, FRAME : FORCE.stop], axis=0)
        if not latest[:, 1:].all():
            self._find_repeats(rows)
        if np.abs(latest).max(initial=0) > min(JUMP_SIZES) / 2:
            self._find_alternation(rows)
        self._low = np.fmin(self._low, new[:, FORCE].min(axis=0))
        self._high = np.fmax(self._high, new[:, FORCE].max(axis=0))

    def _find_repeats(self, rows: Array) -> None:
        same = rows[1:, WRENCH] == rows[:-1, WRENCH]
        frozen = same.all(axis=1)
        for first, last in _runs(frozen, FROZEN_REPEATS):
            if _seconds(rows[first], rows[last]) >= FROZEN_SECONDS:
                cause = FROZEN if rows[first, WRENCH].any() else ZEROS
                self._note(cause, rows[first, RECEIVED], rows[last, RECEIVED])
        for axis, force in enumerate(rows[:, FORCE].T):
            lows = np.fmin(np.minimum.accumulate(force), self._low[axis])
            highs = np.fmax(np.maximum.accumulate(force), self._high[axis])
            swung = (np.abs(force) >= MIN_LIMIT) & (np.abs(force - self._first[axis]) >= MIN_SWING)
            at_limit = ((force == lows) | (force == highs)) & (swung | (np.abs(force) > MAX_OFFSET))
            for first, last in _runs(same[:, axis] & at_limit[1:], CLIPPED_REPEATS):
                alone = np.count_nonzero(~frozen[first:last]) >= CLIPPED_REPEATS
                if alone and _seconds(rows[first], rows[last]) >= CLIPPED_SECONDS:
                    self._note(SATURATED, rows[first, RECEIVED], rows[last, RECEIVED] + WINDOW)

    def _find_alternation(self, rows: Array) -> None:
        """Each jump undoes the one before, many times in a second."""
        steps = np.diff(rows[:, FRAME : FORCE.stop], axis=0)
        sizes = np.linalg.norm(steps, axis=1)
        for size in JUMP_SIZES:
            jumps = np.flatnonzero(sizes > size)
            times = rows[jumps, RECEIVED]
            left_over = np.linalg.norm(steps[jumps[1:]] + steps[jumps[:-1]], axis=1)
            undone = (left_over < sizes[jumps[1:]] / 4) & (np.diff(times) < 2 * WINDOW / JUMPS)
            for first, last in _runs(undone, JUMPS - 1):
                self._note(MIXED, times[first], times[last] + WINDOW)

    def _note(self, cause: str, start: float, end: float) -> None:
        if cause not in self._warned:
            self._warned.add(cause)
            log.warning(f"{cause} (first at {max(start - self._origin, 0):.1f} s)")
        for fault in self._faults[-4:]:
            if fault.cause == cause and fault.start <= end and start <= fault.end:
                fault.end = max(fault.end, end)
                return
        oldest = self._rows[0, RECEIVED] - KEPT_SECONDS
        self._faults = [fault for fault in self._faults if fault.end > oldest]
        self._faults.append(Fault(cause, start, end))


def _runs(mask: NDArray[np.bool_], min_length: int) -> Iterator[list[int]]:
    """The start and the end of each long run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return iter(edges[edges[:, 1] - edges[:, 0] >= min_length].tolist())


def _seconds(first: Array, last: Array) -> float:
    """A frozen driver may freeze its stamps, and a fast replay hurries the receive times."""
    return float((last - first)[[RECEIVED, STAMP]].max())
