"""A force that has left the rest level, and may turn out to be a contact."""

from dataclasses import dataclass
from math import dist, hypot

import numpy as np

from force_language.contacts.cleaning import BLANK, FORCE, MUTED, RECEIVED, TIME
from force_language.contacts.contact import Heading
from force_language.contacts.cutting import without_spikes
from force_language.contacts.rest import BLOCK, Rest
from force_language.contacts.trace import STEP, Level, Trace, steps
from nonverbal_common.arrays import Array

SHORTEST = steps(0.12)
"""Loud steps below which a touch is a knock or a glitch."""
WIND_UP = steps(0.4)
FIRM = 13.0
"""Newtons: the peak of a typical push."""


@dataclass
class Touch:
    start: int
    last_loud: int
    loud: int = 0
    """How many steps stood out from rest."""
    peak: float = 0.0
    silent: bool = False
    """It has had its phrase, or is to get none."""
    patience: int = 0
    """Steps of quiet that end it; zero until the present quiet has been judged."""
    held: int = 0
    """The steps for which it has held still."""
    plateau: tuple[int, Level] | None = None
    """Where it last held still before moving on: the step, and the level."""

    @classmethod
    def noticed(cls, trace: Trace, rest: Rest, step: int, earliest: int) -> "Touch":
        """One that crossed the threshold at `step`, traced back to where it left rest."""
        start = step
        while start > max(earliest, step - BLOCK):
            start -= 1
            if dist(trace.level(start, rest.width), rest.level) < rest.off / 2:
                break
        return cls(max(start - rest.width + 1, trace.first), last_loud=step)

    def is_faint(self, rest: Rest) -> bool:
        """Whether noise alone could have made it."""
        return self.peak < 2 * rest.on

    def looks_complete(self, trace: Trace, rest: Rest) -> bool:
        """Whether to answer soon, and not wait out a pause.

        People pause after a wind-up, in a faint push, and between the two legs of a direction
        such as "down left". They seldom go on after braking, pushing hard or going diagonally.
        """
        if self.loud < WIND_UP or self.peak < 3 * rest.on:
            return False
        if self.peak > FIRM:
            return True
        forces = trace.forces(self.start, self.last_loud + 1) - rest.level
        impulse = forces.sum(axis=0)
        size = hypot(*impulse)
        along = forces @ impulse
        braked = along[along.argmax() :].min() < -size * max(rest.on, 0.1 * self.peak)
        return bool(braked or np.abs(impulse).max() < 0.9 * size)

    def only_returned(self, rest: Rest, level: Level) -> bool:
        """Whether it did no more than go back to an earlier rest, which `level` is."""
        return rest.was(level) and self.peak < 1.5 * dist(level, rest.level) + rest.on

    def heading(self, trace: Trace, rest: Rest, newest: Array) -> Heading | None:
        """`newest` is the samples after the trace: early in a push they say the most."""
        if self.silent or self.loud + rest.width <= SHORTEST:
            return None
        bins = trace.bins(self.start, trace.end + 1)
        if bins[MUTED].any() or self.only_returned(rest, trace.level(self.last_loud, rest.width)):
            return None
        # The strongest moments count most, so that the push soon outweighs its wind-up.
        table = np.concatenate([bins, newest[:, newest[BLANK] == 0]], axis=1)
        forces = without_spikes(table[FORCE, 1:].T - rest.level)
        seconds = np.minimum(table[TIME, 1:] - table[TIME, :-1], STEP)
        pull = (seconds * (forces * forces).sum(axis=1)) @ forces
        size = hypot(*pull)
        return Heading(pull / size, float(table[RECEIVED, -1])) if size else None
