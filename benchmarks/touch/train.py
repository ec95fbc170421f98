"""Trains the contact filter without the people and runs that `benchmarks.touch` scores.

python -m benchmarks.touch.train DATA force_language/contacts/filter.safetensors
"""

import argparse
from pathlib import Path

from benchmarks.touch import data
from force_language.contacts.weights import load_weights, write_weights
from force_language.training.filter import push_of, train

TURNING_COPIES = 4
"""Runs in which the wrist turns are few, so each is drawn this many times as often."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rounds", type=int, default=1200)
    parser.add_argument("--start", help="weights to go on from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    split = data.load(options.data, held_out=False)
    pushes = [push_of(trial) for trial in split.trials]
    runs = [run[data.UNTOUCHED] for run in split.moving + TURNING_COPIES * split.turning]
    start = load_weights(options.start) if options.start else None
    for weights, loss in train(pushes, runs, options.rounds, start=start, seed=options.seed):
        write_weights(weights, options.output)
        print(f"{loss:.3f}", flush=True)


if __name__ == "__main__":
    main()
