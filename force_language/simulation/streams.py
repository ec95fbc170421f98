"""Simulated pushes, and streams of pushes as a sensor would report them. No real data is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from force_language.samples import Samples
from force_language.vocabulary import DIRECTIONS, MODIFIERS, NO_MODIFIER, Phrase, unit_vector
from nonverbal_common.arrays import Array

PUSH_RATE_HZ = 100.0
EPOCH = 1.7e9

# Peak (N), duration (s), and the braking lobe as a share of the peak.
MANNERS = {
    NO_MODIFIER: (14.0, 1.3, 0.2),
    "slightly": (6.0, 0.9, 0.0),
    "greatly": (22.0, 1.5, 0.25),
    "smoothly": (9.0, 2.0, 0.0),
    "sharply": (30.0, 0.6, 0.4),
    "slowly": (5.0, 2.8, 0.0),
    "quickly": (26.0, 0.7, 0.4),
    "lightly": (6.0, 1.6, 0.0),
    "significantly": (20.0, 1.6, 0.2),
    "softly": (5.5, 1.9, 0.0),
    "harshly": (34.0, 0.8, 0.35),
    "gradually": (7.0, 2.6, 0.0),
    "immediately": (24.0, 0.7, 0.35),
}


@dataclass(frozen=True, eq=False)
class Stream:
    samples: Samples
    t: Array
    """(n,) seconds from the first sample."""
    spans: list[tuple[float, float]]
    """Where each push lies in `t`."""


def random_phrases(count: int, seed: int = 0) -> list[Phrase]:
    rng = np.random.default_rng(seed)
    modifiers = rng.choice([NO_MODIFIER, *MODIFIERS], count).tolist()
    return list(map(Phrase, modifiers, rng.choice(DIRECTIONS, count).tolist()))


def simulate_push(phrase: Phrase, rng: np.random.Generator, rate_hz: float = PUSH_RATE_HZ) -> Array:
    """(n, 3) newtons: a swell that peaks early, then braking, with a hand's tremor and aim."""
    peak, duration, braking = MANNERS[phrase.modifier]
    peak, duration = np.array([peak, duration]) * rng.lognormal(0, 0.08, 2)
    t = np.arange(0, duration * (1.5 if braking else 1), 1 / rate_hz)
    phase = t / duration
    swell = np.sin(np.pi * np.minimum(phase, 1) ** 0.75)
    brake = np.sin(2 * np.pi * np.maximum(phase - 1, 0))
    aim = unit_vector(phrase.direction) + rng.normal(0, 0.04, 3)
    tremor = np.sin(2 * np.pi * (np.outer(t, rng.uniform(6, 11, 3)) + rng.random(3)))
    force: Array = (peak * (swell - braking * brake))[:, None] * (aim + 0.03 * tremor)
    return force


def lay_out(
    pushes: Sequence[Array],
    seed: int = 0,
    *,
    rate_hz: float = PUSH_RATE_HZ,
    noise: float = 0.1,
    offset: float = 20.0,
    drift: float = 0.005,
    gap: tuple[float, float] = (2.0, 4.0),
) -> Stream:
    """Pushes sampled at 100 Hz, with `gap` seconds of rest before, between and after them.

    `noise` is newtons per axis and sample. `offset` (N) and `drift` (N/s) point anywhere.
    """
    rng = np.random.default_rng(seed)
    rests = np.round(rng.uniform(*gap, len(pushes) + 1) * PUSH_RATE_HZ).astype(int)
    lengths = np.array([len(push) for push in pushes], dtype=int)
    starts = np.cumsum(rests[:-1] + lengths) - lengths
    clean = np.zeros((rests.sum() + lengths.sum(), 3))
    for start, push in zip(starts, pushes, strict=True):
        clean[start : start + len(push)] = push

    t = np.arange(round(len(clean) / PUSH_RATE_HZ * rate_hz)) / rate_hz
    rows = np.arange(len(clean))
    force = np.column_stack([np.interp(t * PUSH_RATE_HZ, rows, axis) for axis in clean.T])
    ways = rng.normal(size=(2, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    force += offset * ways[0] + np.outer(t, drift * ways[1]) + rng.normal(0, noise, force.shape)
    spans = np.column_stack([starts, starts + lengths]) / PUSH_RATE_HZ
    samples = Samples(EPOCH + t, EPOCH + t, force, frame="sensor")
    return Stream(samples, t, [(start, end) for start, end in spans.tolist()])


def simulate_stream(phrases: Sequence[Phrase], seed: int = 0, **sensor: Any) -> Stream:
    """A simulated push for each phrase, laid out with the options of `lay_out`."""
    rng = np.random.default_rng(seed)
    return lay_out([simulate_push(phrase, rng) for phrase in phrases], seed, **sensor)
