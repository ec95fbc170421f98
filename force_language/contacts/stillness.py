"""Whether a force that has left rest holds still."""

from math import dist

import numpy as np

from force_language.contacts.rest import Rest, scatter
from force_language.contacts.trace import Level, Trace, steps

STILL = steps(0.9)
"""Steps for which a force must hold still to count as a level."""


def recent(trace: Trace, rest: Rest, step: int) -> tuple[Level, float]:
    """The `scatter` of the smoothed force, up to this step."""
    return scatter(np.array([trace.level(step - back, rest.width) for back in range(STILL)]))


def still_level(trace: Trace, rest: Rest, step: int) -> Level | None:
    """The level, if the force is stiller than a hand: it ripples no more than at rest."""
    latest = trace.level(step, rest.width)
    for back in (STILL - 1, STILL // 2):
        if dist(latest, trace.level(step - back, rest.width)) > rest.off:
            return None
    level, ripple = recent(trace, rest, step)
    # Nothing is known yet of the noise of a sensor that has only sent zeros.
    margin = 0.06 if rest.proven or any(rest.level) else 0.4
    still = ripple < 1.2 * rest.ripple + margin * rest.on
    # A first rest may be misread by just under `off`: noise then keeps a touch from going quiet.
    least = rest.off / 2 if rest.young else rest.off
    return level if still and dist(level, rest.level) > least else None


def pushed_since(trace: Trace, rest: Rest, plateau: tuple[int, Level], step: int) -> bool:
    since, held = plateau
    return any(dist(trace.level(k, rest.width), held) > 3 * rest.on for k in range(since, step))
