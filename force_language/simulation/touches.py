"""The ways in which a person touches a robot. To teach the filter a new one, add it to `KINDS`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from force_language.simulation import signals
from force_language.simulation.signals import direction, duration, log_uniform
from nonverbal_common.arrays import Array


@dataclass(eq=False)
class Touch:
    """One contact, at 100 Hz."""

    force: Array
    onsets: list[int] = field(default_factory=list)
    """The rows at which strokes after the first begin."""
    twist: Array | None = None
    """Torque about the grip."""
    on_top: slice = field(default_factory=lambda: slice(0))
    """The rows of a push that is made on top of a resting hand."""


def trimmed(push: Array, newtons: float = 1.0) -> Array:
    """From where it first passes this force to where it last does."""
    size = np.linalg.norm(push, axis=1)
    rows = np.flatnonzero(size >= min(newtons, size.max() / 2))
    return push[rows[0] : rows[-1] + 1]


class Person:
    def __init__(self, rng: Generator, pushes: Sequence[Array], least_sway: float) -> None:
        """`pushes` are recorded ones, trimmed. With none, all are simulated.

        A hand that swayed by less than `least_sway` newtons could not be told from a load.
        """
        self.rng, self._pushes, self._least_sway = rng, pushes, least_sway
        self._strength = log_uniform(rng, 2, 7) if rng.random() < 0.1 else 1

    def push(self) -> Touch:
        rng = self.rng
        if not self._pushes or rng.random() < 0.2:
            return Touch(self._simulated_push())
        force = self._pushes[int(rng.integers(len(self._pushes)))]
        rows = np.arange(0, len(force) - 1, log_uniform(rng, 0.75, 1.33))
        force = signals.resample(force, rows)
        if rng.random() < 0.2:
            force = signals.low_pass(force, rng.uniform(0.01, 0.06))
        distortion = signals.rotation(rng) + rng.normal(0, 0.08, (3, 3))
        return Touch(force @ distortion * rng.lognormal(0, 0.25) * self._strength)

    def light_push(self) -> Touch:
        force = (self.push if self.rng.random() < 0.5 else self.press)().force
        return Touch(force * self.rng.uniform(1.7, 3) / np.linalg.norm(force, axis=1).max())

    def press(self) -> Touch:
        """Flat on top, and so short that it need not sway."""
        rng = self.rng
        rise, fall = duration(rng, 0.005, 0.6), duration(rng, 0.005, 0.6)
        envelope = signals.plateau(rng, rise, duration(rng, 0.25, 2.2), fall)
        force = np.outer(envelope, direction(rng) * log_uniform(rng, 2, 40) * self._strength)
        return Touch(self.swaying(force) if rng.random() < 0.4 else force)

    def chain(self) -> Touch:
        """Pushes in different directions, with hardly a pause between."""
        parts = [self.push().force]
        for _ in range(self.rng.integers(1, 5)):
            force = self.push().force
            force = force @ _turn(force.sum(axis=0), self._away_from(parts[-1].sum(axis=0)))
            parts.append(np.vstack([np.zeros((self.rng.integers(35), 3)), force]))
        starts = np.cumsum([len(part) for part in parts[:-1]])
        pauses = [int(part.any(axis=1).argmax()) for part in parts[1:]]
        return Touch(np.vstack(parts), (starts + pauses).tolist())

    def held_push(self) -> Touch:
        """A push that stays at its crest."""
        force = self.push().force
        way = force.sum(axis=0) / math.hypot(*force.sum(axis=0))
        crest = int((force @ way).argmax())
        held = np.tile(way * (force[crest] @ way), (duration(self.rng, 2, 25), 1))
        return Touch(np.vstack([force[:crest], self.swaying(held), force[crest:]]))

    def hold(self) -> Touch:
        """It may ease off and come back, and veer as in steering."""
        rng = self.rng
        rise, fall = duration(rng, 0.02, 1.5), duration(rng, 0.02, 2.5)
        envelope = signals.plateau(rng, rise, duration(rng, 2, 60), fall)
        for start in rng.integers(len(envelope), size=rng.integers(3)):
            change = duration(rng, 0.15, 2)
            eased = signals.plateau(rng, change, duration(rng, 0.5, 30), change)
            part = envelope[start : start + len(eased)]
            part *= 1 - rng.uniform(0.2, 0.8) * eased[: len(part)]
        way = direction(rng)
        veer = rng.choice([0, 0, 1]) * np.sin(signals.wave(rng, len(envelope), 0.06))
        ways = np.outer(np.cos(veer), way) + np.outer(np.sin(veer), signals.perpendicular(rng, way))
        return Touch(self.swaying(ways * envelope[:, None] * log_uniform(rng, 2.5, 60)))

    def guiding(self) -> Touch:
        """Long legs, each fading into the next."""
        rng = self.rng
        lengths = [duration(rng, 1.5, 12) for _ in range(rng.integers(2, 5))]
        ends, fade = np.cumsum(lengths), int(rng.choice([50, duration(rng, 0.1, 1)]))
        force, way = np.zeros((ends[-1] + fade, 3)), direction(rng)
        for end, length in zip(ends, lengths, strict=True):
            rise = signals.ramp(rng, fade)
            envelope = np.concatenate([rise, np.ones(length - fade), 1 - rise])
            signals.add_at(force, end - length, np.outer(envelope, way * log_uniform(rng, 4, 55)))
            way = self._away_from(way)
        return Touch(self.swaying(force), (ends[:-1] + fade // 2).tolist())

    def push_on_resting_hand(self) -> Touch:
        rng, push = self.rng, self.push().force
        before, after = duration(rng, 1.5, 8), duration(rng, 1, 5)
        envelope = signals.plateau(rng, duration(rng, 0.05, 1), before + len(push) + after, 30)
        weight = min(log_uniform(rng, 2, 12), np.linalg.norm(push, axis=1).max())
        force = self.swaying(np.outer(envelope, direction(rng) * weight))
        start = len(force) - 30 - after - len(push)
        signals.add_at(force, start, push)
        return Touch(force, [start], on_top=slice(start, start + len(push)))

    def twist(self) -> Touch:
        rng = self.rng
        shape = (self.press, self.press, self.hold, self.guiding, self.push)[rng.integers(5)]()
        unit = shape.force[:1500] / np.linalg.norm(shape.force, axis=1).max()
        torque = unit * log_uniform(rng, 0.5, 10)
        force = torque @ signals.rotation(rng) * rng.choice([0, rng.uniform(0, 5)])
        return Touch(force, [row for row in shape.onsets if row < len(unit)], twist=torque)

    def shake(self) -> Touch:
        rng = self.rng
        rise, fall = duration(rng, 0.02, 0.4), duration(rng, 0.02, 0.4)
        envelope = signals.plateau(rng, rise, duration(rng, 0.4, 5), fall)
        phase = signals.wave(rng, len(envelope), rng.uniform(2.3, 7), rng.uniform(0, 0.15))
        force = np.outer(np.sin(phase), direction(rng))
        force += rng.uniform(0, 0.4) * np.outer(np.cos(phase), direction(rng))
        force += rng.uniform(0, 0.5) * direction(rng)
        force *= envelope[:, None] * log_uniform(rng, 6, 50)
        return Touch(self.swaying(force) if rng.random() < 0.7 else force)

    def taps(self) -> Touch:
        """One or two."""
        rng = self.rng
        width = duration(rng, 0.02, 0.11)
        pulse = np.sin(np.pi * (np.arange(width) + 0.5) / width)
        if rng.random() < 0.5:
            pulse = np.concatenate([pulse, np.zeros(duration(rng, 0.07, 0.4)), pulse])
        return Touch(np.outer(pulse, direction(rng) * log_uniform(rng, 4, 60)))

    def swaying(self, force: Array) -> Array:
        """No hand keeps a force still: its size varies by a few percent, and mostly its aim too."""
        rng, length, manner = self.rng, len(force), self.rng.random()
        if manner < 0.4:
            hertz, t = (
                log_uniform(rng, 0.2, 0.8) * rng.uniform(0.6, 1.7, 4),
                np.arange(length) / 100,
            )
            sway = np.sin(2 * np.pi * (np.outer(t, hertz) + rng.random(4)))
            sway = sway if manner < 0.15 else sway @ rng.normal(0, 0.7, (4, 4))
        else:
            sway = signals.coloured_noise(rng, length, log_uniform(rng, 0.15, 1.5), 4)
            sway = signals.low_pass(sway, log_uniform(rng, 0.05, 0.3)) if manner < 0.7 else sway
        size = np.linalg.norm(force, axis=1, keepdims=True)
        sway *= np.clip(self._least_sway / size.mean(), log_uniform(rng, 0.03, 0.12), 0.2)
        aim = rng.choice([0, rng.uniform(0.2, 1)]) * size
        swayed: Array = force * (1 + sway[:, :1]) + aim * sway[:, 1:]
        return swayed

    def _simulated_push(self) -> Array:
        """A swell, sometimes with a second leg, and often with braking after a pause."""
        rng = self.rng
        length, way = duration(rng, 0.3, 3), direction(rng)
        peak = log_uniform(rng, 5, 40) * (100 / length) ** 0.5
        parts = [np.outer(self._swell(length), way)]
        if peak < 12 and rng.random() < 0.06:
            parts.append(np.outer(self._swell(length), signals.perpendicular(rng, way)))
        elif rng.random() < 0.5:
            braking = self._swell(round(min(length, 100) * rng.uniform(0.3, 0.7)))
            parts.append(np.zeros((rng.integers(2) * rng.integers(40), 3)))
            parts.append(np.outer(braking, -way * rng.uniform(0.1, 0.45)))
        force = peak * np.vstack(parts)
        return trimmed(self.swaying(force) if rng.random() < 0.6 else force, 0.3)

    def _swell(self, length: int) -> Array:
        phase = (np.arange(length) + 0.5) / length
        swell: Array = np.sin(np.pi * phase ** self.rng.uniform(0.5, 1.2)) ** self.rng.uniform(1, 2)
        return swell

    def _away_from(self, vector: Array) -> Array:
        """A direction at 90 degrees or more."""
        angle = np.radians([90, 180, *self.rng.uniform(85, 180, 2).tolist()])[self.rng.integers(4)]
        across = signals.perpendicular(self.rng, vector)
        way: Array = np.cos(angle) * vector / math.hypot(*vector) + np.sin(angle) * across
        return way


def _turn(vector: Array, way: Array) -> Array:
    """The mirroring that points `vector` along the unit vector `way`."""
    normal = vector / math.hypot(*vector) - way
    mirror: Array = np.eye(3) - 2 * np.outer(normal, normal) / (normal @ normal)
    return mirror


KINDS: dict[Callable[[Person], Touch], float] = {
    Person.push: 46,
    Person.light_push: 9,
    Person.press: 9,
    Person.chain: 9,
    Person.held_push: 7,
    Person.hold: 4,
    Person.guiding: 8,
    Person.push_on_resting_hand: 4,
    Person.twist: 4,
    Person.shake: 4,
    Person.taps: 5,
}
"""How often each is met in training."""
