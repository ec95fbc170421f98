"""What the sensor reads when nobody touches it, and how far a touch must stand out."""

from collections import deque
from math import ceil, dist, hypot, sqrt

import numpy as np

from force_language.contacts.trace import STEP, Level, Trace, steps, triangle, white_share
from force_language.contacts.wander import Wander
from nonverbal_common.arrays import Array

BLOCK = steps(0.48)
"""Rest is learned in blocks of this many steps: about one stride of a trot."""
SHAKE_WINDOW = 4 * BLOCK
CALM_OPENING = steps(0.2)
LONGEST_SEARCH = steps(6)
YOUNG = steps(15)
"""Steps of rest after which it is taken to be no lean, and its noise to be known."""
UNTARED = 5.0
"""Newtons at rest beyond which a sensor has not been tared, however long ago."""
TARED = 1.0
"""Newtons. No push cancels an offset this well, so a reading below it is rest."""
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

    def __init__(self, level: Level, noise: float, threshold: float, held: int = 0) -> None:
        self.level = level
        self.noise = noise
        """RMS distance of a step's force from the level, in newtons."""
        self.proven = False
        """Whether a contact has come back to it. Until then the level may be a load."""
        self.held = held
        """The steps in which nobody touched: the evidence for a level that is not proven."""
        self.ripple = 0.0
        """RMS distance of the smoothed force from the level."""
        self._block_error = noise / sqrt(BLOCK)
        """RMS distance of a block's mean from the level."""
        self._wander = Wander()
        self._former: deque[Level] = deque(maxlen=4)
        self.set_threshold(threshold)
        self.ripple = noise * white_share(self.width)

    @property
    def young(self) -> bool:
        return self.held < YOUNG

    @classmethod
    def find(cls, forces: Array, threshold: float, must: bool) -> "Rest | None":
        """From a stream's opening steps, which may hold a push. Ask again at every step."""
        # A calm opening is believed at once. Later calm must outlast the crest of a push.
        if len(forces) == CALM_OPENING or len(forces) >= BLOCK:
            level, noise = scatter(forces[-BLOCK:])
            if noise < 0.3 * threshold:
                return cls(level, noise, threshold)
        if len(forces) >= SHAKE_WINDOW and (shake := steady_shake(forces[-SHAKE_WINDOW:])):
            return cls(*shake, threshold, held=SHAKE_WINDOW)
        if not must and len(forces) < LONGEST_SEARCH:
            return None
        blocks = [scatter(forces[k : k + BLOCK]) for k in range(max(len(forces) - BLOCK, 0) + 1)]
        calmest = min(noise for _, noise in blocks)
        usual = np.median(forces, axis=0)
        calm = [block for block in blocks if block[1] <= 1.5 * calmest]
        level, noise = min(calm, key=lambda block: dist(block[0], usual))
        if must and calmest > 0.3 * threshold and hypot(*forces[-1]) < TARED:
            # One push with no rest around it, as `generate` writes.
            level, noise = forces[-1].tolist(), 0.0
        # The calmest block is calm partly by luck. From step to step, pushes change little.
        jumps = np.linalg.norm(np.diff(forces, axis=0, prepend=forces[:1]), axis=1)
        noise = max(noise, float(np.median(jumps)) / sqrt(2))
        # A level that is usual for so long is no crest.
        return cls(level, noise, threshold, held=0 if must else len(forces) // 2)

    def set_threshold(self, threshold: float) -> None:
        """Sets `width`, the steps to smooth over; `on`, the newtons from rest that start a touch;
        and `off`, those below which it is quiet again.
        """
        self._threshold = threshold
        # Smoothing costs time, so a quiet sensor gets none and a shaking one a whole stride.
        self.width = min(BLOCK, max(1, ceil(4 * (self.noise / threshold) ** 2)))
        # A steady gait smooths away, but its first and last strides leave as much as noise would.
        white = self.noise * white_share(self.width)
        ripple = max(self.ripple, white)
        # Ripple that white noise cannot explain strays for long enough to gather an impulse.
        slow = sqrt(ripple**2 - white**2)
        self.on = max(threshold, 2.8 * ripple, 3.8 * slow, self._wander.reach)
        self.off = max(0.7 * threshold, 2.0 * ripple, 0.7 * self._wander.reach)

    def follow(self, trace: Trace, start: int) -> None:
        """Follows drift and noise, given a block in which nobody touched."""
        mean, noise = scatter(trace.forces(start, start + BLOCK))
        if not noise and not any(mean) and not self.proven:
            return
        # Noise is forgotten quickly once a gait or a motor has stopped.
        gain = 0.6 if noise < self.noise / 2 else 0.15
        self.noise = _blend(self.noise, noise, gain)
        # Capped, so that a push too faint to be found does not hide the next one as well.
        ripple = min(self._ripple_in(trace, start, BLOCK), self.off)
        self.ripple = _blend(self.ripple, ripple, gain)
        error = min(dist(mean, self.level), self.off)
        self._block_error = _blend(self._block_error, error, gain / 2)
        gain = 0.4 if max(self.noise, self.ripple) < 0.3 * self._threshold else 0.15
        self.level = [old + gain * (new - old) for old, new in zip(self.level, mean, strict=True)]
        self.set_threshold(self._threshold)

    def watch(self, trace: Trace, step: int) -> None:
        """Called once a block, whether anybody touches or not."""
        reach = self._wander.reach
        self._wander.look(trace, step, self.level, self.width, early=self.young)
        if self._wander.reach != reach:
            self.set_threshold(self._threshold)

    def shake(self, trace: Trace, end: int) -> None:
        """Takes the window up to `end` for rest, however much it shakes."""
        self.level, self.noise = scatter(trace.forces(end - SHAKE_WINDOW, end))
        self.set_threshold(self._threshold)
        self.ripple = self._ripple_in(trace, end - 2 * BLOCK, 2 * BLOCK)
        self._block_error = self.noise / sqrt(BLOCK)
        self.set_threshold(self._threshold)

    def chance_impulse(self, seconds: float) -> float:
        """The RMS impulse that noise alone gathers in this time."""
        return self._block_error * sqrt(BLOCK * STEP * seconds)

    def _ripple_in(self, trace: Trace, start: int, count: int) -> float:
        away = [
            dist(trace.level(k, self.width), self.level) for k in range(start, start + count, 2)
        ]
        return hypot(*away) / sqrt(len(away))

    def move(self, level: Level) -> None:
        """Rest is now here. The old level is remembered, so that a return to it is silent."""
        if returned := self._formers_near(level):
            self._former.remove(returned[-1])
        else:
            self._former.append(self.level)
        self.level = level

    def was(self, level: Level) -> bool:
        """Whether this level is a return to an earlier rest, give or take some hysteresis."""
        # A sensor that was tared before the stream began under load comes back to zero.
        size, left = hypot(*self.level), hypot(*level)
        unloaded = not self.proven and left < max(0.2 * size, min(0.6 * size, UNTARED))
        return unloaded or bool(self._formers_near(level))

    def _formers_near(self, level: Level) -> list[Level]:
        return [old for old in self._former if dist(level, old) < 0.35 * dist(self.level, old)]


def _blend(old: float, new: float, gain: float) -> float:
    """A running RMS."""
    return sqrt((1 - gain) * old**2 + gain * new**2)
