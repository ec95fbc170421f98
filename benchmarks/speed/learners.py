"""A learner's step and start, and the commands that simulate, fit and analyse."""

import sys
import time
import tracemalloc
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from audio_expression import STUDY_VOCABULARY, Answer, Vocabulary, make_learner
from audio_expression.learners.pooling import pool
from audio_expression.learners.prior import fit_prior
from audio_expression.profiles import Profile, Profiles
from audio_expression.study.listener_logs import read_people
from audio_expression.study.simulation.listeners import synthetic_listener
from audio_expression.vocabulary import load_vocabulary
from benchmarks.learners import LARGE_VOCABULARY
from benchmarks.speed.row import Row, median_ms

sys.path.append(str(Path(__file__).parents[2] / "test"))
from support.commands import output
from support.study_tables import write_study_tables

LARGEST_VOCABULARY = Vocabulary(
    states={f"state {number}": "Any" for number in range(20)},
    parameters={
        "bpm": (60, 100, 140, 180, 220),
        "bpl": (1, 2, 3, 4),
        "bend": ("down", "half-down", "flat", "half-up", "up"),
        "pitch": (-5, 0, 5, 10, 15),
        "timbre": ("plain", "bright", "bell", "rough"),
    },
)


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


def answers_of(vocabulary: Vocabulary, count: int) -> list[Answer]:
    listener = synthetic_listener(vocabulary)
    sounds = (vocabulary.sounds[n] for n in listener.rng.permutation(len(vocabulary.sounds)))
    return [Answer(sound, *listener.hear(sound)) for sound in sounds][:count]


def replay() -> Iterator[Row]:
    """What undo and resume cost, at the limits of a vocabulary and of a lesson."""
    answers = answers_of(LARGEST_VOCABULARY, 239)

    def work() -> None:
        learner = make_learner(vocabulary=LARGEST_VOCABULARY)
        for answer in answers:
            learner.record(answer)
        learner.ask()

    name = "undo or resume, 20 states and 2,000 sounds"
    yield Row(name, "Python", median_ms(work, 3), "ms", at_most=1000)
    tracemalloc.start()
    work()
    yield Row(f"{name}: memory", "Python", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
    tracemalloc.stop()


def many_profiles() -> Iterator[Row]:
    """Ten times the profiles should take ten times as long."""
    profile = Profile(
        sounds=make_learner().best(),
        learner="bayes",
        taught=datetime.now(timezone.utc),
        vocabulary=STUDY_VOCABULARY,
        answers=answers_of(STUDY_VOCABULARY, 12),
    )
    profiles, names = Profiles(), [f"person {n}" for n in range(500)]
    for name in names:
        profiles.add(name, profile)
    for command, work in (("fit-prior", fit_prior), ("pool", pool)):
        few, many = (
            median_ms(lambda given=given, work=work: work(*read_people(given)), 3)
            for given in (names[:50], names)
        )
        yield Row(f"{command}, 500 profiles", "Python", many, "ms", few, "50 profiles", at_most=15)


def seconds(*arguments: object) -> float:
    """In a process of its own, as a user runs it."""
    return median_ms(partial(output, "audio-expression", *arguments, env={}), 1) / 1000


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

    yield from replay()
    yield from many_profiles()
    yield Row("simulate, 360 runs", "command", seconds("simulate"), "s")
    for people in (20, 200):
        study = write_study_tables(folder / str(people), people=people)
        yield Row(
            f"fit-prior, {people} people",
            "command",
            seconds("fit-prior", study, "-o", folder / "prior.json"),
            "s",
        )
        yield Row(f"pool, {people} people", "command", seconds("pool", study), "s")
        yield Row(
            f"analyze, {people} people",
            "command",
            seconds("analyze", study, "-o", folder / "report.html"),
            "s",
        )
