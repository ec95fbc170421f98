"""Samples at any rate, averaged or interpolated onto an even grid."""

import logging

import numpy as np

from force_language.contacts.cleaning import CHANNELS, LOST, TIME
from nonverbal_common.arrays import Array

RATE_HZ = 100.0
BINS_PER_STEP = 4
"""Detection decides once per step."""
LONGEST_GUESS = 30
"""Bins between two samples beyond which the line that joins them is marked as lost."""
MOST_WAITING = 100_000
# Even stamps fall on the bins' edges, where rounding would decide which side they count for.
EDGE = 0.005

log = logging.getLogger(__name__)


class Grid:
    """For one unbroken stretch of a stream."""

    def __init__(self, origin: float) -> None:
        self._origin = origin
        self._waiting: list[Array] = []
        self.due = origin
        """The time at which the next step is complete."""
        self._piled_up = 0
        self._last_bin = -1
        self._last_mean = np.empty((CHANNELS, 0))
        self._warned = False

    def add(self, table: Array) -> Array | None:
        """The bins that these samples complete, as a table like theirs, once there is a step."""
        self._waiting.append(table)
        if table[TIME, -1] <= self.due:
            self._limit_waiting(table.shape[1])
            return None
        table = self.waiting
        bins = self._bins(table)
        done = int(bins.searchsorted(bins[-1]))
        self._waiting, self._piled_up = [table[:, done:].copy()], 0
        next_step = (bins[-1] // BINS_PER_STEP + 1) * BINS_PER_STEP
        self.due = self._origin + (next_step - 2 * EDGE) / RATE_HZ
        return self._average(table[:, :done], bins[:done]) if done else None

    @property
    def waiting(self) -> Array:
        """The samples that are in no bin yet."""
        return np.concatenate(self._waiting, axis=1)

    def close(self) -> Array:
        table = self.waiting
        return self._average(table, self._bins(table))

    def _bins(self, table: Array) -> Array:
        _spread_repeats(table[TIME])
        return ((table[TIME] - self._origin) * RATE_HZ + EDGE).astype(int)

    def _average(self, table: Array, bins: Array) -> Array:
        edges = np.concatenate([[0], (bins[1:] != bins[:-1]).nonzero()[0] + 1, [len(bins)]])
        firsts = edges[:-1]
        means = table
        if len(firsts) < len(bins):
            means = np.add.reduceat(table, firsts, axis=1) / (edges[1:] - firsts)
        if bins[-1] - self._last_bin > len(firsts):
            means = self._interpolate(means, bins[firsts])
        self._last_bin, self._last_mean = bins[-1], means[:, -1:].copy()
        return means

    def _interpolate(self, means: Array, bins: Array) -> Array:
        if self._last_bin >= 0:
            means = np.concatenate([self._last_mean, means], axis=1)
            bins = np.concatenate([[self._last_bin], bins])
        place = np.interp(np.arange(self._last_bin + 1, bins[-1] + 1), bins, np.arange(len(bins)))
        before, after = place.astype(int), np.ceil(place).astype(int)
        low, high = means[:, before], means[:, after]
        filled: Array = low + (high - low) * (place - before)
        filled[LOST] = bins[after] - bins[before] > LONGEST_GUESS
        return filled

    def _limit_waiting(self, count: int) -> None:
        self._piled_up += count
        if self._piled_up < MOST_WAITING:
            return
        self._waiting, self._piled_up = [self._waiting[-1][:, -1:]], 0
        if not self._warned:
            self._warned = True
            log.warning("time stands still: neither the stamps nor the receive times advance")


def _spread_repeats(times: Array) -> None:
    """Spaces samples that share a time evenly up to the next time, in place."""
    moved = times[1:] != times[:-1]
    if not moved.all():
        firsts = np.concatenate([[0], moved.nonzero()[0] + 1])
        times[:] = np.interp(np.arange(len(times)), firsts, times[firsts])
