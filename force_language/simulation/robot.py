"""A four-wheeled base with a handle on a force-torque sensor, in MuJoCo."""

import math
from pathlib import Path

import mujoco
import numpy as np

from force_language.simulation.hand import Hand, Walk
from force_language.simulation.room import WALL_THICKNESS, WALLS
from nonverbal_common.arrays import Array

PERIOD = 0.01  # of the sensor, and of `step`
SENSOR_FRAME = "handle"
SENSOR_POSITION = (0.22, 0.0, 0.17)  # in base_link, with the same axes
GRIP = (0.0, 0.0, 0.1)  # from the sensor

WHEEL_RADIUS = 0.098
# Skid steering turns as if the wheels were further apart than they are.
EFFECTIVE_TRACK = 0.376 * 1.5
COMMAND_TIMEOUT = 0.5  # as in the Jackal's velocity mux

# An industrial six-axis sensor, in newtons and newton metres.
SENSOR_SCALE = np.repeat([1.0, 0.04], 3)
NOISE, OFFSET = 0.1, 10.0
DRIFT = 0.01  # of a random walk, after one second


class SimulatedRobot:
    """Set what acts on it, and call `step`. The same seed and calls give the same run."""

    def __init__(
        self, seed: int = 0, *, walls: bool = True, bag_mass: float = 0.0, slope: float = 0.0
    ) -> None:
        """`bag_mass` in kg hangs from the handle. `slope` in radians rises ahead."""
        self.hand: Hand | None = None
        self.walk: Walk | None = None
        """Leads `hand`, and lets go at the end of its path."""
        self.push = np.zeros(6)
        """A wrench on the grip, in the robot's axes."""
        self.estopped = False

        self._model = _build(walls, bag_mass)
        self._data = mujoco.MjData(self._model)
        self._base, self._handle = self._data.body("base_link"), self._data.body("handle")
        self.set_slope(slope)
        self._rng = np.random.default_rng(seed)
        self._bias = OFFSET * SENSOR_SCALE * self._rng.uniform(-1, 1, 6)
        self._command, self._commanded_at = (0.0, 0.0), -math.inf
        mujoco.mj_step(self._model, self._data, 500)  # settle on the tyres
        self._data.time = 0.0
        self._last_grip = self.grip

    @property
    def time(self) -> float:
        return float(self._data.time)

    @property
    def pose(self) -> Array:
        """The true x, y and yaw."""
        rotation = self._base.xmat
        return np.array([*self._base.xpos[:2], math.atan2(rotation[3], rotation[0])])

    @property
    def velocity(self) -> tuple[float, float]:
        """The true forward speed and rate of turn."""
        motion = self._data.qvel
        return float(motion[:3] @ self._base.xmat[::3]), float(motion[5])

    @property
    def grip(self) -> Array:
        """x and y of the place where a hand holds."""
        return np.array(self._handle.xipos[:2])

    @property
    def command(self) -> tuple[float, float]:
        """The speed and rate of turn that the wheels are held to."""
        expired = self.time - self._commanded_at > COMMAND_TIMEOUT
        return (0.0, 0.0) if self.estopped or expired else self._command

    def drive(self, speed: float, turn_rate: float) -> None:
        self._command, self._commanded_at = (speed, turn_rate), self.time

    def lead(self, walk: Walk) -> None:
        self.walk, self.hand = walk, walk.hand

    def let_go(self) -> None:
        self.walk = self.hand = None

    def set_slope(self, slope: float) -> None:
        """Tilt the whole floor, by turning gravity."""
        self._model.opt.gravity = -9.81 * np.array([math.sin(slope), 0.0, math.cos(slope)])

    def swing_bag(self, forward: float, left: float) -> None:
        """Knock the bag, to so many radians a second."""
        self._data.joint("strap").qvel[:] = (left, -forward, 0.0)

    def step(self) -> Array:
        """Advance by `PERIOD`, and return the sensor's force and torque, offset and all."""
        speed, turn_rate = self.command
        skid = turn_rate * EFFECTIVE_TRACK / 2
        self._data.ctrl[:] = np.repeat([speed - skid, speed + skid], 2) / WHEEL_RADIUS
        if self.walk is not None:
            self.walk.advance(PERIOD, self.grip)
            if self.walk.done:
                self.let_go()

        substeps = round(PERIOD / self._model.opt.timestep)
        reading = np.zeros(6)
        for _ in range(substeps):
            self._touch()
            mujoco.mj_step(self._model, self._data)
            reading -= self._data.sensordata  # MuJoCo gives the base's wrench on the handle
        self._bias += DRIFT * math.sqrt(PERIOD) * SENSOR_SCALE * self._rng.normal(size=6)
        return reading / substeps + self._bias + NOISE * SENSOR_SCALE * self._rng.normal(size=6)

    def _touch(self) -> None:
        to_world = self._base.xmat.reshape(3, 3)
        wrench = self.push.reshape(2, 3) @ to_world.T
        grip = self.grip
        if self.hand is not None:
            grip_velocity = (grip - self._last_grip) / self._model.opt.timestep
            wrench[0, :2] += self.hand.force(grip, grip_velocity)
        self._last_grip = grip
        self._handle.xfrc_applied = wrench.ravel()


def _build(walls: bool, bag_mass: float) -> mujoco.MjModel:
    spec = mujoco.MjSpec.from_file(str(Path(__file__).with_name("robot.xml")))
    for x0, y0, x1, y1 in WALLS if walls else ():
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=[(x0 + x1) / 2, (y0 + y1) / 2, 0.5],
            size=[(x1 - x0 + WALL_THICKNESS) / 2, (y1 - y0 + WALL_THICKNESS) / 2, 0.5],
        )
    if bag_mass:
        bag = spec.body("handle").add_body(pos=GRIP)
        bag.add_joint(name="strap", type=mujoco.mjtJoint.mjJNT_BALL, damping=0.01 * bag_mass)
        bag.add_geom(pos=[0, 0, -0.3], size=[0.06, 0, 0], mass=bag_mass, contype=0, conaffinity=0)
    return spec.compile()
