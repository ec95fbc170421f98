"""Samples as the sensor gave them, to samples in the frame that words refer to."""

from collections import deque
from dataclasses import replace
from itertools import pairwise

import numpy as np

from force_language.recordings.frames.rotations import from_angles
from force_language.recordings.frames.settings import FrameSettings
from force_language.recordings.frames.transforms import NoTransform, Transforms
from force_language.samples import Samples, UnusedAxes
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

GRAVITY = 9.80665
BIAS_READINGS_PER_S = 2
BIAS_READINGS = 61


class Reframer:
    def __init__(self, settings: FrameSettings, transforms: Transforms) -> None:
        if settings.tool_mass and (settings.rotation or not settings.frame):
            raise NonverbalError(
                "tool_mass needs tf to tell how the wrist is turned: set frame, and no rotation"
            )
        self._settings, self._transforms = settings, transforms
        self._fixed = from_angles(settings.rotation) if settings.rotation else None
        down = np.array(settings.gravity) / np.linalg.norm(settings.gravity)
        self._weight = settings.tool_mass * GRAVITY * down
        self._source, self._unused_axes = "", UnusedAxes()
        self._biases = _TurningBias(), _TurningBias()

    def apply(self, samples: Samples) -> Samples:
        """Samples from a time with no transform are left out; if all are, it is an error."""
        settings, full_name = self._settings, self._transforms.full_name
        samples = self._unused_axes.zeroed(samples)  # a rotation would spread their NaN
        source = full_name(settings.sensor_frame or samples.frame, like=samples.frame)
        target = full_name(settings.frame or source, like=source)
        if self._fixed is None and target != source and len(samples):
            return self._through_tf(samples, source, target)
        if self._fixed is None and settings.sign == 1:
            return replace(samples, frame=target)
        turn = settings.sign * (np.eye(3) if self._fixed is None else self._fixed)
        with np.errstate(invalid="ignore", over="ignore"):
            force = samples.force @ turn.T
            torque = None if samples.torque is None else samples.torque @ turn.T
        return replace(samples, force=force, torque=torque, frame=target)

    def _through_tf(self, samples: Samples, source: str, target: str) -> Samples:
        if not source:
            raise NoTransform(
                f"no transform to {target!r:.80}: the forces name no frame. Set sensor_frame, or"
                " rotation"
            )
        if source != self._source:
            self._source, self._biases = source, (_TurningBias(), _TurningBias())
        turns = self._transforms.rotations(target, source, samples.received)
        known = ~np.isnan(turns[:, 0, 0])
        turns, received, sign = turns[known], samples.received[known], self._settings.sign
        force = self._biases[0].turn(sign * samples.force[known], turns, received, self._weight)
        torque = samples.torque
        if torque is not None:
            torque = self._biases[1].turn(sign * torque[known], turns, received, np.zeros(3))
        return Samples(samples.stamp[known], received, force, torque, target)


class _TurningBias:
    """Turns readings so that the level of rest stays put while the wrist moves.

    A tool's weight is fixed in the room, but the sensor's bias turns with the sensor, and after a
    tare it is as large as the weight. So the bias is followed in the sensor's frame, as the median
    of the last half minute, and whatever its turning would add is taken off.
    """

    def __init__(self) -> None:
        self._readings: deque[Array] = deque(maxlen=BIAS_READINGS)
        self._tick = np.nan
        self._bias = np.zeros(3)
        self._level = np.zeros(3)

    def turn(self, readings: Array, turns: Array, received: Array, weight: Array) -> Array:
        # What is no reading, all zeros included, stays as it is for the detector to drop.
        valid = (np.abs(readings) < 1e9).all(axis=1) & readings.any(axis=1)
        turns = turns[valid]
        unloaded = readings[valid] - weight @ turns
        ticks = np.floor(received[valid] * BIAS_READINGS_PER_S)
        due = np.flatnonzero(np.diff(ticks, prepend=self._tick) != 0).tolist()
        levels = np.empty_like(unloaded)
        for index, (start, end) in enumerate(pairwise([0, *due, len(ticks)])):
            if index:
                self._readings.append(unloaded[start].copy())
                bias = np.median(self._readings, axis=0)
                # A new estimate alone changes nothing: only turning from here on does.
                self._level += turns[start] @ (bias - self._bias)
                self._bias, self._tick = bias, ticks[start]
            unloaded[start:end] -= self._bias
            levels[start:end] = self._level
        turned = readings.copy()
        turned[valid] = np.einsum("nij,nj->ni", turns, unloaded) + levels
        return turned
