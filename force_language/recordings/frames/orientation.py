"""The sign and rotation of a sensor, from pushes whose directions are known."""

import warnings
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

MAX_SKEW_DEGREES = 35
SQUARE_WITHIN_DEGREES = 15
"""People push a little off the line, and most sensors are mounted square."""


def orient(forward: Array, left: Array, up: Array | None = None) -> dict[str, Any]:
    """The settings `sign` and `rotation`, from the impulses of pushes in the sensor's frame.

    A negated sensor and one that is turned half round read the same forward and left. A push up
    tells them apart; without one, the sensor is taken to be the right way up.
    """
    axes = _axes(forward, left)
    if up is None:
        sign = -1 if axes[2, 2] > 0.9 and axes[0, 0] < -0.9 else 1
    else:
        upness = axes[2] @ _unit(up)
        if abs(upness) < np.cos(np.radians(MAX_SKEW_DEGREES)):
            raise NonverbalError("the push up was not at right angles to the others: try again")
        sign = 1 if upness > 0 else -1
    rotation = axes * [[sign], [sign], [1]]
    square = np.round(rotation)
    is_rotation = np.allclose(square @ square.T, np.eye(3))
    if is_rotation and _degrees_between(square, rotation) < SQUARE_WITHIN_DEGREES:
        rotation = square
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of gimbal lock, where SciPy's choice of angles is right
        angles = Rotation.from_matrix(rotation).as_euler("xyz", degrees=True)
    return {"sign": sign, "rotation": tuple((np.round(angles) + 0.0).tolist())}


def find_sign(forward: Array, left: Array) -> int:
    """The setting `sign`, from the impulses of pushes that tf has already turned."""
    axes = _axes(forward, left)
    for sign in (1, -1):
        if _degrees_between(axes, np.diag([sign, sign, 1.0])) < MAX_SKEW_DEGREES:
            return sign
    raise NonverbalError(
        "the pushes were neither along the frame's x and y axes nor against them: try again, or"
        " check the sensor's frame in tf"
    )


def _axes(forward: Array, left: Array) -> Array:
    """The rotation whose first two rows are nearest to the pushes."""
    x, y = _unit(forward), _unit(left)
    if abs((apart := np.degrees(np.arccos(np.clip(x @ y, -1, 1)))) - 90) > MAX_SKEW_DEGREES:
        raise NonverbalError(
            f"the pushes forward and left were {apart:.0f} degrees apart, not about 90: try again"
        )
    u, _, vt = np.linalg.svd([x, y, np.cross(x, y)])
    return u @ vt


def _unit(impulse: Array) -> Array:
    if not 0 < (size := float(np.linalg.norm(impulse))) < np.inf:
        raise NonverbalError("a push had no direction: try again")
    return np.asarray(impulse) / size


def _degrees_between(a: Array, b: Array) -> float:
    return float(np.degrees(Rotation.from_matrix(a @ b.T).magnitude()))
