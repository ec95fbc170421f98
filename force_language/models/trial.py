"""One labelled push: what models learn from and are scored on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from force_language.vocabulary import Phrase
from nonverbal_common.arrays import Array

CURVE_SECONDS = 4.0
CURVE_POINTS = 256
CURVE_TIMES = np.linspace(0, CURVE_SECONDS, CURVE_POINTS)


@dataclass(frozen=True, eq=False)
class Trial:
    trial_id: str
    participant: str
    text: str
    """The words as they were shown or spoken: "to the front and down harshly"."""
    phrase: Phrase
    """What they mean. The modifier may be any adverb, not only one of the vocabulary's."""
    force: Array
    """(n, 3) newtons, evenly spaced in time."""
    rate_hz: float
    torque: Array | None = None
    """(n, 3) newton metres about the sensor, where it was recorded."""

    @cached_property
    def curve(self) -> Array:
        return impulse_curve(self.force, self.rate_hz)


def impulse_curve(force: Array, rate_hz: float) -> Array:
    """The paper's view of a push: (256, 3) newton seconds gathered over its first four seconds."""
    times = np.arange(len(force)) / rate_hz
    points = np.column_stack([np.interp(CURVE_TIMES, times, axis, right=0) for axis in force.T])
    return np.cumsum(points, axis=0) * (CURVE_SECONDS / CURVE_POINTS)
