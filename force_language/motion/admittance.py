"""The admittance law: a wrench in, a velocity out.

It works on four axes: x, y, z and yaw. Yaw is carried as a force on a lever and a speed on a
circle, so that one damping and one deadband serve them all.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from force_language.motion.profile import TURN_LEVER
from nonverbal_common.arrays import Array
from nonverbal_common.settings import Settings, setting

TURN_RADIUS = 0.5  # m: the force that gives 0.5 m/s gives 1 rad/s
STEEPEST_SLOPE = math.tan(math.radians(10))
ARM_SPEED_LIMIT = 0.25  # m/s

SMOOTHING = 0.04  # s
# This share of a force skips the mass. The phase lead keeps a stiff hand stable over a slow link.
FEEDTHROUGH = 0.3

SWING_SHARE = 0.15  # of the top speed
SWINGS, LONGEST_SWING = 4, 1.6  # so many reversals, at most so many seconds apart, are oscillation
MAX_DAMPING_FACTOR = 4

LINEAR, YAW = slice(0, 3), slice(3, 4)


class AdmittanceSettings(Settings):
    drive: Literal["differential", "holonomic", "arm"] = setting(
        "differential", "How the robot can move."
    )
    damping: float = setting(
        63.0, "Force for each m/s. Raise it for a slower robot.", unit="N s/m", within=(30, 5000)
    )
    mass: float = setting(
        30.0, "How heavy it feels. Raise it for smoother motion.", unit="kg", within=(5, 1000)
    )
    deadband: float = setting(
        1.0, "Forces below this move nothing. Raise it if it creeps.", unit="N", within=(0.5, 20)
    )
    max_speed: float = setting(0.5, "The top speed.", unit="m/s", within=(0.01, 1))
    max_turn_rate: float = setting(0.8, "A base's fastest turn.", unit="rad/s", within=(0.05, 2))
    max_acceleration: float = setting(
        0.8, "How fast it speeds up; twice this in rad/s² turning.", unit="m/s²", within=(0.05, 3)
    )
    max_deceleration: float = setting(
        1.5, "How hard it brakes. Lower it, and stops get longer.", unit="m/s²", within=(0.2, 5)
    )

    @model_validator(mode="after")
    def _an_arm_is_slow(self) -> "AdmittanceSettings":
        if self.drive == "arm" and self.max_speed > ARM_SPEED_LIMIT:
            raise ValueError(
                f"an arm's max_speed is at most {ARM_SPEED_LIMIT} m/s: start from guide/servo.yaml"
            )
        return self


def effort_of(wrench: Array, drive: str) -> Array:
    """The part of a wrench that this kind of robot can follow, in newtons on the four axes."""
    fx, fy, fz, _, _, tz = wrench
    if drive == "arm":  # a load's moment would tip the tool, so an arm keeps its orientation
        return np.array([fx, fy, fz, 0.0])
    twist = tz / TURN_LEVER
    if math.hypot(fx, fy, twist) < STEEPEST_SLOPE * abs(fz):  # a weight, on a sloping floor
        return np.zeros(4)
    return np.array([fx, fy, 0.0, twist] if drive == "holonomic" else [fx, 0.0, 0.0, fy + twist])


class Admittance:
    """A mass and a damper, within limits on speed and acceleration. With no force, it brakes."""

    def __init__(self, settings: AdmittanceSettings) -> None:
        self._settings = settings
        self.relax()
        self.halt()

    @property
    def twist(self) -> Array:
        """x, y and z in m/s, and yaw in rad/s."""
        return self.velocity / [1, 1, 1, TURN_RADIUS]

    def halt(self) -> None:
        """Stand still at once, whatever the limit on braking."""
        self.velocity: Array = np.zeros(4)
        self._force: Array = np.zeros(4)
        self._mass_velocity: Array = np.zeros(4)

    @property
    def unstable(self) -> bool:
        """It has gone on oscillating at the highest damping that a person could still push."""
        return bool(self.damping.max() > MAX_DAMPING_FACTOR * self._settings.damping)

    def relax(self) -> None:
        """Go back to the damping that was set."""
        self.damping: Array = np.full(4, self._settings.damping)
        self._oscillation = OscillationDetector(SWING_SHARE * self._settings.max_speed)

    def step(self, effort: Array, elapsed: float) -> None:
        oscillating = self._oscillation.update(self.velocity, elapsed)
        if oscillating[LINEAR].any():
            self.damping[LINEAR] *= 2
        # A walker's sway wags the yaw, which is no reason to make the walk heavy too.
        self.damping[3] = max(self.damping[0], self.damping[3] * (2 if oscillating[3] else 1))
        settings, size = self._settings, math.hypot(*effort)
        if size <= settings.deadband:
            self._approach(np.zeros(4), elapsed)
            self._force, self._mass_velocity = self.velocity * self.damping, self.velocity
            return
        force = effort * (1 - settings.deadband / size)
        self._force = low_pass(self._force, force, elapsed, SMOOTHING)
        steady = self._force / self.damping
        time_constant = settings.mass / settings.damping
        lagging = self._limited(low_pass(self._mass_velocity, steady, elapsed, time_constant))
        self._mass_velocity = lagging
        self._approach(self._limited(lagging + FEEDTHROUGH * (steady - lagging)), elapsed)

    def _limited(self, velocity: Array) -> Array:
        """Scaled as a whole, so that the path keeps its curvature."""
        excess = max(
            math.hypot(*velocity[:3]) / self._settings.max_speed,
            abs(velocity[3]) / (self._settings.max_turn_rate * TURN_RADIUS),
        )
        return velocity / excess if excess > 1 else velocity

    def _approach(self, target: Array, elapsed: float) -> None:
        settings, velocity = self._settings, target.copy()
        for axes in (LINEAR, YAW):
            present = self.velocity[axes]
            change = target[axes] - present
            braking = change @ present < 0
            reach = elapsed * (settings.max_deceleration if braking else settings.max_acceleration)
            if (size := math.hypot(*change)) > reach:
                velocity[axes] = present + change * reach / size
        self.velocity = velocity


class OscillationDetector:
    """Notices, for each axis, a velocity that keeps swinging about its own mean."""

    def __init__(self, amplitude: float) -> None:
        self._amplitude = amplitude
        self._mean: Array = np.zeros(4)
        self._side, self._since_swing, self._swings = np.zeros((3, 4))

    def update(self, velocity: Array, elapsed: float) -> NDArray[np.bool_]:
        """True once for each run of swings."""
        self._mean = low_pass(self._mean, velocity, elapsed, LONGEST_SWING / 2)
        swing = velocity - self._mean
        swung = (abs(swing) > self._amplitude) & (np.sign(swing) != self._side)
        self._side[swung] = np.sign(swing[swung])
        self._since_swing += elapsed
        self._swings[self._since_swing > LONGEST_SWING] = 0
        self._since_swing[swung] = 0
        self._swings += swung
        oscillating: NDArray[np.bool_] = self._swings > SWINGS
        self._swings[oscillating] = 2  # the new damping gets a cycle and a half to show
        return oscillating


def low_pass(state: Array, value: Array, elapsed: float, time_constant: float) -> Array:
    return value + (state - value) * math.exp(-elapsed / time_constant)
