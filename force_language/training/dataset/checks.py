"""What a trial must be, whether it is read, recorded or imported."""

import re
import unicodedata

import numpy as np

from force_language.vocabulary import AXES, DIRECTIONS, NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

RATES_HZ = (5, 50_000)
MAX_SECONDS = 300
MAX_NEWTONS = 100_000


def checked_modifier(written: str) -> str:
    modifier = " ".join(unicodedata.normalize("NFKC", written).lower().split())
    if modifier in (NO_MODIFIER, "none"):
        return NO_MODIFIER
    if not re.fullmatch(r"(?=.{2,40}$)[^\W\d_]+([ -][^\W\d_]+)*", modifier):
        raise NonverbalError(f"{written!r:.60} cannot be a modifier: use 2 to 40 letters")
    if any(word in AXES for word in modifier.split()):
        raise NonverbalError(f"{written!r} cannot be a modifier: it names a direction")
    return modifier


def checked_phrase(modifier: str, direction: str) -> Phrase:
    spelt = " ".join(sorted(direction.lower().split()))
    if spelt not in DIRECTIONS:
        raise NonverbalError(
            f"{direction!r:.60} is not a direction: use one of {', '.join(AXES)}, or two that are"
            " at right angles, such as 'down forward'"
        )
    return Phrase(checked_modifier(modifier), spelt)


def check_force(force: Array, rate_hz: float) -> None:
    if force.ndim != 2 or force.shape[1] != 3 or len(force) < 2:
        raise NonverbalError("a trial needs at least two samples of three forces")
    if not (np.abs(force) <= MAX_NEWTONS).all():
        raise NonverbalError(f"forces must be finite, and at most {MAX_NEWTONS:,} N")
    if not RATES_HZ[0] <= rate_hz <= RATES_HZ[1]:
        raise NonverbalError(
            f"its rate of {rate_hz:.3g} Hz is outside {RATES_HZ[0]} to {RATES_HZ[1]:,} Hz;"
            " times must be in seconds"
        )
    if len(force) / rate_hz > MAX_SECONDS:
        raise NonverbalError(f"it lasts longer than the limit of {MAX_SECONDS} s")


def evenly_spaced(times: Array, force: Array) -> tuple[Array, float]:
    """The force at as many even steps as it had samples, and their rate."""
    steps = np.diff(times)
    if not (np.isfinite(steps).all() and (steps >= 0).all() and steps.any()):
        raise NonverbalError("it needs at least two samples, at rising times")
    times = times - times[0]
    rate_hz = float(f"{(len(times) - 1) / times[-1]:.9g}")
    check_force(force, rate_hz)
    even = np.arange(len(times)) / rate_hz
    if np.abs(times - even).max() * rate_hz > 0.01:
        force = np.column_stack([np.interp(even, times, axis) for axis in force.T])
    return force, rate_hz
