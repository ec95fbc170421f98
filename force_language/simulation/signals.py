"""Random curves at 100 Hz, from which touches and disturbances are built."""

import math

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from nonverbal_common.arrays import Array

RATE_HZ = 100


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def duration(rng: Generator, shortest: float, longest: float) -> int:
    """A number of samples, between these seconds."""
    return max(round(RATE_HZ * log_uniform(rng, shortest, longest)), 1)


def direction(rng: Generator) -> Array:
    vector = rng.normal(size=3)
    return vector / math.hypot(*vector)


def perpendicular(rng: Generator, vector: Array) -> Array:
    other = direction(rng)
    other -= vector * (other @ vector) / (vector @ vector)
    return other / math.hypot(*other)


def rotation(rng: Generator) -> Array:
    """A random orthogonal matrix. Half of them mirror, which the filter cannot see."""
    first = direction(rng)
    second = perpendicular(rng, first)
    third = direction(rng)
    third -= first * (first @ third) + second * (second @ third)
    return np.array([first, second, third / math.hypot(*third)])


def mirror(vector: Array, way: Array) -> Array:
    """The reflection that points `vector` along `way`."""
    normal = vector / math.hypot(*vector) - way / math.hypot(*way)
    reflection: Array = np.eye(3) - 2 * np.outer(normal, normal) / (normal @ normal)
    return reflection


def cross(lever: Array, force: Array) -> Array:
    """The torque of each force, as one matrix product, since `np.cross` is slow."""
    x, y, z = lever
    return force @ np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]])


def ramp(rng: Generator, length: int) -> Array:
    """From 0 to 1: straight, smooth or lopsided."""
    line = np.arange(1, length + 1) / length
    if rng.random() < 0.35:
        return line
    curve: Array = (1 - np.cos(np.pi * line ** log_uniform(rng, 0.6, 1.5))) / 2
    return curve


def plateau(rng: Generator, rise: int, top: int, fall: int) -> Array:
    return np.concatenate([ramp(rng, rise), np.ones(top), 1 - ramp(rng, fall)])


def low_pass(curve: Array, seconds: float) -> Array:
    kept = math.exp(-1 / (RATE_HZ * seconds))
    smooth: Array = lfilter([1 - kept], [1, -kept], curve - curve[0], axis=0) + curve[0]
    return smooth


def coloured_noise(rng: Generator, length: int, seconds: float, columns: int = 3) -> Array:
    """Of unit variance, with this correlation time."""
    kept = math.exp(-1 / (RATE_HZ * seconds))
    kicks = rng.normal(0, math.sqrt(1 - kept**2), (length, columns))
    kicks[0] = rng.normal(size=columns)
    noise: Array = lfilter([1], [1, -kept], kicks, axis=0)
    return noise


def wave(rng: Generator, length: int, hertz: float, unsteadiness: float = 0.0) -> Array:
    """The phase of an oscillation whose frequency varies by this share."""
    pace = 1 + unsteadiness * np.sin(np.arange(length) * rng.uniform(0.005, 0.05))
    phase: Array = 2 * np.pi * (rng.random() + np.cumsum(pace) * hertz / RATE_HZ)
    return phase


def ringing(length: int, hertz: float, seconds: float) -> Array:
    """A vibration that dies away with this time constant."""
    t = np.arange(length) / RATE_HZ
    curve: Array = np.sin(2 * np.pi * hertz * t) * np.exp(-t / seconds)
    return curve


def resample(curve: Array, rows: Array) -> Array:
    """The curve at fractional rows."""
    before = np.minimum(rows.astype(int), len(curve) - 2)
    low = curve[before]
    between: Array = low + (curve[before + 1] - low) * (rows - before)[:, None]
    return between


def stretch(curve: Array, length: int, skew: float = 1.0) -> Array:
    """To this length. A skew above 1 slows the start and hurries the end."""
    return resample(curve, (np.arange(length) / length) ** skew * (len(curve) - 1))


def add_at(stream: Array, start: int, curve: Array) -> None:
    """Adds as much of the curve as fits."""
    part = stream[start : start + len(curve)]
    part += curve[: len(part)]
