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
        self._strength = log_uniform(rng, 2, 7) if rng.random() < 0.08 else 1
        self._two_legs = 0.4 if rng.random() < 0.12 else 0.02

    def push(self) -> Touch:
        return self.two_legs() if self.rng.random() < self._two_legs else Touch(self._leg())

    def two_legs(self) -> Touch:
        """For a diagonal, some people push along one axis and then, much alike, along the other."""
        rng, first = self.rng, self._leg()
        first = signals.stretch(first, max(len(first), duration(rng, 0.5, 1.6)))
        second = signals.stretch(self._leg(), round(len(first) * rng.lognormal(0, 0.25)))
        way = self._turned(first.sum(axis=0), rng.normal(90, 12))
        second = second @ signals.mirror(second.sum(axis=0), way) * _peak(first) / _peak(second)
        start = len(first) + int(rng.choice([rng.integers(-20, 10), rng.integers(55)]))
        force = np.zeros((max(start + len(second), len(first)), 3))
        signals.add_at(force, 0, first)
        signals.add_at(force, start, second * rng.lognormal(0, 0.22))
        return Touch(force * min(log_uniform(rng, 3, 25) / _peak(force), 1))

    def grasp_and_push(self) -> Touch:
        """The hand lands lightly first, which is no stroke of its own."""
        rng, push = self.rng, self.push().force
        before = duration(rng, 0.15, 2.2)
        envelope = signals.plateau(rng, duration(rng, 0.03, 0.3), before + len(push), 10)
        weight = min(rng.uniform(0.7, 2.2), _peak(push) / 4)
        force = self.swaying(np.outer(envelope, direction(rng) * weight))
        signals.add_at(force, len(force) - 10 - len(push), push)
        return Touch(force)

    def light_push(self) -> Touch:
        force = (self.push if self.rng.random() < 0.5 else self.press)().force
        return Touch(force * self.rng.uniform(1.7, 3) / _peak(force))

    def press(self) -> Touch:
        """Flat on top, and so short that it need not sway."""
        rng = self.rng
        rise, fall = duration(rng, 0.005, 0.6), duration(rng, 0.005, 0.6)
        envelope = signals.plateau(rng, rise, duration(rng, 0.25, 3.1), fall)
        force = np.outer(envelope, direction(rng) * log_uniform(rng, 2, 40) * self._strength)
        return Touch(self.braked(self.swaying(force) if rng.random() < 0.4 else force, 0.2))

    def chain(self) -> Touch:
        """Pushes in different directions, with hardly a pause between."""
        rng = self.rng
        stroke = self.press if rng.random() < 0.15 else self.push
        parts, longest_pause = [stroke().force], rng.choice([32, 32, 32, 60])
        for _ in range(rng.integers(1, 6)):
            force = stroke().force
            force = force @ signals.mirror(
                force.sum(axis=0), self._away_from(parts[-1].sum(axis=0))
            )
            parts.append(np.vstack([np.zeros((rng.integers(longest_pause), 3)), force]))
        starts = np.cumsum([len(part) for part in parts[:-1]])
        pauses = [int(part.any(axis=1).argmax()) for part in parts[1:]]
        return Touch(np.vstack(parts), (starts + pauses).tolist())

    def held_push(self) -> Touch:
        """A push that stays at its crest."""
        force = (self.two_legs if self.rng.random() < 0.2 else self.push)().force
        way = force.sum(axis=0) / math.hypot(*force.sum(axis=0))
        crest = _crest(force)
        held = np.tile(way * (force[crest] @ way), (duration(self.rng, 1.5, 25), 1))
        return Touch(np.vstack([force[:crest], self.swaying(held), force[crest:]]))

    def hold(self) -> Touch:
        """It may ease off and come back, and veer as in steering."""
        rng = self.rng
        rise, fall = duration(rng, 0.02, 2.5), duration(rng, 0.02, 2.5)
        envelope = signals.plateau(rng, rise, duration(rng, 2, 60), fall)
        newtons = log_uniform(rng, 2.5, 60)
        lightest = min(2.2 / newtons, 0.8)
        share = np.ones(len(envelope))
        for start in rng.integers(len(envelope), size=rng.choice([0, 1, 1, 2])):
            change = duration(rng, 0.05, 2)
            eased = signals.plateau(rng, change, duration(rng, 0.5, 60), change)
            part = share[start : start + len(eased)]
            part *= 1 - rng.uniform(0.2, 0.88) * eased[: len(part)]
        envelope *= np.maximum(share, lightest)
        way = direction(rng)
        veer = rng.choice([0, 0, 1]) * np.sin(signals.wave(rng, len(envelope), 0.06))
        if rng.random() < 0.2:  # with the stride of someone who walks along
            stride = signals.wave(rng, len(envelope), rng.uniform(0.7, 1.1), 0.05)
            veer += rng.uniform(0.1, 0.6) * np.sin(stride)
            envelope *= 1 + rng.uniform(0.05, 0.4) * np.sin(2 * stride)
        ways = np.outer(np.cos(veer), way) + np.outer(np.sin(veer), signals.perpendicular(rng, way))
        return Touch(self.braked(self.swaying(ways * envelope[:, None] * newtons), 0.2))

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
        return Touch(self.braked(self.swaying(force), 0.2), (ends[:-1] + fade // 2).tolist())

    def push_on_resting_hand(self) -> Touch:
        rng, push = self.rng, self.push().force
        before, after = duration(rng, 1.5, 8), duration(rng, 1, 5)
        envelope = signals.plateau(rng, duration(rng, 0.05, 1), before + len(push) + after, 30)
        weight = min(log_uniform(rng, 2.5, 12), _peak(push))
        force = self.swaying(np.outer(envelope, direction(rng) * weight))
        start = len(force) - 30 - after - len(push)
        signals.add_at(force, start, push)
        return Touch(force, [start], on_top=slice(start, start + len(push)))

    def twist(self) -> Touch:
        rng = self.rng
        shape = (self.press, self.press, self.hold, self.guiding, self.push)[rng.integers(5)]()
        unit = shape.force[:1500] / _peak(shape.force)
        torque = unit * log_uniform(rng, 0.5, 10)
        force = torque @ signals.rotation(rng) * rng.choice([0, rng.uniform(0, 5)])
        return Touch(force, [row for row in shape.onsets if row < len(unit)], twist=torque)

    def shake(self) -> Touch:
        rng = self.rng
        rise, fall = duration(rng, 0.02, 0.4), duration(rng, 0.02, 0.4)
        envelope = signals.plateau(rng, rise, duration(rng, 0.4, 5), fall)
        hertz = rng.uniform(1.7, 7)
        phase = signals.wave(rng, len(envelope), hertz, rng.uniform(0, 0.15))
        force = np.outer(np.sin(phase), direction(rng))
        force += rng.uniform(0, 0.4) * np.outer(np.cos(phase), direction(rng))
        force += rng.uniform(0, 0.5) * direction(rng)
        force *= envelope[:, None] * log_uniform(rng, 6 if hertz > 2.5 else 15, 50)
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
        sway *= np.clip(self._least_sway / size.mean(), log_uniform(rng, 0.022, 0.12), 0.2)
        aim = rng.choice([0, rng.uniform(0.2, 1)]) * size
        swayed: Array = force * (1 + sway[:, :1]) + aim * sway[:, 1:]
        return swayed

    def braked(self, force: Array, chance: float) -> Array:
        """People often end by slowing the robot down, perhaps after a pause."""
        rng, last = self.rng, force[-150:]
        if rng.random() > chance:
            return force
        way = -last.sum(axis=0) / math.hypot(*last.sum(axis=0)) + rng.normal(0, 0.2, 3)
        swell = self._swell(round(min(len(force), 100) * rng.uniform(0.3, 0.7)))
        pause = np.zeros((rng.integers(2) * rng.integers(40), 3))
        return np.vstack([force, pause, np.outer(swell, way * _peak(last) * rng.uniform(0.1, 0.5))])

    def _leg(self) -> Array:
        """Recorded pushes are few, so each is bent, and often ends as another did."""
        rng = self.rng
        if not self._pushes or rng.random() < 0.2:
            return self._simulated_leg()
        force, other = (self._pushes[index] for index in rng.integers(len(self._pushes), size=2))
        if rng.random() < 0.4:
            head, tail = force[: _crest(force) + 1], other[_crest(other) :]
            size = math.hypot(*head[-1])
            turn = signals.mirror(tail[0], self._turned(head[-1], 3))
            force = np.vstack([head, tail @ turn * size / math.hypot(*tail[0])])
        length = round(len(force) * log_uniform(rng, 0.75, 1.33))
        force = signals.stretch(force, length, log_uniform(rng, 0.85, 1.2))
        if rng.random() < 0.2:
            force = signals.low_pass(force, rng.uniform(0.01, 0.06))
        distortion = signals.rotation(rng) + rng.normal(0, rng.uniform(0, 0.2), (3, 3))
        bent: Array = force @ distortion * rng.lognormal(0, 0.25) * self._strength
        return bent

    def _simulated_leg(self) -> Array:
        rng = self.rng
        length = duration(rng, 0.3, 3)
        peak = log_uniform(rng, 4, 40) * (100 / length) ** 0.5 * self._strength**0.5
        force = self.braked(np.outer(self._swell(length), direction(rng) * peak), 0.5)
        return trimmed(self.swaying(force) if rng.random() < 0.6 else force, 0.3)

    def _swell(self, length: int) -> Array:
        phase = (np.arange(length) + 0.5) / length
        swell: Array = np.sin(np.pi * phase ** self.rng.uniform(0.5, 1.2)) ** self.rng.uniform(1, 2)
        return swell

    def _away_from(self, vector: Array) -> Array:
        """A direction at about 90 degrees or more."""
        degrees = self.rng.choice([90, 90, 180, *self.rng.uniform(90, 180, 2)])
        return self._turned(vector, degrees + self.rng.normal(0, self.rng.uniform(1, 14)))

    def _turned(self, vector: Array, degrees: float) -> Array:
        angle, across = math.radians(degrees), signals.perpendicular(self.rng, vector)
        way: Array = math.cos(angle) * vector / math.hypot(*vector) + math.sin(angle) * across
        return way


def _peak(force: Array) -> float:
    return math.sqrt((force**2).sum(axis=1).max())


def _crest(force: Array) -> int:
    """The row at which it is strongest along its impulse."""
    return int((force @ force.sum(axis=0)).argmax())


KINDS: dict[Callable[[Person], Touch], float] = {
    Person.push: 46,
    Person.light_push: 8,
    Person.grasp_and_push: 3,
    Person.press: 10,
    Person.chain: 7,
    Person.held_push: 11,
    Person.hold: 9,
    Person.guiding: 7,
    Person.push_on_resting_hand: 4,
    Person.twist: 4,
    Person.shake: 4,
    Person.taps: 5,
}
"""How often each is met in training."""
