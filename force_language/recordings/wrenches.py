"""Serialised force messages, unpacked in bulk. The bag reader and the node both use this."""

import logging
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from force_language.samples import Samples
from nonverbal_common.arrays import Array

# Whether the type has a header, and how many numbers follow.
FORCE_TYPES = {
    "geometry_msgs/msg/WrenchStamped": (True, 6),
    "geometry_msgs/msg/Wrench": (False, 6),
    "geometry_msgs/msg/Vector3Stamped": (True, 3),
}
# CDR starts with 4 bytes that give the byte order, a ROS 1 header with a 4-byte counter.
STAMP_AT, FRAME_LENGTH_AT, FRAME_AT = 4, 12, 16

Bytes = NDArray[np.uint8]

log = logging.getLogger(__name__)


def decode_wrenches(
    raw: Sequence[bytes], type_name: str, received: ArrayLike, encoding: str = "cdr"
) -> list[Samples]:
    """One `Samples` for each run of messages in one frame. Malformed ones are dropped."""
    stamped, count = FORCE_TYPES[type_name]
    times = np.broadcast_to(np.asarray(received, dtype=float), len(raw))
    runs, done = [], 0
    for messages in _alike(raw, stamped, count):
        run = _decode(messages, times[done : done + len(messages)], stamped, count, encoding)
        runs += [run] if run is not None else []
        done += len(messages)
    if dropped := len(raw) - sum(len(run.force) for run in runs):
        log.warning(f"dropped {dropped} messages that are not a valid {type_name}")
    return runs


def _alike(raw: Sequence[bytes], stamped: bool, count: int) -> Iterator[Bytes]:
    """Runs of messages of one length and one frame, each as a matrix with a row per message."""
    if not raw:
        return
    lengths = np.fromiter(map(len, raw), dtype=int, count=len(raw))
    for start, end in _runs(lengths[:, None]):
        matrix = np.frombuffer(b"".join(raw[start:end]), np.uint8)
        matrix = matrix.reshape(end - start, lengths[start])
        frames = matrix[:, FRAME_LENGTH_AT : -8 * count]
        if (
            not stamped
            or frames.shape[1] < 4
            or frames.tobytes() == frames[0].tobytes() * len(frames)
        ):
            yield matrix
            continue
        # The padding after a frame id may hold anything.
        named = np.arange(-4, frames.shape[1] - 4) < frames[:, :4].max(axis=1, keepdims=True)
        yield from (matrix[first:last] for first, last in _runs(frames * named))


def _runs(rows: NDArray[Any]) -> Iterator[tuple[int, int]]:
    changes = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)) + 1
    return pairwise([0, *changes.tolist(), len(rows)])


def _decode(
    messages: Bytes, received: Array, stamped: bool, count: int, encoding: str
) -> Samples | None:
    first, cdr = messages[0].tobytes(), encoding == "cdr"
    if cdr and first[:2] not in (b"\0\0", b"\0\1"):
        return None
    big_endian = cdr and first[1] == 0
    at, frame = 4 if cdr else 0, b""
    if stamped:
        length = int.from_bytes(first[FRAME_LENGTH_AT:FRAME_AT], "big" if big_endian else "little")
        at, frame = FRAME_AT + length, first[FRAME_AT : FRAME_AT + length]
        at += (4 - at) % 8 if cdr else 0
    if not 0 <= len(first) - (at + 8 * count) < 8:
        return None

    def field(offset: int, kind: str, size: int) -> Array:
        dtype = np.dtype((">" if big_endian else "<") + kind)
        strides = (len(first), dtype.itemsize)
        view = np.ndarray((len(messages), size), dtype, messages.data, offset, strides)
        return view.astype(float)

    stamp = field(STAMP_AT, "i4", 2) if stamped else np.zeros((len(messages), 2))
    return Samples(
        stamp=stamp[:, 0] + stamp[:, 1] / 1e9,
        received=received.copy(),
        force=field(at, "f8", 3),
        torque=field(at + 24, "f8", 3) if count == 6 else None,
        frame=frame.rstrip(b"\0").decode(errors="replace"),
    )
