"""Labelled streams for training the contact filter: all that it must cope with is stated here.

A scene is what a person does (`touches`), on top of loads, the robot's own motion and the sensor's
faults. To mend a fault of the filter, add its kind and retrain.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from force_language.simulation import signals
from force_language.simulation.signals import RATE_HZ, add_at, direction, duration, log_uniform
from force_language.simulation.touches import KINDS, Person, Touch
from nonverbal_common.arrays import Array

STILL_FOR = 250
"""Samples after which a force that stays dead still is a load, and no longer a press."""
_KINDS, _SHARES = list(KINDS), np.array(list(KINDS.values())) / sum(KINDS.values())


class Scene:
    """`reading` is what the sensor gives at 100 Hz. The other arrays are the truth about it."""

    def __init__(
        self, rng: Generator, length: int, pushes: Sequence[Array], backgrounds: Sequence[Array]
    ) -> None:
        """`pushes` are recorded forces, and `backgrounds` untouched wrenches. Both may be empty."""
        self._rng, self._length = rng, length
        self._noise = rng.choice([0.25, log_uniform(rng, 0.01, 0.3), log_uniform(rng, 0.1, 1.2)])
        self._person = Person(rng, pushes, least_sway=0.05 + self._noise / 2)
        self.human, self.bias, self._vibration = np.zeros((3, length, 6))
        self.touching, self.onset, self.on_top, self.loaded, self.letting_go = np.zeros(
            (5, length), bool
        )
        self.doubtful = np.zeros(length, bool)
        """Where what had to count as a touch was, in hindsight, as likely a release."""
        self._asleep = 0
        self._has_torque = rng.random() < 0.6
        self._grip = direction(rng) * rng.choice([0, 1, 1, 1]) * log_uniform(rng, 0.03, 0.5)
        self._tool = direction(rng) * log_uniform(rng, 0.02, 0.2)
        self._offset = direction(rng) * rng.choice([rng.uniform(0, 2), log_uniform(rng, 3, 150)])
        self._offset *= rng.random() > 0.15
        self._load = np.zeros(3)

        self._move_robot(backgrounds)
        self._act()
        self.bias += np.append(self._offset, self._offset[::-1] * log_uniform(rng, 0.003, 0.3))
        self.reading = self._sense()

    def _act(self) -> None:
        rng = self._rng
        now = self._begin()
        habit = rng.choice(len(_KINDS), p=_SHARES) if rng.random() < 0.4 else None
        load_share = rng.choice([0, 0.2, 0.65], p=[0.45, 0.35, 0.2])
        longest_rest = rng.choice([4, 4, 4, 8, 40])
        while now < self._length:
            if rng.random() < load_share:
                now = self._change_load(now)
            else:
                kind = _KINDS[rng.choice(len(_KINDS), p=_SHARES) if habit is None else habit]
                usable = self._has_torque or kind is not Person.twist
                now = self._touch(now, kind(self._person) if usable else self._person.push())
            now += duration(rng, 0.8, longest_rest) + rng.integers(100)

    def _begin(self) -> int:
        """A stream may begin under a hand or a load. Returns the row at which touches may start."""
        rng, person, start = self._rng, self._person, self._rng.random()
        tared = math.hypot(*self._offset) < 2
        if start < 0.04 and tared:
            return self._touch(rng.integers(30), person.push()) + duration(rng, 1, 5)
        if start < 0.04:  # exact zeros until the driver wakes, or an arm leaves a singularity
            self._asleep = duration(rng, 0.05, 8)
            return self._asleep + duration(rng, 1, 5)
        if start < 0.66:
            return duration(rng, 0.4, 5)
        if start < 0.7:  # a gripper takes up its load
            fading = signals.plateau(rng, 1, rng.integers(90), duration(rng, 0.01, 0.6))
            force = np.outer(fading, direction(rng) * log_uniform(rng, 0.5, 10))
        elif start < 0.79:
            force = person.push().force
            force = force[rng.integers(len(force)) :]
        else:
            lean = signals.plateau(rng, 1, rng.integers(40, 1000), duration(rng, 0.03, 2.5))
            force = np.outer(lean, direction(rng) * log_uniform(rng, 3.5, 40))
            force = force if tared and rng.random() < 0.4 else person.swaying(force)
            if math.hypot(*force[0]) < 9 and len(force) > 550 and rng.random() < 0.7:
                self._touch(rng.integers(150, len(force) - 350), person.push())
        add_at(self.bias, 0, self._wrench(force, self._grip))
        self.letting_go[max(len(force) - 100, 0) : len(force) + RATE_HZ] = True
        return len(force) + duration(rng, 1, 5)

    def _touch(self, start: int, touch: Touch) -> int:
        """Returns the row at which it is over."""
        rng, force = self._rng, touch.force
        end = start + len(force)
        if len(force) > 150 and rng.random() < 0.1:
            taps = self._person.taps().force
            add_at(force, rng.integers(60, len(force) - 70), taps)
        wrench = self._wrench(force, self._grip)
        if touch.twist is not None:
            wrench[:, 3:] += touch.twist
        elif self._grip.any():
            wrench[:, 3:] += force @ rng.normal(0, log_uniform(rng, 0.005, 0.08), (3, 3))
        add_at(self.human, start, wrench)
        self.touching[start:end] = True
        self.onset[[start + row for row in (0, *touch.onsets) if start + row < self._length]] = True
        self.on_top[start:end][touch.on_top] = True

        aftermath, peak = rng.random(), float(np.abs(force).max())
        if aftermath < 0.1:  # the reading settles beside where it began
            shift = direction(rng) * min(peak * rng.uniform(0.03, 0.25), 4)
            self._shift_bias(max(start, end - duration(rng, 0.1, 2)), end, shift)
        elif aftermath < 0.28 and len(force) < rng.integers(
            50, 250
        ):  # a tool is taken, or handed over
            weight = direction(rng) * min(peak * rng.uniform(0.2, 1), 15)
            self._shift_load(max(start, end - duration(rng, 0.03, 0.3)), end, weight)
            self._rattle(end)
        elif 0.28 < aftermath < 0.36:  # the base brakes, and the handle's inertia pushes on
            inertia = signals.plateau(rng, 5, duration(rng, 0.1, 0.4), 10)
            way = force[-100:].sum(axis=0) / (np.abs(force[-100:]).sum() + 1)
            self._vibrate(end, np.outer(inertia, way * min(peak * rng.uniform(0.03, 0.15), 4)))
        elif aftermath > 0.95:
            self._rattle(end)
        return end

    def _change_load(self, start: int) -> int:
        """A tool, a bag, a slope, a turn of the wrist or a zeroed driver; or the end of one."""
        rng, kind = self._rng, self._rng.random()
        end = start + duration(rng, *((0.01, 1), (0.7, 3.5))[rng.integers(2)])
        size, way = log_uniform(rng, 2.5, 60), direction(rng)
        if self._load.any() and kind < 0.75:
            miss = way * math.hypot(*self._load) * rng.choice([0, rng.uniform(0, 0.2)])
            miss -= self._load * rng.choice([0, rng.uniform(-0.15, 0.35)])
            self._shift_bias(start, end, -self._load - miss)
            self._load, self.loaded[end:], self.letting_go[start : end + 50] = 0 * way, False, True
            return end
        kind = rng.random()
        if kind < 0.08:
            self._shift_load(start, start + 1, -self._offset - self._load)
            return start + 50
        if kind < 0.3:
            end, size = start + duration(rng, 0.02, 0.6), log_uniform(rng, 4, 120)
            self._shift_load(start, end, way * size)
            if kind < 0.24:
                down = way if kind < 0.19 else direction(rng)  # a bag, or a slope under one
                self._swing(start, down, min(size * rng.uniform(0.05, 0.4), 15))
            else:
                self._rattle(end, way * size * rng.uniform(0.2, 0.7))
            return end + 300
        if kind < 0.4 and self._load.any():
            self._shift_load(start, end, way * math.hypot(*self._load) * rng.uniform(0.1, 0.3))
            return end + 100
        size = max(min(size, 1500 / (end - start + 30) + 3), 1.3 * (end - start) / RATE_HZ)
        return self._press_into_load(start, end, way * size)

    def _press_into_load(self, start: int, end: int, force: Array) -> int:
        """Nothing tells a step from a steady press, until it has been still for some seconds."""
        rng = self._rng
        parts = [np.outer(signals.ramp(rng, end - start), force), np.tile(force, (STILL_FOR, 1))]
        if rng.random() < 0.3:  # the hand stays for a while, and leaves the load behind
            held = np.tile(force, (duration(rng, 1, 8), 1))
            calming = np.minimum(np.linspace(rng.uniform(1, 8), 0, len(held)), 1)[:, None]
            parts.insert(1, held + calming * (self._person.swaying(held) - held))
        press = self._wrench(np.vstack(parts), self._tool)
        span = slice(start, start + len(press))
        add_at(self.human, start, press)
        self._shift_load(span.stop - 1, span.stop, force)
        self.human[span.stop - 1 : span.stop] = 0
        # At a stream's start, a quick step may be a very steady hand letting go.
        self.doubtful[span] = len(parts) == 2 and end - start < RATE_HZ and not self.onset.any()
        self.touching[span] = self.loaded[span] = self.onset[start] = True
        return span.stop - 70

    def _shift_load(self, start: int, end: int, force: Array) -> None:
        self._shift_bias(start, end, force)
        self._load = self._load + force
        self.loaded[start:] = True

    def _shift_bias(self, start: int, end: int, force: Array) -> None:
        ramp = signals.ramp(self._rng, end - start)
        wrench = self._wrench(force[None], self._tool)
        add_at(self.bias, start, ramp[:, None] * wrench)
        self.bias[end:] += wrench

    def _move_robot(self, backgrounds: Sequence[Array]) -> None:
        rng, length = self._rng, self._length
        motion = rng.random()
        self._recorded = motion < 0.3 and bool(backgrounds)
        if self._recorded:
            run = backgrounds[rng.integers(len(backgrounds))]
            rows = rng.integers(2 * len(run)) + np.arange(length) * rng.choice([1, 1, 0.7, 1.4])
            there_and_back = np.abs(rows % (2 * len(run) - 2) - len(run) + 1)
            wrench = signals.resample(run - run[0], there_and_back) * log_uniform(rng, 0.7, 1.4)
            self.bias += (wrench.reshape(-1, 3) @ signals.rotation(rng)).reshape(-1, 6)
        elif motion < 0.38:  # the arm moves, and the tool's weight slowly turns
            for start in rng.integers(length, size=length // 800 + 1):
                rows = duration(rng, 2.5, 8)
                self._shift_bias(start, start + rows, direction(rng) * rng.uniform(0.5, 3.2))
                hum = signals.plateau(rng, rows // 3, rows // 3, rows // 3)[:, None]
                self._vibrate(start, hum * rng.normal(0, rng.uniform(0, 0.4), (len(hum), 3)))
        elif motion < 0.51:
            wander = signals.coloured_noise(rng, length, log_uniform(rng, 0.2, 1.5))
            self.bias += self._wrench(wander * rng.uniform(0.1, 0.8), self._tool)
        elif motion < 0.67:
            self._trot(rng.choice([0, 0, rng.integers(length)]))
        elif motion < 0.73:
            self._swing(
                rng.choice([0, rng.integers(length)]), direction(rng), log_uniform(rng, 1, 9)
            )
        elif motion < 0.77:  # a base rocks as it starts and stops
            for start in rng.integers(length, size=length // 600 + 1):
                rocking = signals.ringing(300, rng.uniform(1.5, 8), log_uniform(rng, 0.15, 0.7))
                self._vibrate(start, np.outer(rocking, direction(rng) * log_uniform(rng, 0.7, 6)))
        self.bias[:, :3] += np.outer(np.arange(length), direction(rng) * rng.uniform(0, 2e-4))

    def _trot(self, start: int) -> None:
        rng = self._rng
        top = rng.choice([self._length, duration(rng, 6, 30)])
        envelope = signals.plateau(rng, duration(rng, 0.01, 1) if start else 1, top, 50)
        hertz = rng.uniform(1.4, 3.1)
        phase = signals.wave(rng, len(envelope), hertz, rng.uniform(0, 0.05))
        force = np.outer(np.sin(phase), direction(rng))
        for harmonic in (0.5, 1, 2, 3)[: rng.integers(5)]:
            overtone = np.sin(harmonic * phase + rng.uniform(0, 7))
            force += np.outer(overtone, direction(rng) * rng.uniform(0, 0.5))
        self._vibrate(start, force * envelope[:, None] * log_uniform(rng, 1, 30 / hertz))

    def _swing(self, start: int, down: Array, newtons: float) -> None:
        rng, length = self._rng, self._length
        phase = signals.wave(rng, length, log_uniform(rng, 0.5, 1.6))
        size = newtons * np.exp(-np.arange(length) / duration(rng, 1.5, 200))
        force = np.outer(np.sin(phase), signals.perpendicular(rng, down))
        force += np.outer(np.cos(2 * phase), down * rng.uniform(0, 0.25))
        self._vibrate(start, force * (size * np.minimum(np.arange(length) / 20, 1))[:, None])

    def _rattle(self, start: int, force: Array | None = None) -> None:
        rng = self._rng
        force = direction(rng) * log_uniform(rng, 0.3, 4) if force is None else force
        curve = signals.ringing(150, log_uniform(rng, 4, 40), log_uniform(rng, 0.05, 0.4))
        self._vibrate(start, np.outer(curve, force))

    def _vibrate(self, start: int, force: Array) -> None:
        add_at(self._vibration, start, self._wrench(force, self._tool))

    def _sense(self) -> Array:
        rng, length = self._rng, self._length
        reading: Array = self.human + self.bias + self._vibration
        if rng.random() > (0.6 if self._recorded else 0.05):
            scale = self._noise * np.repeat([1, log_uniform(rng, 0.005, 0.12)], 3)
            reading += scale * rng.standard_normal((length, 6), np.float32)
        self._corrupt(reading)
        reading[: self._asleep] = self.bias[: self._asleep] = 0

        bandwidth = rng.random()
        if bandwidth < 0.2:  # a slow sensor, which the grid interpolates
            period = RATE_HZ / rng.choice([50, log_uniform(rng, 3.5, 60), rng.uniform(3.5, 12)])
            jitter = rng.choice([0, 0.4]) * rng.uniform(-1, 1, int(length / period) + 3)
            rows = period * np.abs(np.arange(len(jitter)) + jitter)
            taken = reading[np.minimum(rows.astype(int), length - 1)]
            reading = signals.resample(
                taken, np.interp(np.arange(length), rows, np.arange(len(rows)))
            )
        elif bandwidth < 0.29:
            reading = signals.low_pass(reading, log_uniform(rng, 0.01, 0.12))
        live = np.repeat([1, self._has_torque], 3)
        if rng.random() < 0.03:
            live[rng.integers(3)] = 0
        self.human *= live
        self.bias *= live
        return reading * live

    def _corrupt(self, reading: Array) -> None:
        rng, length = self._rng, self._length
        fault, start = rng.random(), rng.integers(1, length - 1)
        span = slice(start, start + duration(rng, 1.5, 15))
        if fault < 0.03:  # wild readings
            for row in rng.integers(length, size=3) * (rng.random(3) > 0.1):
                reading[row, :3] += direction(rng) * log_uniform(rng, 300, 30_000)
        elif fault < 0.09:  # lost samples, which the grid bridges with a line
            for first in rng.integers(length - 150, size=3):
                gap = reading[first : first + duration(rng, 0.2, 1.4)]
                gap[:] = np.linspace(gap[0], gap[-1], len(gap))
        elif fault < 0.11:  # a motor starts
            reading[span, :3] += rng.normal(0, rng.uniform(0.3, 1), reading[span, :3].shape)
        elif fault < 0.13:
            reading[:, :3] -= reading[:, :3] % log_uniform(rng, 0.05, 0.5)

    @staticmethod
    def _wrench(force: Array, lever: Array) -> Array:
        return np.hstack([force, signals.cross(lever, force)])
