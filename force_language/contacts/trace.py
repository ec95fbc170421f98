"""The recent past of a stream, addressed by step."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from force_language.contacts.cleaning import BLANK, CHANNELS, FORCE
from force_language.contacts.grid import BINS_PER_STEP, RATE_HZ
from force_language.vocabulary import Array

STEP = BINS_PER_STEP / RATE_HZ
Level = Sequence[float]
"""A force as three plain floats, on which one step's arithmetic is far quicker than in NumPy."""


def steps(seconds: float) -> int:
    return round(seconds / STEP)


@cache
def triangle(width: int) -> Array:
    """Weights that average twice over `width` values."""
    return np.convolve(np.ones(width), np.ones(width)) / width**2


class Trace:
    def __init__(self, frame: str) -> None:
        self.frame = frame
        self.first = 0
        self.end = 0
        self._bins = np.empty((CHANNELS, 0))
        self._forces = np.empty((0, 3))
        self._levels: list[Level] = []
        self._blank: list[float] = []

    def extend(self, bins: Array) -> None:
        self._bins = np.concatenate([self._bins, bins], axis=1)
        end = self.first + self._bins.shape[1] // BINS_PER_STEP
        new = self.bins(self.end, end)[BLANK : FORCE.stop]
        means = new.reshape(len(new), end - self.end, BINS_PER_STEP).sum(axis=2) / BINS_PER_STEP
        self._forces = np.concatenate([self._forces, means[1:].T])
        self._levels += means[1:].T.tolist()
        self._blank += means[0].tolist()
        self.end = end

    def forget(self, before: int) -> None:
        count = before - self.first
        if count > 0:
            self._bins = self._bins[:, count * BINS_PER_STEP :]
            self._forces = self._forces[count:]
            del self._levels[:count], self._blank[:count]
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
            return self._levels[max(row, 0)]
        if row >= 2 * width - 2:
            recent = self._forces[row - 2 * width + 2 : row + 1]
        else:
            # Before the stream began, its opening is repeated: a shake still averages out.
            recent = self._forces[
                np.arange(row - 2 * width + 2, row + 1) % width % (self.end - self.first)
            ]
        level: Level = (triangle(width) @ recent).tolist()
        return level

    def is_blank(self, step: int) -> bool:
        """Whether any sample of this step was zero on every axis."""
        return self._blank[step - self.first] > 0

    def overwrite(self, step: int, level: Level) -> None:
        self.bins(step, step + 1)[FORCE] = np.reshape(level, (3, 1))
        self._forces[step - self.first] = self._levels[step - self.first] = level
