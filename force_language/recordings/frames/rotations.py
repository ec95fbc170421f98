"""Rotation matrices. SciPy has these too, but takes longer to import than a node has to start."""

from collections.abc import Sequence

import numpy as np

from nonverbal_common.arrays import Array


def from_quaternions(quaternions: Array) -> Array:
    """(n, 4) as x, y, z, w, of any length but zero, to (n, 3, 3)."""
    x, y, z, w = (quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)).T
    halves = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return np.ascontiguousarray(2 * np.array(halves).transpose(2, 0, 1))


def from_angles(degrees: Sequence[float]) -> Array:
    """Roll, pitch and yaw about fixed axes, as in URDF."""
    halves = np.radians(degrees) / 2
    roll, pitch, yaw = from_quaternions(np.column_stack([np.diag(np.sin(halves)), np.cos(halves)]))
    return yaw @ pitch @ roll


def to_angles(matrix: Array) -> Array:
    pitch = np.arcsin(np.clip(-matrix[2, 0], -1, 1))
    if abs(matrix[2, 0]) > 1 - 1e-9:  # roll and yaw then turn about the same axis
        return np.degrees([0.0, pitch, np.arctan2(-matrix[0, 1], matrix[1, 1])])
    roll, yaw = np.arctan2(matrix[2, 1], matrix[2, 2]), np.arctan2(matrix[1, 0], matrix[0, 0])
    return np.degrees([roll, pitch, yaw])
