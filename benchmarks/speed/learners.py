"""A learner's step and start, and the commands that simulate, fit and analyse."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from audio_expression import STUDY_VOCABULARY, Vocabulary, make_learner
from audio_expression.study.simulation.listeners import synthetic_listener
from audio_expression.vocabulary import load_vocabulary
from benchmarks.learners import LARGE_VOCABULARY
from benchmarks.speed.row import Row, median_ms

sys.path.append(str(Path(__file__).parents[2] / "test"))
from support.commands import output
from support.study_tables import write_study_tables


def slowest_step_ms(name: str, vocabulary: Vocabulary, seed: int) -> float:
    learner, listener = (
        make_learner(name, seed=seed, vocabulary=vocabulary),
        synthetic_listener(vocabulary, seed),
    )
    slowest = 0.0
    while not learner.done:
        start = time.perf_counter()
        learner.tell(*listener.hear(learner.ask()))
        slowest = max(slowest, time.perf_counter() - start)
    return 1000 * slowest


def seconds(*arguments: object) -> float:
    return median_ms(partial(output, "audio-expression", *arguments), 1) / 1000


def measure(folder: Path) -> Iterator[Row]:
    for vocabulary, limit in ((STUDY_VOCABULARY, 20), (load_vocabulary(LARGE_VOCABULARY), 200)):
        sounds = len(vocabulary.sounds)
        for name in ("bayes", "ucb1-uninformed"):
            slowest = max(slowest_step_ms(name, vocabulary, seed) for seed in range(5))
            yield Row(
                f"slowest step of {name}, {sounds} sounds", "Python", slowest, "ms", at_most=limit
            )
        start = median_ms(partial(make_learner, vocabulary=vocabulary))
        yield Row(f"a new bayes learner, {sounds} sounds", "Python", start, "ms")

    yield Row("simulate, 360 runs", "command", seconds("simulate"), "s")
    for people in (20, 200):
        study = write_study_tables(folder / str(people), people=people)
        yield Row(
            f"fit-prior, {people} people",
            "command",
            seconds("fit-prior", study, "-o", folder / "prior.json"),
            "s",
        )
        yield Row(
            f"analyze, {people} people",
            "command",
            seconds("analyze", study, "-o", folder / "report.html"),
            "s",
        )
