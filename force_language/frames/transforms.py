"""The tf tree's rotations, for a bag and a live node alike.

A sample is turned by the newest transform that had been received when it was. Stamps play no
part: a sensor's are often on another clock than the robot's, and no sample has to wait.
"""

import math
from array import array
from typing import Any

import numpy as np

from force_language.frames.rotations import from_quaternions
from force_language.vocabulary import Array
from nonverbal_common.errors import NonverbalError

MAX_FRAMES = 2000
HISTORY = 16_384
"""Transforms kept for each frame: those of a bag's batch, or 16 s at 1 kHz."""
JUMP_BACK_S = 0.5
STALE_AFTER_S = 5.0
STALE_AFTER_PERIODS = 10


class NoTransform(NonverbalError):  # noqa: N818
    """Nothing says how the sensor is turned, so no direction can be named."""


class _Link:
    """How one frame has been turned in its parent."""

    def __init__(self, parent: str, static: bool) -> None:
        self.parent, self.static = parent, static
        self._rows = array("d")  # of time, expiry, x, y, z, w

    def add(self, time: float, quaternion: tuple[float, float, float, float]) -> None:
        rows, expiry = self._rows, math.inf
        if rows and time < rows[-6] - JUMP_BACK_S:  # a new lap of a bag, or a simulator reset
            del rows[:]
        if rows:
            time = max(time, rows[-6])
            if not self.static:
                expiry = time + max(STALE_AFTER_S, STALE_AFTER_PERIODS * (time - rows[-6]))
        rows.extend((time, expiry, *quaternion))
        if len(rows) > 6 * (HISTORY + HISTORY // 4):
            del rows[: -6 * HISTORY]

    def at(self, times: Array) -> Array:
        rows = np.frombuffer(self._rows).reshape(-1, 6)
        newest = np.searchsorted(rows[:, 0], times, side="right") - 1
        first, last = max(newest.min(), 0), max(newest.max(), 0)
        matrices = from_quaternions(rows[first : last + 1, 2:])[np.maximum(newest - first, 0)]
        if not self.static:
            matrices[(newest < 0) | (times > rows[newest, 1])] = np.nan
        return matrices


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add_message(self, message: Any, received: float, static: bool = False) -> None:
        """A TFMessage, from rclpy or rosbags. A transform that is no rotation is ignored."""
        for item in message.transforms:
            child, parent = item.child_frame_id.lstrip("/"), item.header.frame_id.lstrip("/")
            q = item.transform.rotation
            if not child or child == parent or not 0.5 < math.hypot(q.x, q.y, q.z, q.w) < 2:
                continue
            link = self._links.get(child)
            if link is None or link.parent != parent or link.static != static:
                if link is None and len(self._links) >= MAX_FRAMES:
                    continue
                link = self._links[child] = _Link(parent, static)
            link.add(received, (q.x, q.y, q.z, q.w))

    def rotations(self, target: str, source: str, times: Array) -> Array:
        """(n, 3, 3) that turn vectors in `source` into `target`; NaN at times that have none."""
        target, source = target.lstrip("/"), source.lstrip("/")
        target, source = self._prefixed(target, like=source), self._prefixed(source, like=target)
        up, down = self._ancestry(source), self._ancestry(target)
        shared = next((frame for frame in up if frame in down), None)
        if shared is None:
            known = ", ".join(sorted(self._frames())[:40])
            raise NoTransform(
                f"no transform from {source!r:.80} to {target!r:.80}: "
                + (f"tf has the frames {known:.800}" if known else "there is nothing on tf")
            )
        matrices = np.tile(np.eye(3), (len(times), 1, 1))
        for frame in up[: up.index(shared)]:
            matrices = self._links[frame].at(times) @ matrices
        for frame in reversed(down[: down.index(shared)]):
            matrices = self._links[frame].at(times).transpose(0, 2, 1) @ matrices
        if np.isnan(matrices[:, 0, 0]).all():
            raise NoTransform(f"no recent transform from {source!r:.80} to {target!r:.80}")
        return matrices

    def _frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def _prefixed(self, frame: str, like: str) -> str:
        """Spot puts its name before every frame: beside `spot1/hand`, `body` is `spot1/body`."""
        if "/" not in like or frame in self._links:
            return frame
        prefixed = f"{like.rpartition('/')[0]}/{frame}"
        frames = self._frames() | {like}
        return prefixed if prefixed in frames and frame not in frames else frame

    def _ancestry(self, frame: str) -> list[str]:
        line = [frame]
        while link := self._links.get(line[-1]):
            if link.parent in line:
                raise NoTransform(f"tf has a loop through {link.parent!r:.80}")
            line.append(link.parent)
        return line
