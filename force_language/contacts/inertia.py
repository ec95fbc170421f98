"""Telling a payload's inertia from a push, by the base's own motion.

A push speeds the base up along the force, or does not move it. A payload lags: its force on the
sensor is opposite to the acceleration, so its impulse mirrors the change of velocity.
"""

from collections import deque

import numpy as np

from force_language.contacts.contact import Contact
from nonverbal_common.arrays import Array

LEAST_CHANGE = 0.05
"""Metres per second; less is the odometry's noise."""
HEAVIEST_PAYLOAD = 30.0
"""Kilograms. A force that would take more is someone holding the robot back."""
LIKENESS = 0.95
"""The least cosine between force and deceleration. A person who resists is further off."""
LAGS = (0.0, 0.1, 0.2)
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
        during = np.linspace(contact.start_received, contact.end_received, len(contact.force))
        impulse = np.cumsum(contact.force, axis=0) / contact.rate_hz
        for lag in LAGS:
            velocity = np.column_stack([np.interp(during + lag, times, axis) for axis in axes])
            lost = velocity[0] - velocity
            if np.linalg.norm(lost, axis=1).max() < LEAST_CHANGE:
                continue
            size, change = np.linalg.norm(impulse), np.linalg.norm(lost)
            mirrored = np.vdot(impulse, lost) > LIKENESS * size * change
            if mirrored and size < HEAVIEST_PAYLOAD * change:
                return True
        return False
