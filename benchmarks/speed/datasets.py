"""Free text, and a data set's life: import, append, read, train and evaluate."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.row import Row, median_ms
from force_language.simulation.streams import random_phrases, simulate_push
from force_language.training.dataset import append_trial, load_dataset


def measure(folder: Path) -> Iterator[Row]:
    for count, rate_hz in ((40, 100), (400, 1000)):
        size, dataset = f"{count} trials at {rate_hz} Hz", folder / f"set{count}"
        archive = _archive(folder / f"archive{count}", count, rate_hz)
        yield Row(f"import {size}", "command", _command_ms("import", archive, dataset), "ms")
        yield Row(
            f"load {size}",
            "Python",
            median_ms(partial(load_dataset, dataset), 3),
            "ms",
            median_ms(partial(pd.read_csv, dataset / "forces.csv"), 3),
            "pandas.read_csv of the forces",
        )
        last = load_dataset(dataset)[-1]
        append = partial(append_trial, dataset, "new", last.phrase, last.force, last.rate_hz)
        yield Row(f"append one to {size}", "Python", median_ms(append, 3), "ms")
    model = folder / "model.safetensors"
    yield Row(f"train on {size}", "command", _command_ms("train", dataset, "-o", model), "ms")
    evaluate = "evaluate", folder / "set40", "--model=svm_knn", "--workers=1", "-o", folder / "out"
    for state in ("afresh", "from stored folds"):
        yield Row(f"evaluate SVM/KNN {state}", "command", _command_ms(*evaluate), "ms")


def _command_ms(*arguments: object) -> float:
    line = [Path(sys.executable).with_name("force-language"), *map(str, arguments)]
    return median_ms(partial(subprocess.run, line, check=True, capture_output=True), 1)


def _archive(folder: Path, count: int, rate_hz: float) -> Path:
    folder.mkdir()
    rng = np.random.default_rng(0)
    for number, phrase in enumerate(random_phrases(count)):
        forward, left, up = simulate_push(phrase, rng, rate_hz).T
        first, _, second = phrase.direction.partition(" ")
        record = {
            "user_id": number % 10,
            "trial_number": number // 10,
            "adverb": phrase.modifier,
            "first_cartesian_direction": first,
            "second_cartesian_direction": second,
            "force": np.array([np.arange(len(up)) / rate_hz, -left, forward, up]),
        }
        (folder / f"{number}.pkl").write_bytes(pickle.dumps(record))
    return folder
