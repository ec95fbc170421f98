"""Samples at any rate, cleaned, and averaged or interpolated onto an even grid."""

import logging
from math import hypot

import numpy as np

from force_language.contacts.clock import LONGEST_STEP
from force_language.samples import Samples, UnusedAxes
from nonverbal_common.arrays import Array

RATE_HZ = 100.0
# A table has a row per channel, so that one average over time serves them all.
TIME, RECEIVED, MUTED = range(3)
FORCE, TORQUE, WRENCH = slice(3, 6), slice(6, 9), slice(3, 9)
CHANNELS = 9

ABSURD = 1e5
"""Newtons or newton metres that no sensor on a robot reads."""
TARED = 1.0
"""Newtons. A sensor that starts further from zero than this has an offset."""
MOST_WAITING = 100_000
# Even stamps fall on the bins' edges, where rounding would decide which side they count for.
EDGE = 0.005

log = logging.getLogger(__name__)


class Cleaner:
    """Turns samples into a table, without those that are no readings."""

    def __init__(self) -> None:
        self.dropped = 0
        """How many were NaN, infinite or absurd."""
        self._unused = UnusedAxes()
        self._torque = np.zeros((3, 1))
        self._has_offset: bool | None = None
        self._nonzero_at = -np.inf

    def tabulate(self, samples: Samples, times: Array, muted: bool) -> Array:
        table = np.zeros((CHANNELS, len(times)))
        table[TIME], table[RECEIVED], table[MUTED] = times, samples.received, muted
        samples = self._unused.zeroed(samples)
        table[FORCE] = samples.force.T
        if samples.torque is not None:
            table[TORQUE] = samples.torque.T
        if not np.abs(table[WRENCH]).max(initial=0) < ABSURD:
            table = self._without_bad_values(table)
        if not table.size:
            return table
        self._torque = table[TORQUE, -1:].copy()
        return self._without_dropouts(table)

    def _without_bad_values(self, table: Array) -> Array:
        usable = (np.abs(table[FORCE]) < ABSURD).all(axis=0)
        if not self.dropped and not usable.all():
            log.warning("dropping force samples that are NaN, infinite or beyond %g N", ABSURD)
        self.dropped += int((~usable).sum())
        table = table[:, usable]
        # A bad torque does not cost the force: the last good one stands in for it.
        torque = np.hstack([self._torque, table[TORQUE]])
        good = np.where(np.abs(torque) < ABSURD, np.arange(torque.shape[1]), 0)
        table[TORQUE] = np.take_along_axis(torque, np.maximum.accumulate(good, axis=1), 1)[:, 1:]
        return table

    def _without_dropouts(self, table: Array) -> Array:
        """Bridges brief exact zeros from a sensor with an offset, as Franka's at a singularity."""
        if self._has_offset is None:
            self._has_offset = hypot(*table[FORCE, 0]) > TARED
        if not self._has_offset or table[FORCE.start].all():
            self._nonzero_at = table[TIME, -1]
            return table
        nonzero = table[FORCE].any(axis=0)
        nonzero_at = np.maximum.accumulate(np.where(nonzero, table[TIME], self._nonzero_at))
        self._nonzero_at = nonzero_at[-1]
        return table[:, nonzero | (table[TIME] - nonzero_at > LONGEST_STEP)]


class Grid:
    """For one unbroken stretch of a stream."""

    def __init__(self, origin: float) -> None:
        self._origin = origin
        self._waiting = np.empty((CHANNELS, 0))
        self._last_bin = -1
        self._last_mean = np.empty((CHANNELS, 0))
        self._warned = False

    def add(self, table: Array) -> Array:
        """The bins that these samples complete, as a table like theirs."""
        table = np.concatenate([self._waiting, table], axis=1)
        _spread_repeats(table[TIME])
        bins = ((table[TIME] - self._origin) * RATE_HZ + EDGE).astype(int)
        done = int(bins.searchsorted(bins[-1]))
        self._waiting = table[:, done:].copy()
        if len(bins) - done > MOST_WAITING:
            self._waiting = self._waiting[:, -1:]
            if not self._warned:
                log.warning("time stands still: neither the stamps nor the receive times advance")
            self._warned = True
        return self._average(table[:, :done], bins[:done]) if done else table[:, :0]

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
        filled: Array = means[:, before] + (means[:, after] - means[:, before]) * (place - before)
        return filled


def _spread_repeats(times: Array) -> None:
    """Spaces samples that share a time evenly up to the next time, in place."""
    moved = times[1:] != times[:-1]
    if not moved.all():
        firsts = np.concatenate([[0], moved.nonzero()[0] + 1])
        times[:] = np.interp(np.arange(len(times)), firsts, times[firsts])
