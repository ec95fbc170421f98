"""The recent past of a stream, addressed by step."""

from collections.abc import Sequence
from functools import cache
from math import sqrt

import numpy as np

from force_language.contacts.cleaning import CHANNELS, FORCE, LOST
from force_language.contacts.grid import BINS_PER_STEP, RATE_HZ
from nonverbal_common.arrays import Array

STEP = BINS_PER_STEP / RATE_HZ
STEP_MEAN = np.full(BINS_PER_STEP, 1 / BINS_PER_STEP)
Level = Sequence[float]
"""A force as three plain floats, on which one step's arithmetic is far quicker than in NumPy."""


def steps(seconds: float) -> int:
    return round(seconds / STEP)


@cache
def triangle(width: int) -> Array:
    """Weights that average twice over `width` values."""
    return np.convolve(np.ones(width), np.ones(width)) / width**2


def white_share(width: int) -> float:
    """How much white noise that average leaves."""
    return sqrt((2 + width**-2) / (3 * width))


class Trace:
    def __init__(self, frame: str) -> None:
        self.frame = frame
        self.first = 0
        self.end = 0
        self._bins = np.empty((CHANNELS, 0))
        self._forces = np.empty((0, 3))
        self._levels: list[Level] = []
        self.lost: set[int] = set()
        """The steps that lie wholly within a gap in the stream."""
        self.blank: set[int] = set()
        """The steps in which a sample was zero on every axis."""

    def extend(self, bins: Array) -> None:
        self._bins = np.concatenate([self._bins, bins], axis=1)
        end = self.first + self._bins.shape[1] // BINS_PER_STEP
        new = self.bins(self.end, end)[LOST : FORCE.stop]
        means = new.reshape(len(new), end - self.end, BINS_PER_STEP) @ STEP_MEAN
        lost, blank, forces = means[0], means[1], means[2:]
        self._forces = np.concatenate([self._forces, forces.T])
        self._levels += zip(*forces.tolist(), strict=True)
        if means[:2].any():
            self.lost.update((self.end + np.flatnonzero(lost == 1)).tolist())
            self.blank.update((self.end + np.flatnonzero(blank)).tolist())
        self.end = end

    def forget(self, before: int) -> None:
        count = before - self.first
        if count > 0:
            self._bins = self._bins[:, count * BINS_PER_STEP :]
            self._forces = self._forces[count:]
            del self._levels[:count]
            for marked in filter(None, (self.lost, self.blank)):
                marked.difference_update(range(self.first, before))
            self.first = before

    def bins(self, start: int, end: int) -> Array:
        start, end = max(start - self.first, 0), end - self.first
        return self._bins[:, start * BINS_PER_STEP : end * BINS_PER_STEP]

    def forces(self, start: int, end: int) -> Array:
        """(steps, 3): the mean force of each step."""
        return self._forces[max(start - self.first, 0) : end - self.first]

    def level(self, step: int, width: int) -> Level:
        """The force up to this step, smoothed over `width` steps and so `width - 1` steps late."""
        row = step - self.first
        if width == 1:
            return self._levels[row if row > 0 else 0]
        if row >= 2 * width - 2:
            recent = self._forces[row - 2 * width + 2 : row + 1]
        else:
            # Before the stream began, its opening is repeated: a shake still averages out.
            recent = self._forces[
                np.arange(row - 2 * width + 2, row + 1) % width % (self.end - self.first)
            ]
        level: Level = (triangle(width) @ recent).tolist()
        return level

    def overwrite(self, step: int, level: Level) -> None:
        self.bins(step, step + 1)[FORCE] = np.reshape(level, (3, 1))
        self._forces[step - self.first] = self._levels[step - self.first] = level
