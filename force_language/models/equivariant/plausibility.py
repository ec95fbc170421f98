"""Whether a contact is a push at all.

The training data holds only pushes, so this cannot be learned from it. Each bound lies just outside
what people did there.
"""

import math

import numpy as np

from force_language.models.equivariant.measurements import TINY, Measurements, lengths
from nonverbal_common.arrays import Array

LEAST_IMPULSE = 0.4  # N s
LEAST_FORCE = 0.6  # N
LEAST_SECONDS = 0.2
# A hard push that brakes has little net impulse too, but unlike a shake it recoils only in part.
LEAST_STRAIGHTNESS, LEAST_STRAIGHTNESS_AT_FULL_RECOIL = 0.2, 0.45
# Torque over force, in metres. A lever explains torque across the force, but none about it. A
# faint force on a very long lever is more likely what leaks from a twist.
LONGEST_SCREW = 0.25
LONGEST_LEVER, LEVER_PER_NEWTON = 0.7, 0.15


def chance_of_push(measured: Measurements) -> float:
    """Near 0 for a knock, a shake or no force, and near 1 for a push."""
    extra = (LEAST_STRAIGHTNESS_AT_FULL_RECOIL - LEAST_STRAIGHTNESS) * max(measured.recoil, 0) ** 3
    return (
        _exceeds(math.hypot(*measured.impulses[0]), LEAST_IMPULSE)
        * _exceeds(measured.typical_force, LEAST_FORCE)
        * _exceeds(measured.seconds, LEAST_SECONDS)
        * _exceeds(measured.straightness, LEAST_STRAIGHTNESS + extra)
    )


def chance_of_no_twist(force: Array, torque: Array) -> float:
    """Near 1 where a hand on a lever explains the torque. Both are resampled by `in_steps`."""
    strength = lengths(force) + TINY
    power = strength @ strength
    screw = np.abs(np.einsum("ij,ij->i", force, torque)).sum() / power
    lever = lengths(torque).sum() / strength.sum()
    longest = LONGEST_LEVER + LEVER_PER_NEWTON * power / strength.sum()
    return _exceeds(LONGEST_SCREW, screw) * _exceeds(longest, lever)


def _exceeds(value: float, bound: float) -> float:
    """A soft comparison: a half at the bound, 0.9 at a third above it."""
    ratio = min(float(bound) / max(float(value), TINY), 1e3)
    return 1 / (1 + ratio**8)
