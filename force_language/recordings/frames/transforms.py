"""The tf tree's rotations, for a bag and a live node alike.

A sample is turned by the newest transform that had been received when it was. Stamps play no
part: a sensor's are often on another clock than the robot's, and no sample has to wait.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from force_language.recordings.frames.rotations import from_quaternions
from force_language.recordings.frames.tf_messages import unpack_rotations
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
        self.parent, self.static = parent, static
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
        matrices = from_quaternions(self._quaternions[first : used.max() + 1])[used - first]
        if not self.static:
            # One that has been sent only once is as good as static.
            period = np.where(used > 0, self._times[used] - self._times[used - 1], np.inf)
            patience = np.maximum(STALE_AFTER_S, STALE_AFTER_PERIODS * period)
            matrices[(newest < 0) | (times > self._times[used] + patience)] = np.nan
        return matrices


class Transforms:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def add(
        self, raw: Sequence[bytes], received: ArrayLike, static: bool = False, encoding: str = "cdr"
    ) -> None:
        """Serialised TFMessages, in the order received. What is no rotation is passed over."""
        times = np.broadcast_to(np.asarray(received, dtype=float), len(raw))
        news = defaultdict(list)
        for parent, child, numbers, quaternions in unpack_rotations(raw, encoding):
            valid = np.abs(np.abs(quaternions).max(axis=1) - 1) < 0.75
            if child and child != parent and valid.any():
                news[child].append((parent, numbers[valid], quaternions[valid]))
        for child, parts in news.items():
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
