"""The scenes that are scored. They share no code with the simulator that trains the filter."""

from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.touch.data import UNTOUCHED, Split
from force_language.simulation.touches import trimmed
from force_language.vocabulary import DIRECTIONS, unit_vector
from nonverbal_common.arrays import Array

SCENES = ("still", "moving", "turning", "wandering", "held", "guided", "chained")
PER_STREAM, NOISE, OFFSET, SWAY, FADE = 6, 0.25, 30.0, 0.06, 50


@dataclass
class Stream:
    wrench: Array
    """(n, 6) at 100 Hz."""
    pushes: list[tuple[float, float, str]] = field(default_factory=list)
    """The start, end and direction of each."""


def streams(scene: str, data: Split, rng: Generator, peak: float | None = None) -> list[Stream]:
    """Every push once, a few to a stream. `peak` scales them all to so many newtons."""
    left = [data.trials[index] for index in rng.permutation(len(data.trials))]
    pushes = [(trimmed(trial.force), trial.phrase.direction) for trial in left]
    if peak:
        pushes = [(f * peak / np.linalg.norm(f, axis=1).max(), way) for f, way in pushes]
    if scene == "held":
        pushes = [(_held(force, rng), way) for force, way in pushes]
    if scene == "guided":
        pushes = [_leg(rng) for _ in pushes]
    made = []
    while pushes:
        group = [pushes.pop()]
        while len(group) < PER_STREAM:
            last = unit_vector(group[-1][1])
            any_way = scene not in ("guided", "chained")
            fits = (i for i, p in enumerate(pushes) if any_way or unit_vector(p[1]) @ last < 1e-6)
            if (index := next(fits, None)) is None:
                break
            group.append(pushes.pop(index))
        made.append(_lay_out(scene, group, data, rng))
    return made


def _lay_out(scene: str, pushes: list[tuple[Array, str]], data: Split, rng: Generator) -> Stream:
    gap = {"guided": (-FADE, -FADE + 1), "chained": (0, 31)}.get(scene, (200, 400))
    gaps = [rng.integers(200, 400), *rng.integers(*gap, len(pushes) - 1)]
    ends = np.cumsum([len(force) + rest for (force, _), rest in zip(pushes, gaps, strict=True)])
    stream = Stream(_background(scene, ends[-1] + 300, data, rng))
    for (force, way), end in zip(pushes, ends, strict=True):
        stream.wrench[end - len(force) : end, :3] += force
        stream.pushes.append(((end - len(force)) / 100, end / 100, way))
    return stream


def _background(scene: str, length: int, data: Split, rng: Generator) -> Array:
    wrench = np.zeros((length, 6))
    if runs := {"moving": data.moving, "turning": data.turning}.get(scene):
        run = runs[rng.integers(len(runs))][UNTOUCHED]
        wrench += np.resize(np.vstack([run, run[::-1]]), wrench.shape)
    else:
        wrench[:, :3] = rng.normal(0, NOISE, (length, 3))
    if scene == "wandering":
        wrench[:, :3] += 0.5 * wander(rng, (length, 3))
    way = rng.normal(size=3)
    wrench[:, :3] += OFFSET * way / np.linalg.norm(way)
    return wrench


def wander(rng: Generator, shape: tuple[int, int]) -> Array:
    """Of size 1, with a correlation time of 0.5 s."""
    kept = np.exp(-1 / 50)
    noise: Array = lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=shape), axis=0)
    return noise


def _held(force: Array, rng: Generator) -> Array:
    way = force.sum(axis=0) / np.linalg.norm(force.sum(axis=0))
    crest = (force @ way).argmax()
    hold = way * (force[crest] @ way) * (1 + SWAY * wander(rng, (rng.integers(300, 2500), 1)))
    return np.vstack([force[:crest], hold, force[crest:]])


def _leg(rng: Generator) -> tuple[Array, str]:
    way, rows = str(rng.choice(DIRECTIONS)), np.arange(rng.integers(200, 1200) + FADE)
    envelope = np.minimum(np.minimum(rows, rows[::-1]) / FADE, 1)[:, None]
    aim = unit_vector(way) + SWAY * wander(rng, (len(rows), 3))
    return rng.uniform(5, 40) * envelope * aim, way
