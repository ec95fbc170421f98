"""The paper's view of a push: the impulse gathered over its first four seconds."""

import numpy as np

from force_language.vocabulary import Array

CURVE_SECONDS = 4.0
CURVE_POINTS = 256
CURVE_TIMES = np.linspace(0, CURVE_SECONDS, CURVE_POINTS)


def impulse_curve(force: Array, rate_hz: float) -> Array:
    """(256, 3) newton seconds from (n, 3) newtons. A shorter push is padded with zero force."""
    times = np.arange(len(force)) / rate_hz
    points = np.column_stack([np.interp(CURVE_TIMES, times, axis, right=0) for axis in force.T])
    return np.cumsum(points, axis=0) * (CURVE_SECONDS / CURVE_POINTS)
