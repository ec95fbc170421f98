"""A stretch of a force stream, as it came from a topic, a bag or a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nonverbal_common.arrays import Array


@dataclass(frozen=True, eq=False)
class Samples:
    """Nothing here is cleaned: stamps may be wrong, and forces may be NaN."""

    stamp: Array
    """(n,) seconds by the sensor's clock; zero where it gave none."""
    received: Array
    """(n,) seconds by the recorder's or the node's clock."""
    force: Array
    """(n, 3) newtons."""
    torque: Array | None = None
    """(n, 3) newton metres, where the sensor measures them."""
    frame: str = ""

    def __len__(self) -> int:
        return len(self.stamp)

    def __getitem__(self, rows: slice) -> "Samples":
        torque = None if self.torque is None else self.torque[rows]
        return Samples(self.stamp[rows], self.received[rows], self.force[rows], torque, self.frame)

    @property
    def wrench(self) -> Array:
        """(n, 6): the force, and then the torque or zeros."""
        torque = np.zeros_like(self.force) if self.torque is None else self.torque
        return np.concatenate([self.force, torque], axis=1)

    def chunks(self, size: int) -> Iterator["Samples"]:
        return (self[first : first + size] for first in range(0, len(self), size))

    @staticmethod
    def join(parts: Sequence["Samples"]) -> "Samples":
        """Stretches of one stream, end to end."""
        torques = [part.torque for part in parts if part.torque is not None]
        return Samples(
            np.concatenate([part.stamp for part in parts]),
            np.concatenate([part.received for part in parts]),
            np.concatenate([part.force for part in parts]),
            np.concatenate(torques) if len(torques) == len(parts) else None,
            parts[0].frame,
        )


class UnusedAxes:
    """The axes of one stream that have only ever been NaN, as ros2_control marks them."""

    def __init__(self) -> None:
        self._used = np.zeros((2, 3), bool)

    def zeroed(self, samples: Samples) -> Samples:
        """With zeros on those axes. A force or torque with no number at all stays as it is."""
        if self._used.all() or not len(samples):
            return samples
        torque = None if samples.torque is None else self._zeroed(samples.torque, self._used[1])
        return replace(samples, force=self._zeroed(samples.force, self._used[0]), torque=torque)

    @staticmethod
    def _zeroed(vectors: Array, used_before: Array) -> Array:
        if used_before.all():
            return vectors
        given = ~np.isnan(vectors)
        used = np.logical_or.accumulate(given) | used_before
        used_before[:] = used[-1]
        return np.where(~used & given.any(axis=1, keepdims=True), 0.0, vectors)
