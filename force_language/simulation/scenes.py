"""Labelled streams for training the contact filter: all that it must cope with is stated here.

A scene is what a person does (`touches`), on top of loads, the robot's own motion and the sensor's
faults. To mend a fault of the filter, add its kind and retrain.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from force_language.simulation import signals
from force_language.simulation.signals import RATE_HZ, add_at, direction, duration, log_uniform
from force_language.simulation.touches import KINDS, Person, Touch
from nonverbal_common.arrays import Array

STILL_FOR = 350
"""Samples after which a force that stays dead still is a load, and no longer a press."""
_KINDS, _SHARES = list(KINDS), np.array(list(KINDS.values())) / sum(KINDS.values())


class Scene:
    """`reading` is what the sensor gives at 100 Hz. The other arrays are the truth about it."""

    def __init__(
        self, rng: Generator, length: int, pushes: Sequence[Array], backgrounds: Sequence[Array]
    ) -> None:
        """`pushes` are recorded forces, and `backgrounds` untouched wrenches. Both may be empty."""
        self.human, self.bias, self._vibration = np.zeros((3, length, 6))
        self.touching, self.onset, self.on_top, self.loaded = np.zeros((4, length), bool)
        self.letting_go = np.zeros(length, bool)
        self.doubtful = np.zeros(length, bool)
        """Where what had to count as a touch was, in hindsight, as likely a release."""

        self._rng, self._length = rng, length
        self._noise = rng.choice([0.25, log_uniform(rng, 0.01, 0.3), log_uniform(rng, 0.1, 1.2)])
        self._person = Person(rng, pushes, least_sway=0.05 + self._noise / 2)
        self._has_torque = rng.random() < 0.6
        self._grip = direction(rng) * rng.choice([0, 1, 1, 1]) * log_uniform(rng, 0.03, 0.5)
        self._tool = direction(rng) * log_uniform(rng, 0.02, 0.2)
        self._offset = direction(rng) * rng.choice([rng.uniform(0, 2), log_uniform(rng, 3, 150)])
        self._offset *= rng.random() > 0.15
        self._tared = math.hypot(*self._offset) < 2.2
        self._load, self._lean, self._wakes_at = np.zeros(3), np.zeros(3), 0

        recorded = bool(backgrounds) and rng.random() < 0.3
        if recorded:
            self._replay(backgrounds[self._row(len(backgrounds))])
        else:
            self._move_robot()
        self._act()
        for start in rng.integers(length, size=rng.choice([0, 0, length // 700 + 1])):  # a cable
            self._shift_bias(start, start + duration(rng, 0.03, 0.5), direction(rng) * rng.random())
        lever = (direction(rng) * log_uniform(rng, 0.003, 0.3), self._tool, self._grip)[
            self._row(3)
        ]
        self.bias += _wrench(self._offset[None], lever)
        self.bias[:, 3:] += self._offset[::-1] * rng.choice([0, log_uniform(rng, 0.003, 0.3)])
        self.bias[:, :3] += np.outer(np.arange(length), direction(rng) * rng.uniform(0, 2e-4))
        self.reading = self._sense(noisy=rng.random() > (0.6 if recorded else 0.05))

    def _act(self) -> None:
        """Touches and loads, one after another. Some people repeat one kind of touch."""
        rng, now = self._rng, self._begin()
        habit = rng.choice(len(_KINDS), p=_SHARES) if rng.random() < 0.4 else None
        load_share = rng.choice([0, 0.2, 0.65], p=[0.45, 0.35, 0.2])
        longest_rest, hurried = rng.choice([4, 4, 4, 8, 40]), rng.random() < 0.12
        while now < self._length:
            if rng.random() < load_share:
                unload = self._load.any() and rng.random() < 0.75
                now = self._remove_load(now) if unload else self._add_load(now)
            else:
                kind = _KINDS[rng.choice(len(_KINDS), p=_SHARES) if habit is None else habit]
                usable = self._has_torque or kind is not Person.twist
                now = self._touch(now, kind(self._person) if usable else self._person.push())
            now += (
                duration(rng, 0.45, 1.5)
                if hurried
                else duration(rng, 0.8, longest_rest) + self._row(100)
            )

    def _begin(self) -> int:
        """A stream may begin under a hand or a load. Returns the row at which touches may start."""
        rng, person, tared = self._rng, self._person, self._tared
        match self._pick(at_rest=59, abruptly=4, gripping=4, in_mid_push=9, under_a_lean=24):
            case "at_rest":
                return 50 + self._row(rng.choice([400, 400, self._length * 4 // 5]))
            case "abruptly" if tared:  # a log that was cut to one push
                return self._touch(self._row(30), person.push()) + duration(rng, 1, 5)
            case "abruptly":  # exact zeros until the driver wakes, or an arm leaves a singularity
                self._wakes_at = duration(rng, 0.05, 8)
                return self._wakes_at + duration(rng, 1, 5)
            case "gripping":
                fading = signals.plateau(rng, 1, self._row(90), duration(rng, 0.01, 0.6))
                force = np.outer(fading, direction(rng) * log_uniform(rng, 0.5, 20))
            case "in_mid_push":
                force = (person.push if rng.random() < 0.8 else person.held_push)().force[-400:]
                force = force[self._row(len(force)) :]
            case _:
                held = rng.choice([duration(rng, 0.3, 5), self._row(self._length * 3 // 4) + 30])
                lean = signals.plateau(rng, 1, held, duration(rng, 0.03, 2.5))
                if rng.random() < 0.2:  # it eases off first
                    easing = signals.ramp(rng, duration(rng, 0.05, 1.5)) * rng.uniform(0.2, 0.8)
                    start = self._row(held)
                    lean *= 1 - np.interp(
                        np.arange(len(lean)), start + np.arange(len(easing)), easing, 0
                    )
                force = np.outer(lean, direction(rng) * log_uniform(rng, 3.5, 45))
                force = force if tared and rng.random() < 0.4 else person.swaying(force)
                if math.hypot(*force[0]) < 9 and held > 650 and rng.random() < 0.7:
                    self._touch(150 + self._row(held - 600), person.push())
        add_at(self.bias, 0, _wrench(force, self._grip))
        self._lean, self.letting_go[: len(force) + RATE_HZ] = force[0], True
        return len(force) + duration(rng, 1, 5)

    def _touch(self, start: int, touch: Touch) -> int:
        """Returns the row at which it is over."""
        rng, force = self._rng, touch.force
        end = start + len(force)
        if len(force) > 150 and rng.random() < 0.1:
            add_at(force, 60 + self._row(len(force) - 130), self._person.taps().force)
        if touch.twist is None:
            force = self._aimed(force)
        wrench = _wrench(force, self._grip)
        if touch.twist is not None:
            wrench[:, 3:] += touch.twist
        elif self._grip.any():
            wrench[:, 3:] += force @ rng.normal(0, log_uniform(rng, 0.005, 0.08), (3, 3))
        add_at(self.human, start, wrench)
        self.touching[start:end], self.doubtful[start:end] = True, False
        self.onset[[start + row for row in (0, *touch.onsets) if start + row < self._length]] = True
        self.on_top[start:end][touch.on_top] = True
        self._follow_touch(start, end, force)
        return end

    def _aimed(self, force: Array) -> Array:
        """Some touches take the reading to zero or to where it once was, as letting go does."""
        rng, impulse = self._rng, force.sum(axis=0)
        to_zero = -(self._offset + self._load) * rng.choice([1, rng.uniform(0.3, 1.4)])
        goal = (self._lean, self._lean, to_zero, to_zero, -self._load)[self._row(5)]
        if math.hypot(*goal) < 2.5 or not impulse.any() or rng.random() < 0.4:
            return force
        goal = goal + rng.normal(0, rng.uniform(0, 0.15) * math.hypot(*goal), 3)
        scale = math.hypot(*goal) / np.percentile(np.linalg.norm(force, axis=1), 75).clip(0.1)
        aimed: Array = force @ signals.mirror(impulse, goal) * (scale if 0.5 < scale < 3 else 1)
        return aimed

    def _follow_touch(self, start: int, end: int, force: Array) -> None:
        rng, peak = self._rng, float(np.abs(force).max())
        way = force[-100:].sum(axis=0) / (np.linalg.norm(force[-100:], axis=1).sum() + 1)
        match self._pick(nothing=66, settling=15, handover=6, inertia=8, rattle=5):
            case "settling":
                self.letting_go[end : end + 60] = True
                shift = direction(rng) if rng.random() < 0.5 else way * rng.choice([-1, 1])
                shift = shift * min(peak * rng.uniform(0.03, 0.25), 4)
                self._shift_bias(max(start, end - duration(rng, 0.1, 2)), end, shift)
            case "handover" if len(force) < 50 + self._row(200):
                weight = direction(rng) * min(peak * rng.uniform(0.2, 1), 15)
                self._shift_load(max(start, end - duration(rng, 0.03, 0.3)), end, weight)
                self._rattle(end, log_uniform(rng, 0.3, 4) * direction(rng))
            case "inertia":  # the base brakes, and the handle pushes on
                pulse = signals.plateau(rng, 5, duration(rng, 0.1, 0.4), 10)
                self._vibrate(end, np.outer(pulse, way * min(peak * rng.uniform(0.03, 0.15), 4)))
            case "rattle":
                self._rattle(end, log_uniform(rng, 0.3, 4) * direction(rng))

    def _add_load(self, start: int) -> int:
        rng, way = self._rng, direction(self._rng)
        end = start + self._step_duration()
        match kind := self._pick(step=60, shifted=10, zeroed=8, bag=11, slope=5, dropped=6):
            case "zeroed":
                self._shift_load(start, start + 1, -self._offset - self._load)
                return start + 50
            case "bag" | "slope" | "dropped":
                end, size = start + duration(rng, 0.02, 0.6), log_uniform(rng, 4, 120)
                self._shift_load(start, end, way * size)
                if kind == "dropped":
                    self._rattle(end, way * size * rng.uniform(0.2, 0.7))
                else:
                    down = way if kind == "bag" else direction(rng)
                    self._swing(start, down, min(size * rng.uniform(0.05, 0.4), 15))
                return end + 300
            case "shifted" if self._load.any():
                self._shift_load(start, end, way * math.hypot(*self._load) * rng.uniform(0.1, 0.3))
                return end + 100
        # A tool or a turn of the wrist. It is steeper than drift, and the slow ones are small.
        seconds = (end - start) / RATE_HZ
        size = max(min(log_uniform(rng, 2.5, 60), 15 / (seconds + 0.3) + 3), seconds)
        return self._press_into_load(start, end, way * size)

    def _remove_load(self, start: int) -> int:
        """The reading may miss its old level a little."""
        rng, end = self._rng, start + self._step_duration()
        miss = direction(rng) * math.hypot(*self._load) * rng.choice([0, rng.uniform(0, 0.2)])
        miss += self._load * rng.choice([0, rng.uniform(-0.15, 0.35)])
        self._shift_bias(start, end, miss - self._load)
        self._load, self.loaded[end:], self.letting_go[start : end + 50] = np.zeros(3), False, True
        return end

    def _press_into_load(self, start: int, end: int, force: Array) -> int:
        """Nothing tells a step from a steady press, until it has been still for some seconds."""
        rng = self._rng
        parts = [np.outer(signals.ramp(rng, end - start), force), np.tile(force, (STILL_FOR, 1))]
        if by_hand := rng.random() < 0.3:  # it stays for a while, and leaves the load behind
            held = np.tile(force, (duration(rng, 1, 8), 1))
            calming = np.minimum(np.linspace(rng.uniform(1, 8), 0, len(held)), 1)[:, None]
            parts.insert(1, held + calming * (self._person.swaying(held) - held))
        press = _wrench(np.vstack(parts), self._tool)
        span = slice(start, start + len(press))
        add_at(self.human, start, press)
        self._shift_load(span.stop, span.stop + 1, force)
        # Untared, a stream's first quick step may be a very steady hand letting go.
        first = not (self._tared or self.onset.any())
        self.doubtful[span] = first and not by_hand and end - start < 1.5 * RATE_HZ
        self.touching[span] = self.loaded[span] = self.onset[start] = True
        if rng.random() < 0.25:  # a sensor creeps under a load
            creep = 1 - np.exp(-np.arange(self._length) / duration(rng, 2, 20))
            add_at(self.bias, end, np.outer(creep * rng.uniform(-0.04, 0.08), press[-1]))
        if len(push := self._person.push().force) < 220 and rng.random() < 0.12:
            row = min(span.stop - len(push) - 10 - self._row(80), self._length)
            self._touch(row, Touch(push, on_top=slice(None)))
        return span.stop - 70

    def _step_duration(self) -> int:
        quick = self._rng.random() < 0.5
        return duration(self._rng, 0.01, 1) if quick else duration(self._rng, 1, 4.5)

    def _shift_load(self, start: int, end: int, force: Array) -> None:
        self._shift_bias(start, end, force)
        self._load = self._load + force
        self.loaded[start:] = True

    def _shift_bias(self, start: int, end: int, force: Array) -> None:
        wrench = _wrench(force[None], self._tool)
        add_at(self.bias, start, signals.ramp(self._rng, end - start)[:, None] * wrench)
        self.bias[end:] += wrench

    def _replay(self, run: Array) -> None:
        """A recorded background, there and back, turned and scaled."""
        rng = self._rng
        rows = self._row(2 * len(run)) + np.arange(self._length) * rng.choice([1, 1, 0.7, 1.4])
        there_and_back = np.abs(rows % (2 * len(run) - 2) - len(run) + 1)
        wrench = signals.resample(run - run[0], there_and_back) * log_uniform(rng, 0.7, 1.4)
        wrench = (wrench.reshape(-1, 3) @ signals.rotation(rng)).reshape(-1, 6)
        self.bias += uniform_filter1d(wrench, RATE_HZ // 2, axis=0)
        self._vibration += wrench - self.bias

    def _move_robot(self) -> None:
        rng, length = self._rng, self._length
        match self._pick(still=23, turning=7, wandering=14, trotting=16, swinging=6, rocking=4):
            case "turning":  # the arm hums, and its tool's weight slowly turns
                for start in rng.integers(length, size=length // 800 + 1):
                    rows = duration(rng, 2.5, 8)
                    self._shift_bias(start, start + rows, direction(rng) * rng.uniform(0.5, 3.2))
                    hum = signals.plateau(rng, rows // 3, rows // 3, rows // 3)[:, None]
                    self._vibrate(start, hum * rng.normal(0, rng.uniform(0.08, 0.4), (len(hum), 3)))
            case "wandering":
                wander = signals.coloured_noise(rng, length, log_uniform(rng, 0.15, 2))
                self._vibrate(0, wander * rng.uniform(0.1, 0.75))
            case "trotting":
                self._trot(rng.choice([0, 0, self._row(length)]))
            case "swinging":
                start = rng.choice([0, self._row(length)])
                self._swing(start, direction(rng), log_uniform(rng, 1, 9))
            case "rocking":  # as a base starts and stops
                for start in rng.integers(length, size=length // 600 + 1):
                    rock = signals.ringing(300, rng.uniform(1.5, 8), log_uniform(rng, 0.15, 0.7))
                    self._vibrate(start, np.outer(rock, direction(rng) * log_uniform(rng, 0.7, 6)))

    def _trot(self, start: int) -> None:
        rng = self._rng
        top, hertz = rng.choice([self._length, duration(rng, 6, 30)]), rng.uniform(1.4, 3.1)
        envelope = signals.plateau(rng, duration(rng, 0.01, 1) if start else 1, top, 50)
        phase = signals.wave(rng, len(envelope), hertz, rng.uniform(0, 0.05))
        force = np.outer(np.sin(phase), direction(rng))
        for harmonic in (0.5, 1, 2, 3)[: self._row(5)]:
            overtone = np.sin(harmonic * phase + rng.uniform(0, 7))
            force += np.outer(overtone, direction(rng) * rng.uniform(0, 0.5))
        force *= log_uniform(rng, 1, 36 / hertz)
        if rng.random() < 0.25:  # each footfall is a knock
            knocks = np.maximum(1 - phase % (2 * np.pi) / rng.uniform(0.4, 1), 0)
            force = force * rng.random() + np.outer(knocks, direction(rng) * rng.uniform(3, 16))
        self._vibrate(start, force * envelope[:, None])

    def _swing(self, start: int, down: Array, newtons: float) -> None:
        rng, rows = self._rng, np.arange(self._length)
        phase = signals.wave(rng, len(rows), log_uniform(rng, 0.5, 1.6))
        size = newtons * np.exp(-rows / duration(rng, 1.5, 200)) * np.minimum(rows / 20, 1)
        force = np.outer(np.sin(phase), signals.perpendicular(rng, down))
        force += np.outer(np.cos(2 * phase), down * rng.uniform(0, 0.25))
        self._vibrate(start, force * size[:, None])

    def _rattle(self, start: int, force: Array) -> None:
        hertz, seconds = log_uniform(self._rng, 4, 40), log_uniform(self._rng, 0.05, 0.4)
        self._vibrate(start, np.outer(signals.ringing(150, hertz, seconds), force))

    def _vibrate(self, start: int, force: Array) -> None:
        add_at(self._vibration, start, _wrench(force, self._tool))

    def _sense(self, noisy: bool) -> Array:
        rng, length = self._rng, self._length
        reading: Array = self.human + self.bias + self._vibration
        if noisy:
            scale = self._noise * np.repeat([1, log_uniform(rng, 0.005, 0.12)], 3)
            reading += scale * rng.standard_normal((length, 6), np.float32)
        self._corrupt(reading)
        if not self._offset.any() and rng.random() < 0.5:  # a dead band, or a simulator
            reading[np.abs(reading) < rng.uniform(0.3, 1) * np.repeat([1, 0.1], 3)] = 0
        reading[: self._wakes_at] = self.bias[: self._wakes_at] = 0

        match self._pick(fast=71, slow=20, filtered=9):
            case "slow":  # the grid joins its samples with lines
                hertz = rng.choice([50, log_uniform(rng, 3.5, 60), rng.uniform(3.5, 12)])
                ticks = np.arange(length * hertz / RATE_HZ + 2)
                jitter = rng.choice([0, 0.4]) * rng.uniform(-1, 1, len(ticks))
                rows = np.abs(ticks + jitter) * RATE_HZ / hertz
                taken = reading[np.minimum(rows.astype(int), length - 1)]
                reading = signals.resample(taken, np.interp(np.arange(length), rows, ticks))
            case "filtered":
                reading = signals.low_pass(reading, log_uniform(rng, 0.01, 0.12))
        used_axes = np.repeat([1, self._has_torque], 3)
        if rng.random() < 0.03:
            used_axes[self._row(3)] = 0
        self.human *= used_axes
        self.bias *= used_axes
        return reading * used_axes

    def _corrupt(self, reading: Array) -> None:
        rng, length, force = self._rng, self._length, reading[:, :3]
        match self._pick(sound=85, wild_readings=3, lost_samples=8, motor=2, quantised=2):
            case "wild_readings":
                for row in rng.integers(length, size=3) * (rng.random(3) > 0.1):
                    force[row] += direction(rng) * log_uniform(rng, 300, 30_000)
            case "lost_samples":
                for first in rng.integers([100, length, length, length]):
                    gap = reading[first : first + duration(rng, 0.3, 1.5)]
                    # At a high rate, the bins at its ends hold fewer samples than the others.
                    gap[[0, -1], :3] += rng.normal(0, self._noise * rng.uniform(0, 2.5), (2, 3))
                    gap[:] = np.linspace(gap[0], gap[-1], len(gap))
            case "motor":
                hum = rng.normal(0, rng.uniform(0.3, 1), (duration(rng, 1.5, 15), 3))
                add_at(force, self._row(length), hum)
            case "quantised":
                force -= force % log_uniform(rng, 0.05, 0.5)

    def _pick(self, **shares: float) -> str:
        """One of the names, each as often as its share."""
        ends = np.cumsum(list(shares.values()))
        return list(shares)[ends.searchsorted(self._rng.random() * ends[-1])]

    def _row(self, below: int) -> int:
        return int(self._rng.integers(below))


def _wrench(force: Array, lever: Array) -> Array:
    return np.hstack([force, signals.cross(lever, force)])
