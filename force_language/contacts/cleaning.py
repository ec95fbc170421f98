"""Samples as one table of usable numbers."""

import numpy as np

from force_language.samples import Samples
from nonverbal_common.arrays import Array

# The table has a row per channel, so that one average over time serves them all.
# MUTED, BLANK (zero on every axis) and LOST (no sample came: the grid sets it) are 0 or 1.
TIME, RECEIVED, MUTED, LOST, BLANK = range(5)
FORCE, TORQUE = slice(5, 8), slice(8, 11)
CHANNELS = 11

ABSURD = 1e5
"""Newtons or newton metres that no sensor on a robot reads."""


def tabulate(samples: Samples, times: Array, muted: bool) -> Array:
    """(CHANNELS, n), without the samples whose force is NaN, infinite or absurd."""
    table = np.zeros((CHANNELS, len(times)))
    table[TIME], table[RECEIVED], table[FORCE] = times, samples.received, samples.force.T
    if muted:
        table[MUTED] = 1
    if samples.torque is not None:
        table[TORQUE] = samples.torque.T
    if not table[FORCE.start].all():
        table[BLANK] = ~table[FORCE].any(axis=0)

    wrench = table[FORCE.start :]
    if wrench.min() > -ABSURD and wrench.max() < ABSURD:
        return table
    # Drivers fill the axes that a sensor lacks with NaN: a bad torque does not cost the force.
    usable = np.abs(wrench) < ABSURD
    wrench[~usable] = 0
    return table[:, usable[:3].all(axis=0)]
