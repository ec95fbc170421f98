"""Streams in which a hand eases off or lets go, where nothing may ever point the other way."""

import numpy as np
from numpy.random import Generator

from benchmarks.touch.scenes import NOISE, OFFSET, SWAY, wander
from nonverbal_common.arrays import Array

RELEASES = ("a hold", "a hold that eases off", "a lean from the start")


def release(kind: str, tared: bool, rng: Generator) -> Array:
    """(n, 6) at 100 Hz. The hand pushes along x with 5 to 40 N, and takes 0.1 to 2 s to change."""
    newtons, held, change = rng.uniform(5, 40), rng.uniform(3, 12), 0.1 * 20 ** rng.random()
    eased = max(newtons * rng.uniform(0.15, 0.6), 3)
    steps = {
        "a hold": [(3, newtons), (held, 0)],
        "a hold that eases off": [(3, newtons), (held, eased), (rng.uniform(2.5, 8), 0)],
        "a lean from the start": [(-change, newtons), (change + 0.3 * 40 ** rng.random(), 0)],
    }[kind]
    times, levels = np.cumsum([wait for wait, _ in steps]), [0, *(level for _, level in steps)]
    t = np.arange(0, times[-1] + 8, 0.01)
    force = np.clip((t[:, None] - times) / change, 0, 1) @ np.diff(levels)
    wrench = np.zeros((len(t), 6))
    wrench[:, 0] = force * (1 + SWAY * wander(rng, (len(t), 1))[:, 0])
    offset = rng.normal(size=3) * (0 if tared else OFFSET / 3**0.5)
    wrench[:, :3] += offset + rng.normal(0, NOISE, (len(t), 3))
    return wrench
