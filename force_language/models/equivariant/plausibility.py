"""Whether a push is enough like those of the training data to be given words.

Each bound lies just outside what people did there.
"""

import math

from force_language.models.equivariant.measurements import TINY, Measurements

LEAST_IMPULSE = 0.4  # N s
LEAST_FORCE = 0.6  # N
LEAST_SECONDS = 0.2
# A hard push that brakes has little net impulse too, but unlike a shake it recoils only in part.
LEAST_STRAIGHTNESS, LEAST_STRAIGHTNESS_AT_FULL_RECOIL = 0.2, 0.45


def chance_of_push(measured: Measurements) -> float:
    """Near 0 for a knock, a shake or no force, and near 1 for a push."""
    extra = (LEAST_STRAIGHTNESS_AT_FULL_RECOIL - LEAST_STRAIGHTNESS) * max(measured.recoil, 0) ** 3
    return (
        _exceeds(math.hypot(*measured.impulses[0]), LEAST_IMPULSE)
        * _exceeds(measured.typical_force, LEAST_FORCE)
        * _exceeds(measured.seconds, LEAST_SECONDS)
        * _exceeds(measured.straightness, LEAST_STRAIGHTNESS + extra)
    )


def _exceeds(value: float, bound: float) -> float:
    """A soft comparison: a half at the bound, 0.9 at a third above it."""
    ratio = min(float(bound) / max(float(value), TINY), 1e3)
    return 1 / (1 + ratio**8)
