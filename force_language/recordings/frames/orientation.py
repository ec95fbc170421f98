"""A sensor's sign, rotation and grip, from pushes whose directions are known."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from force_language.contacts import Contact
from force_language.contacts.gestures import fit_lever
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

MAX_SKEW_DEGREES = 35
MAX_GRIP_ERROR = 0.06  # m: the torque that no one grip explains, over the force
SQUARE_WITHIN_DEGREES = 15
"""People push a little off the line, and most sensors are mounted square."""


def orient(forward: Array, left: Array, up: Array | None = None) -> dict[str, Any]:
    """The settings `sign` and `rotation`, from the impulses of pushes in the sensor's frame.

    A negated sensor and one that is turned half round read the same forward and left. A push up
    tells them apart; without one, the sensor is taken to be the right way up.
    """
    if up is None:
        axes = _aligning(forward, left).as_matrix()
        sign = -1 if axes[2, 2] > 0.9 and axes[0, 0] < -0.9 else 1
    else:
        upness = _aligning(forward, left).apply(_unit(up))[2]
        if abs(upness) < np.cos(np.radians(MAX_SKEW_DEGREES)):
            raise NonverbalError("the push up was not at right angles to the others: try again")
        sign = 1 if upness > 0 else -1
    rotation, square = _aligning(forward, left, sign), Rotation.create_group("O")
    degrees_off = np.degrees((square * rotation.inv()).magnitude())
    if degrees_off.min() < SQUARE_WITHIN_DEGREES:
        rotation = square[int(degrees_off.argmin())]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of gimbal lock, where SciPy's choice of angles is right
        angles = rotation.as_euler("xyz", degrees=True)
    return {"sign": sign, "rotation": tuple((np.round(angles) + 0.0).tolist())}


def find_sign(forward: Array, left: Array) -> int:
    """The setting `sign`, from the impulses of pushes that tf has already turned."""
    for sign in (1, -1):
        if np.degrees(_aligning(forward, left, sign).magnitude()) < MAX_SKEW_DEGREES:
            return sign
    raise NonverbalError(
        "the pushes were neither along the frame's x and y axes nor against them: try again, or"
        " check the sensor's frame in tf"
    )


def measure_grip(pushes: Sequence[Contact]) -> Array | None:
    """Where the hand held, in the pushes' frame; None if the sensor measures no torque."""
    torques = [push.torque for push in pushes if push.torque is not None and push.torque.any()]
    if len(torques) < len(pushes):
        return None
    force, torque = np.vstack([push.force for push in pushes]), np.vstack(torques)
    grip = fit_lever(force, torque, damping=0.01)
    if np.linalg.norm(torque - np.cross(grip, force)) > MAX_GRIP_ERROR * np.linalg.norm(force):
        raise NonverbalError("the hand twisted, or changed its place between the pushes")
    return grip


def _aligning(forward: Array, left: Array, sign: int = 1) -> Rotation:
    """The rotation that best turns the pushes, times the sign, onto the x and y axes."""
    x, y = _unit(forward), _unit(left)
    if abs((apart := np.degrees(np.arccos(np.clip(x @ y, -1, 1)))) - 90) > MAX_SKEW_DEGREES:
        raise NonverbalError(
            f"the pushes forward and left were {apart:.0f} degrees apart, not about 90: try again"
        )
    return Rotation.align_vectors(sign * np.eye(3)[:2], [x, y])[0]


def _unit(impulse: Array) -> Array:
    if not 0 < (size := float(np.linalg.norm(impulse))) < np.inf:
        raise NonverbalError("a push had no direction: try again")
    return np.asarray(impulse) / size
