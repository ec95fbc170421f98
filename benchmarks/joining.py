"""Streams that begin in the middle of a real push: how many phrases point the wrong way.

    python -m benchmarks.joining DATA

DATA is a data set of pushes. Each is followed by two more, and joined at ten moments from its start
to its end. A phrase is wrong if it lies between pushes, or is over 90 degrees from its push.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from force_language.contacts import Detector
from force_language.simulation.streams import PUSH_RATE_HZ, lay_out
from force_language.training.dataset import load_dataset
from nonverbal_common.arrays import Array

MOMENTS = 10


def joinings(pushes: list[Array], seed: int) -> Iterator[dict[str, int]]:
    stream = lay_out(pushes, seed, noise=0.25)
    for joined in np.linspace(*stream.spans[0], MOMENTS):
        found = Detector().feed(stream.samples[round(joined * PUSH_RATE_HZ) :])
        right = [
            sum(c.start < end and c.end > start and c.impulse @ push.sum(axis=0) > 0 for c in found)
            for push, (start, end) in zip(pushes, np.array(stream.spans) - joined, strict=True)
        ]
        yield {
            "streams": 1,
            "with a wrong phrase": int(sum(right) < len(found)),
            "with a phrase for the push under way": int(right[0] > 0),
            "with one phrase for each later push": int(right[1:] == [1, 1]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    real = [trial.force for trial in load_dataset(parser.parse_args().data)]
    for name, stride in {"three different pushes": 1, "the same push three times": 0}.items():
        counts: Counter[str] = Counter()
        for first in range(len(real)):
            pushes = [real[(first + stride * later) % len(real)] for later in range(3)]
            for outcome in joinings(pushes, seed=first):
                counts.update(outcome)
        print(f"{name}:", ", ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
