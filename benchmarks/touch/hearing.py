"""What a detector hears in a stream.

Run as a script, with another version of the package on the path, it does the same for the streams
in a JSON list on its input.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from force_language.contacts import ContactSettings, Detector
from force_language.samples import Samples


class Heard(NamedTuple):
    start: float
    end: float
    said_at: float
    force: Any


def as_samples(wrench: Any) -> Samples:
    times = 1000 + np.arange(len(wrench)) / 100
    return Samples(times, times, wrench[:, :3], wrench[:, 3:])


def hear(wrench: Any, settings: ContactSettings | None = None) -> Iterator[Heard]:
    """Fed 40 ms at a time, in step with the detector's decisions."""
    detector, samples = Detector(settings), as_samples(wrench)
    detector.feed(samples[:1])
    for part in samples[1:].chunks(4):
        for contact in detector.feed(part):
            yield Heard(contact.start, contact.end, part.stamp[-1] - 1000, contact.force)
    for contact in detector.finish():
        yield Heard(contact.start, contact.end, len(wrench) / 100, contact.force)


if __name__ == "__main__":
    heard = [list(hear(np.array(wrench))) for wrench in json.load(sys.stdin)]
    json.dump(heard, sys.stdout, default=np.ndarray.tolist)
