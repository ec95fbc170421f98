"""Serialised TFMessages, unpacked in bulk: an arm sends thousands of transforms a second."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nonverbal_common.arrays import Array


@dataclass(frozen=True)
class _Layout:
    """What all messages of one broadcaster have in common."""

    links: list[tuple[str, str, int]]
    """Each transform's parent, its child, and where its quaternion is."""
    fixed: list[int]
    """The places of the bytes that say so."""
    order: str


def unpack_rotations(
    raw: Sequence[bytes], encoding: str
) -> Iterator[tuple[str, str, NDArray[np.int_], Array]]:
    """A parent, a child, the numbers of the messages that link them, and the quaternions in those.

    A pair may come several times. Malformed messages are passed over.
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
                layout = _layout(raw[numbers[0]], encoding == "cdr")
            except struct.error:
                numbers, matrix = numbers[1:], matrix[1:]
                continue
            alike = (matrix[:, layout.fixed] == matrix[0, layout.fixed]).all(axis=1)
            for parent, child, at in layout.links:
                quaternions = matrix[alike, at : at + 32].view(f"{layout.order}f8")
                yield parent, child, numbers[alike], quaternions
            numbers, matrix = numbers[~alike], matrix[~alike]


def _layout(message: bytes, cdr: bool) -> _Layout:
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
        struct.unpack_from("B", message, at - 1)
        links.append((names[0], names[1], at - 32))
    return _Layout(links, fixed, order)
