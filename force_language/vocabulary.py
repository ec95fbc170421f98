"""The words for a force: an optional modifier, and one of 18 directions."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nonverbal_common.arrays import Array

NO_MODIFIER = ""
MODIFIERS = (
    "slightly",
    "greatly",
    "smoothly",
    "sharply",
    "slowly",
    "quickly",
    "lightly",
    "significantly",
    "softly",
    "harshly",
    "gradually",
    "immediately",
)

# REP-103: x forward, y left, z up.
AXES = {
    "forward": (1, 0, 0),
    "backward": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
AXIS_LABELS = ("x, forward", "y, left", "z, up")
DIRECTIONS = (
    *AXES,
    *(f"{a} {b}" for a, b in combinations(sorted(AXES), 2) if np.dot(AXES[a], AXES[b]) == 0),
)


def unit_vector(direction: str) -> Array:
    vector: Array = np.sum([AXES[word] for word in direction.split()], axis=0, dtype=float)
    return vector / float(np.linalg.norm(vector))


DIRECTION_VECTORS = np.array([unit_vector(direction) for direction in DIRECTIONS])


def nearest_direction(vector: Array) -> str:
    return DIRECTIONS[int(np.argmax(DIRECTION_VECTORS @ vector))]


@dataclass(frozen=True)
class Phrase:
    modifier: str
    direction: str

    def __str__(self) -> str:
        return f"{self.modifier} {self.direction}".strip()
