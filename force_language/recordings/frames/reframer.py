"""Samples as the sensor gave them, to samples in the frame that words refer to."""

from collections import deque
from dataclasses import replace
from itertools import pairwise

import numpy as np
from pydantic import field_validator

from force_language.recordings.frames.transforms import NoTransform, Transforms
from force_language.samples import Samples, UnusedAxes
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import Settings, setting

GRAVITY = 9.80665
BIAS_READINGS_PER_S = 2
BIAS_READINGS = 61


class FrameSettings(Settings):
    frame: str = setting(
        "", "The frame that words refer to, such as the robot's base. Empty: the sensor's own"
    )
    sensor_frame: str = setting(
        "", "The frame that the forces are in, where their frame id is empty or wrong"
    )
    rotation: tuple[float, ...] = setting(
        (),
        "Roll, pitch and yaw of the sensor in the frame of the words, used in place of tf",
        unit="degrees",
    )
    sign: int = setting(1, "-1 for a sensor that reads a person's push negated, otherwise 1")
    tool_mass: float = setting(
        0.0,
        "The mass beyond the sensor, whose weight is taken off as the wrist turns. Needs a frame."
        " Leave it 0 if the driver already takes it off",
        unit="kg",
        within=(0, 500),
    )
    gravity: tuple[float, ...] = setting(
        (0.0, 0.0, -1.0), "The way that gravity pulls in the frame, for a base on a wall or ceiling"
    )

    @field_validator("rotation")
    @classmethod
    def _three_angles(cls, angles: tuple[float, ...]) -> tuple[float, ...]:
        if len(angles) not in (0, 3):
            raise ValueError("give roll, pitch and yaw in degrees, such as 0,0,90")
        return angles

    @field_validator("sign")
    @classmethod
    def _plus_or_minus_one(cls, sign: int) -> int:
        if abs(sign) != 1:
            raise ValueError("give 1 or -1")
        return sign

    @field_validator("gravity")
    @classmethod
    def _a_direction(cls, gravity: tuple[float, ...]) -> tuple[float, ...]:
        if len(gravity) != 3 or not any(gravity):
            raise ValueError("give a direction as x, y and z, such as 0,0,-1")
        return gravity


class Reframer:
    def __init__(self, settings: FrameSettings, transforms: Transforms) -> None:
        if settings.tool_mass and (settings.rotation or not settings.frame):
            raise NonverbalError(
                "tool_mass needs tf to tell how the wrist is turned: set frame, and no rotation"
            )
        self._settings, self._transforms = settings, transforms
        self._fixed: Array | None = None
        if settings.rotation:
            from scipy.spatial.transform import Rotation

            self._fixed = Rotation.from_euler("xyz", settings.rotation, degrees=True).as_matrix()
        down = np.array(settings.gravity) / np.linalg.norm(settings.gravity)
        self._weight = settings.tool_mass * GRAVITY * down
        self._source, self._unused_axes = "", UnusedAxes()
        self._biases = _RotatingBias(), _RotatingBias()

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
        matrix = settings.sign * (np.eye(3) if self._fixed is None else self._fixed)
        with np.errstate(invalid="ignore", over="ignore"):
            force = samples.force @ matrix.T
            torque = None if samples.torque is None else samples.torque @ matrix.T
        return replace(samples, force=force, torque=torque, frame=target)

    def _through_tf(self, samples: Samples, source: str, target: str) -> Samples:
        if not source:
            raise NoTransform(
                f"no transform to {target!r:.80}: the forces name no frame. Set sensor_frame, or"
                " rotation"
            )
        if source != self._source:
            self._source, self._biases = source, (_RotatingBias(), _RotatingBias())
        matrices = self._transforms.rotations(target, source, samples.received)
        known = ~np.isnan(matrices[:, 0, 0])
        matrices, received, sign = matrices[known], samples.received[known], self._settings.sign
        force = self._biases[0].rotate(
            sign * samples.force[known], matrices, received, self._weight
        )
        torque = samples.torque
        if torque is not None:
            torque = self._biases[1].rotate(sign * torque[known], matrices, received, np.zeros(3))
        return Samples(samples.stamp[known], received, force, torque, target)


class _RotatingBias:
    """Rotates readings so that the reading at rest stays constant while the wrist moves.

    A tool's weight is fixed in the room, but the sensor's bias turns with the sensor, and after a
    tare it is as large as the weight. So the bias is followed in the sensor's frame, as the median
    of the last half minute, and whatever its turning would add is taken off.
    """

    def __init__(self) -> None:
        self._readings: deque[Array] = deque(maxlen=BIAS_READINGS)
        self._tick = np.nan
        self._bias = np.zeros(3)
        self._offset = np.zeros(3)

    def rotate(self, readings: Array, matrices: Array, received: Array, weight: Array) -> Array:
        # Invalid and all-zero readings pass unchanged, for the detector to drop.
        valid = (np.abs(readings) < 1e9).all(axis=1) & readings.any(axis=1)
        matrices = matrices[valid]
        unloaded = readings[valid] - weight @ matrices
        ticks = np.floor(received[valid] * BIAS_READINGS_PER_S)
        due = np.flatnonzero(np.diff(ticks, prepend=self._tick) != 0).tolist()
        offsets = np.empty_like(unloaded)
        for index, (start, end) in enumerate(pairwise([0, *due, len(ticks)])):
            if index:
                self._readings.append(unloaded[start].copy())
                bias = np.median(self._readings, axis=0)
                # Keeps the output continuous when the estimate changes.
                self._offset += matrices[start] @ (bias - self._bias)
                self._bias, self._tick = bias, ticks[start]
            unloaded[start:end] -= self._bias
            offsets[start:end] = self._offset
        rotated = readings.copy()
        rotated[valid] = np.einsum("nij,nj->ni", matrices, unloaded) + offsets
        return rotated
