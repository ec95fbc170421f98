"""A simulated person: a hand on a spring and a damper, and a walk that leads it along a path."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nonverbal_common.arrays import Array

STRIDE_HZ = 0.9
SWAY = 0.015  # m to each side once a stride, and half as much to and fro with each step
EASING = 0.5  # s to get up to speed, or to stop


@dataclass
class Hand:
    """It pulls the grip toward `target`, on the floor plan. It bears no weight."""

    target: Array
    stiffness: float = 300.0
    """N/m"""
    damping: float = 30.0
    """N s/m"""
    max_force: float = 45.0
    """N. Much more would tip a Jackal over."""
    velocity: Array | float = 0.0
    """The target's own, in m/s."""

    def force(self, grip: Array, grip_velocity: Array) -> Array:
        pull: Array = self.stiffness * (self.target - grip)
        pull += self.damping * (self.velocity - grip_velocity)
        return pull / max(1.0, float(np.hypot(*pull)) / self.max_force)


class Walk:
    """Moves a hand along a path. The walker sways, and waits for a robot that lags."""

    def __init__(self, path: ArrayLike, hand: Hand, speed: float = 0.3) -> None:
        self.path, self.hand, self.speed = np.asarray(path, float), hand, speed
        legs = np.linalg.norm(np.diff(self.path, axis=0), axis=1)
        self._distances = np.concatenate([[0.0], np.cumsum(legs)])
        self._walked = self._pace = self._time = 0.0
        hand.target = self.path[0]

    @property
    def done(self) -> bool:
        return bool(self._walked >= self._distances[-1])

    def advance(self, seconds: float, grip: Array) -> None:
        strain = self.hand.stiffness * np.hypot(*(self.hand.target - grip)) / self.hand.max_force
        wanted = 0.0 if self.done else float(np.clip(4 * (1 - strain), 0, 1))
        self._pace += (wanted - self._pace) * seconds / EASING
        self._walked += self._pace * self.speed * seconds
        self._time += seconds

        ahead = self._point(self._walked + 0.1) - self._point(self._walked - 0.1)
        ahead /= max(float(np.hypot(*ahead)), 1e-9)
        phase = 2 * np.pi * STRIDE_HZ * self._time
        sway = np.sin(phase) * np.array([-ahead[1], ahead[0]]) + np.sin(2 * phase) * ahead / 2
        target = self._point(self._walked) + SWAY * self._pace * sway
        self.hand.target, self.hand.velocity = target, (target - self.hand.target) / seconds

    def _point(self, distance: float) -> Array:
        return np.array([np.interp(distance, self._distances, axis) for axis in self.path.T])


def figure_of_eight(start: Array, radius: float = 0.9) -> Array:
    """A circle to the left and one to the right, for a robot that faces along x."""
    angle = np.linspace(0, 2 * np.pi, 73)
    left = radius * np.column_stack([np.sin(angle), 1 - np.cos(angle)])
    return start + np.concatenate([left, left[1:] * [1, -1]])


def through_the_door(start: Array) -> Array:
    """From the middle of the room, with a bend each way."""
    return np.array([start, (0.8, 0.0), (1.7, 0.9), (3.8, 0.9)])


PATHS = {"figure_of_eight": figure_of_eight, "door": through_the_door}
