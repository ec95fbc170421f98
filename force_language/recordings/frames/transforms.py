"""The tf tree's rotations, for a bag and a live node alike.

A sample is turned by the newest transform that had been received when it was. Stamps play no
part: a sensor's are often on another clock than the robot's, and no sample has to wait.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

MAX_FRAMES = 2000
HISTORY_S = 2.0
"""Seconds kept from before the latest batch, for samples that are still on their way."""
MAX_HISTORY = 4096
JUMP_BACK_S = 0.5
STALE_AFTER_S = 5.0
STALE_AFTER_PERIODS = 10


class NoTransform(NonverbalError):  # noqa: N818
    """Nothing says how the sensor is turned, so no direction can be named."""


class _Link:
    """How one frame has been turned in its parent."""

    def __init__(self, parent: str, static: bool) -> None:
        # Importing it takes 0.3 s, which a node with no use for tf is spared.
        from scipy.spatial.transform import Rotation

        self.parent, self.static, self._from_quaternions = parent, static, Rotation.from_quat
        self._times, self._quaternions = np.empty(0), np.empty((0, 4))

    def extend(self, times: Array, quaternions: Array) -> None:
        kept = np.searchsorted(self._times, times[0] - HISTORY_S) - 2
        kept = max(kept, len(self._times) - MAX_HISTORY, 0)
        times = np.concatenate([self._times[kept:], times])
        quaternions = np.concatenate([self._quaternions[kept:], quaternions])
        # After a new lap of a bag or a simulator's reset, what came before no longer holds.
        lap = max(np.flatnonzero(np.diff(times) < -JUMP_BACK_S) + 1, default=0)
        self._times, self._quaternions = np.maximum.accumulate(times[lap:]), quaternions[lap:]

    @property
    def heard_at(self) -> float:
        return float(self._times[-1])

    def at(self, times: Array) -> Array:
        newest = np.searchsorted(self._times, times, side="right") - 1
        used = np.maximum(newest, 0)
        first = used.min()
        rotations = self._from_quaternions(self._quaternions[first : used.max() + 1])
        matrices: Array = rotations.as_matrix()[used - first]
        if not self.static:
            # One that has been sent only once is as good as static.
            period = np.where(used > 0, self._times[used] - self._times[used - 1], np.inf)
            timeout = np.maximum(STALE_AFTER_S, STALE_AFTER_PERIODS * period)
            matrices[(newest < 0) | (times > self._times[used] + timeout)] = np.nan
        return matrices


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(
        self, raw: Sequence[bytes], received: ArrayLike, static: bool = False, encoding: str = "cdr"
    ) -> None:
        """Serialised TFMessages, in the order received. Invalid quaternions are ignored."""
        times = np.broadcast_to(np.asarray(received, dtype=float), len(raw))
        updates = defaultdict(list)
        for parent, child, numbers, quaternions in _unpack_rotations(raw, encoding):
            valid = np.abs(np.abs(quaternions).max(axis=1) - 1) < 0.75
            if child and child != parent and valid.any():
                updates[child].append((parent, numbers[valid], quaternions[valid]))
        for child, parts in updates.items():
            parent = max(parts, key=lambda part: part[1][-1])[0]
            link = self._links.get(child)
            if link is None and len(self._links) >= MAX_FRAMES:
                continue
            if link is None or (link.parent, link.static) != (parent, static):
                link = self._links[child] = _Link(parent, static)
            numbers, quaternions = (
                np.concatenate([part[field] for part in parts if part[0] == parent])
                for field in (1, 2)
            )
            order = np.argsort(numbers, kind="stable")
            link.extend(times[numbers[order]], quaternions[order])

    def rotations(self, target: str, source: str, times: Array) -> Array:
        """(n, 3, 3) that turn vectors in `source` into `target`; NaN at times that have none."""
        up, down = self._path(target, source)
        matrices = np.tile(np.eye(3), (len(times), 1, 1))
        for link in up:
            matrices = link.at(times) @ matrices
        for link in reversed(down):
            matrices = link.at(times).transpose(0, 2, 1) @ matrices
        if np.isnan(matrices[:, 0, 0]).all():
            raise NoTransform(f"no recent transform from {source!r:.80} to {target!r:.80}")
        return matrices

    def age(self, target: str, source: str, now: float) -> float:
        """Seconds since the stalest moving link between the frames was received; 0 with none."""
        up, down = self._path(target, source)
        return max((now - link.heard_at for link in up + down if not link.static), default=0.0)

    def _path(self, target: str, source: str) -> tuple[list[_Link], list[_Link]]:
        """The links from each of `source` and `target` up to the frame that they share."""
        target, source = self.full_name(target, like=source), self.full_name(source, like=target)
        up, down = self._ancestry(source), self._ancestry(target)
        shared = next((frame for frame in up if frame in down), None)
        if shared is None:
            known = ", ".join(sorted(self._frames())[:40])
            raise NoTransform(
                f"no transform from {source!r:.80} to {target!r:.80}: "
                + (f"tf has the frames {known:.800}" if known else "there is nothing on tf")
            )
        return (
            [self._links[frame] for frame in up[: up.index(shared)]],
            [self._links[frame] for frame in down[: down.index(shared)]],
        )

    def _frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def full_name(self, frame: str, like: str) -> str:
        """Spot puts its name before every frame: beside `spot1/hand`, `body` is `spot1/body`."""
        frame, like = frame.lstrip("/"), like.lstrip("/")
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


def _unpack_rotations(
    raw: Sequence[bytes], encoding: str
) -> Iterator[tuple[str, str, NDArray[np.int_], Array]]:
    """A parent, a child, the numbers of the messages that link them, and the quaternions in those.

    Messages with the same frames have the same layout, so they are unpacked together: an arm sends
    thousands of transforms a second. A pair may come several times. Malformed messages are ignored.
    """
    by_length = defaultdict(list)
    for number, message in enumerate(raw):
        by_length[len(message)].append(number)
    for length, listed in by_length.items():
        numbers = np.array(listed)
        matrix = np.frombuffer(b"".join([raw[number] for number in listed]), np.uint8)
        matrix = matrix.reshape(len(listed), length)
        while len(numbers):
            try:
                links, fixed, order = _layout(raw[numbers[0]], encoding == "cdr")
            except struct.error:
                numbers, matrix = numbers[1:], matrix[1:]
                continue
            alike = (matrix[:, fixed] == matrix[0, fixed]).all(axis=1)
            for parent, child, at in links:
                quaternions = matrix[alike, at : at + 32].view(f"{order}f8")
                yield parent, child, numbers[alike], quaternions
            numbers, matrix = numbers[~alike], matrix[~alike]


def _layout(message: bytes, cdr: bool) -> tuple[list[tuple[str, str, int]], list[int], str]:
    """Each parent, child and quaternion's offset; the offsets of the framing; the byte order."""
    order = ">" if cdr and message[1:2] == b"\0" else "<"
    at = 4 if cdr else 0
    (count,) = struct.unpack_from(f"{order}I", message, at)
    links, fixed = [], [*range(at := at + 4)]
    for _ in range(count):
        at += 8 if cdr else 12  # the stamp, and in ROS 1 a counter
        names = []
        for _ in ("parent", "child"):
            at += -at % 4 if cdr else 0
            (length,) = struct.unpack_from(f"{order}I", message, at)
            (name,) = struct.unpack_from(f"{length}s", message, at + 4)
            names.append(name.rstrip(b"\0").decode(errors="replace").lstrip("/"))
            fixed += range(at, at := at + 4 + length)
        at += ((4 - at) % 8 if cdr else 0) + 56
        struct.unpack_from("B", message, at - 1)  # raises if the message is too short
        links.append((names[0], names[1], at - 32))
    return links, fixed, order
