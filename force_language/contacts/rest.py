"""What the sensor reads when nobody touches it, and how far a touch must stand out."""

from collections import deque
from math import ceil, dist, hypot, sqrt

import numpy as np

from force_language.contacts.trace import Level, steps, triangle
from force_language.vocabulary import Array

BLOCK = steps(0.48)
"""Rest is learned in blocks of this many steps: about one stride of a trot."""
SHAKE_WINDOW = 4 * BLOCK
CALM_OPENING = steps(0.2)
LONGEST_SEARCH = steps(6)
ZERO = (0.0, 0.0, 0.0)


def scatter(forces: Array) -> tuple[Level, float]:
    """The mean of some forces, and their RMS distance from it."""
    mean = forces.sum(axis=0) / len(forces)
    away = (forces - mean).ravel()
    return mean.tolist(), sqrt(away.dot(away) / max(len(forces) - 1, 1))


def steady_shake(forces: Array) -> tuple[Level, float] | None:
    """The `scatter` of a window that only shakes or hisses, evenly, around one level."""
    mean, noise = scatter(forces)
    blocks = [scatter(block)[1] for block in forces.reshape(-1, BLOCK, 3)]
    if min(blocks) < 0.6 * max(blocks):
        return None
    slow = [np.convolve(axis, triangle(BLOCK), "valid") for axis in (forces - mean).T]
    return (mean, noise) if np.linalg.norm(slow, axis=0).max() <= 0.45 * noise else None


class Rest:
    """Every distance is a vector's length, so a turned sensor finds the same contacts."""

    def __init__(self, level: Level, noise: float, threshold: float) -> None:
        self.level = level
        self.noise = noise
        """RMS distance of a step's force from the level, in newtons."""
        self.proven = False
        """Whether a contact has come back to it. Until then the level may be a load."""
        self._wander = 0.0
        self._former: deque[Level] = deque(maxlen=4)
        self.set_threshold(threshold)

    @classmethod
    def find(cls, forces: Array, threshold: float, must: bool) -> "Rest | None":
        """From a stream's opening steps, which may hold a push. Ask again at every step."""
        # A calm opening is believed at once. Later calm must outlast the crest of a push.
        if len(forces) == CALM_OPENING or len(forces) >= BLOCK:
            level, noise = scatter(forces[-BLOCK:])
            if noise < 0.3 * threshold:
                return cls(level, noise, threshold)
        if len(forces) >= SHAKE_WINDOW and (shake := steady_shake(forces[-SHAKE_WINDOW:])):
            return cls(*shake, threshold)
        if not must and len(forces) < LONGEST_SEARCH:
            return None
        blocks = [scatter(forces[k : k + BLOCK]) for k in range(max(len(forces) - BLOCK, 0) + 1)]
        calmest = min(noise for _, noise in blocks)
        usual = np.median(forces, axis=0)
        calm = [block for block in blocks if block[1] <= 1.5 * calmest]
        return cls(*min(calm, key=lambda block: dist(block[0], usual)), threshold)

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        # Smoothing costs time, so a quiet sensor gets none and a shaking one a whole stride.
        self.width = min(BLOCK, max(1, ceil(4 * (self.noise / threshold) ** 2)))
        white = self.noise * sqrt((2 + self.width**-2) / (3 * self.width))
        self.ripple = max(white, self._wander)
        """What smoothing leaves of the noise: more than of white noise, if it is slow."""
        self.on = max(threshold, 2.8 * self.ripple)
        self.off = max(0.7 * threshold, 2.0 * self.ripple)

    def follow(self, forces: Array) -> None:
        """Follows drift and noise, given a block in which nobody touched."""
        mean, noise = scatter(forces)
        self._wander = sqrt(0.9 * self._wander**2 + 0.1 * dist(mean, self.level) ** 2)
        gain = 0.4 if self.width == 1 else 0.2
        self.level = [old + gain * (new - old) for old, new in zip(self.level, mean, strict=True)]
        gain = 0.6 if noise < self.noise / 2 else 0.2
        self.noise = sqrt((1 - gain) * self.noise**2 + gain * noise**2)
        self.set_threshold(self._threshold)

    def shake(self, level: Level, noise: float) -> None:
        self.level, self.noise = level, noise
        self.set_threshold(self._threshold)

    def move(self, level: Level) -> None:
        self._former.append(self.level)
        self.level = level

    def may_be_load(self, new: Level) -> bool:
        """Whether a step to this level looks more like a load taken off, or a sensor waking up."""
        return not self.proven and (hypot(*new) < hypot(*self.level) or not any(self.level))

    def was(self, level: Level) -> bool:
        """Whether this level is a return to an earlier rest, give or take some hysteresis."""
        # A sensor that was tared before the stream began under load comes back to zero.
        if not self.proven and hypot(*level) < 0.2 * hypot(*self.level):
            return True
        return any(dist(level, old) < 0.35 * dist(self.level, old) for old in self._former)
