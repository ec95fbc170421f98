"""Noise as slow as a push, such as an arm has when it estimates force from its joints.

No average removes it, and it starts touches, during which noise is not learned. What gives it away
is that it never stops: between a person's pushes, a sensor is calm.
"""

from math import dist, sqrt

from force_language.contacts.trace import Level, Trace, steps, white_share

LAG = steps(0.96)
STRONGEST = 5.0
"""Newtons from rest beyond which a force is somebody's doing, and says nothing of the sensor."""
MARGIN = 3.5
"""From how far the force moves in its calmer seconds to how far it strays, as a rule."""
EARLY_MARGIN = 5.0
"""The same, until the ripple of rest has been learned and backs it up."""
LEAST_LOOKS = 10
"""With fewer, one faint push at the start of a stream would pass for wander."""
RISE = 1.04
CALM = 0.03
"""Newtons. Below this a move is nothing, and an estimate would take long to rise again."""


class Wander:
    def __init__(self) -> None:
        self.reach = 0.0
        """Newtons that the force may stray from rest by itself."""
        self._slow, self._quick = _LowerQuartile(), _LowerQuartile()

    def look(self, trace: Trace, step: int, rest: Level, width: int, early: bool) -> None:
        """Notes how far the force has moved over the last second, and over the last step."""
        if step - LAG < trace.first:
            return
        now, before = trace.level(step, width), trace.level(step - LAG, width)
        if max(dist(now, rest), dist(before, rest)) > STRONGEST + self.reach:
            return
        slow = self._slow.add(dist(now, before))
        quick = self._quick.add(dist(trace.level(step, 1), trace.level(step - 1, 1)))
        # Twice what white noise would explain, so that a chance excess counts for nothing.
        white = 2 * quick * white_share(width)
        self.reach = (EARLY_MARGIN if early else MARGIN) * sqrt(max(slow**2 - white**2, 0))


class _LowerQuartile:
    """Falls three times as fast as it rises, and so settles above a quarter of the values."""

    def __init__(self) -> None:
        self._first: list[float] = []
        self._estimate = 0.0

    def add(self, value: float) -> float:
        if self._estimate:
            factor = RISE if value > self._estimate else RISE**-3
            self._estimate = max(self._estimate * factor, CALM)
        else:
            self._first.append(value)
            if len(self._first) == LEAST_LOOKS:
                self._estimate = max(sorted(self._first)[1], CALM)
        return self._estimate
