"""Telling a payload's inertia from a push, by the base's own motion.

A push speeds the base up along the force, or does not move it. A payload lags: its force on the
sensor is opposite to the acceleration, moment by moment.
"""

from collections import deque

import numpy as np

from force_language.contacts.contact import Contact
from nonverbal_common.arrays import Array

LEAST_CHANGE = 0.05
"""Metres per second; less is the odometry's noise."""
HEAVIEST_PAYLOAD = 30.0
"""Kilograms. A force that would take more is someone holding the robot back."""
WINDOW = 20
"""Samples over which force and deceleration are averaged, since odometry is rough."""
LIKENESS = 0.9
"""The least cosine between force and deceleration. A person who resists is further off."""
LAGS = (0.0, 0.05, 0.1, 0.15, 0.2)
"""Seconds by which filtered odometry may trail the force."""


class BaseMotion:
    def __init__(self) -> None:
        self._history: deque[tuple[float, ...]] = deque(maxlen=4000)

    def add(self, received: float, velocity: Array) -> None:
        if self._history and received < self._history[-1][0]:
            self._history.clear()
        if np.isfinite(velocity).all():
            self._history.append((received, *velocity))

    def explains(self, contact: Contact) -> bool:
        if not self._history:
            return False
        times, *axes = np.array(self._history).T
        rows = np.arange(0, len(contact.force), WINDOW)
        impulses = np.add.reduceat(contact.force, rows) / contact.rate_hz
        shares = np.append(rows / len(contact.force), 1)
        edges = contact.start_received + shares * (contact.end_received - contact.start_received)
        for lag in LAGS:
            velocity = np.column_stack([np.interp(edges + lag, times, axis) for axis in axes])
            if np.linalg.norm(velocity - velocity[0], axis=1).max() < LEAST_CHANGE:
                continue
            lost = -np.diff(velocity, axis=0)
            size, change = np.linalg.norm(impulses), np.linalg.norm(lost)
            mirrored = np.vdot(impulses, lost) > LIKENESS * size * change
            if mirrored and size < HEAVIEST_PAYLOAD * change:
                return True
        return False
