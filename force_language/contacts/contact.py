"""What detection finds."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from force_language.contacts.grid import RATE_HZ
from force_language.vocabulary import nearest_direction
from nonverbal_common.arrays import Array

LONGEST_PUSH = 3.0
"""Seconds."""


@dataclass(frozen=True, eq=False)
class Contact:
    """One stroke: a push from its wind-up to its braking, a leg of guiding, or a gesture."""

    rate_hz: ClassVar[float] = RATE_HZ

    start: float
    """Seconds from the stream's first sample, like `end`."""
    end: float
    start_received: float
    """The start on the clock of `Samples.received`, like `end_received`."""
    end_received: float
    force: Array
    """(n, 3) newtons at `rate_hz`, with the bias removed."""
    torque: Array | None
    cut_short: bool
    """The stream lacks the stroke's start or its end."""
    frame: str
    goes_on: bool = False
    """The hand stayed on after this stroke."""

    @property
    def held(self) -> bool:
        """Whether it lasted so long that its length says nothing of its manner."""
        return self.end - self.start > LONGEST_PUSH

    @property
    def impulse(self) -> Array:
        impulse: Array = self.force.sum(axis=0) / self.rate_hz
        return impulse

    @property
    def peak(self) -> float:
        return float(np.linalg.norm(self.force, axis=1).max())


@dataclass(frozen=True, eq=False)
class Heading:
    """Where the present stroke points."""

    unit: Array
    received: float

    @property
    def direction(self) -> str:
        return nearest_direction(self.unit)
