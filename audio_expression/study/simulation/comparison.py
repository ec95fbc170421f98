"""Every learner on the same simulated listeners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from audio_expression.learners import LEARNERS, Learner
from audio_expression.study.simulation.cohorts import Person
from audio_expression.study.simulation.listeners import Listener

BASELINES = {"bayes": "ucb1-informed", "bayes-uninformed": "ucb1-uninformed"}
RESAMPLES = 2000
FEWEST_FOR_INTERVAL = 6  # a bootstrap over fewer people is far too narrow


@dataclass(frozen=True)
class Result:
    """One learner on one kind of listener."""

    listeners: str
    learner: str
    questions: np.ndarray
    """(people,): the mean over each person's runs."""
    recognition: np.ndarray
    """(people,), at the end of a run."""
    curve: np.ndarray
    """Mean recognition after 0, 1, 2... questions."""


def teach(learner: Learner, listener: Listener) -> list[float]:
    """Run to the end. Gives the recognition before the first answer, and after each."""
    curve = [listener.recognition(learner.best())]
    while not learner.done:
        learner.tell(*listener.hear(learner.ask()))
        curve.append(listener.recognition(learner.best()))
    return curve


def at_one_length(curves: Sequence[list[float]]) -> np.ndarray:
    """(runs, questions + 1). A run that has ended keeps its last value."""
    longest = max(map(len, curves))
    return np.array([curve + curve[-1:] * (longest - len(curve)) for curve in curves])


def compare(people: Sequence[Person], runs: int, seed: int, ucb1_rule: str) -> Iterator[Result]:
    seeds = np.random.default_rng(seed).integers(2**32, size=(len(people), runs)).tolist()
    for kind in people[0].listeners:
        for name in LEARNERS:
            curves = [
                teach(person.learner(name, run, ucb1_rule), person.listeners[kind](run))
                for person, own_seeds in zip(people, seeds, strict=True)
                for run in own_seeds
            ]
            padded = at_one_length(curves)
            questions = np.array([len(curve) - 1 for curve in curves]).reshape(-1, runs)
            recognition = padded[:, -1].reshape(-1, runs)
            yield Result(kind, name, questions.mean(1), recognition.mean(1), padded.mean(0))


def summarise(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    """A row for each result, compared with its baseline where it has one."""
    by_name = {(result.listeners, result.learner): result for result in results}
    for result in results:
        row: dict[str, Any] = {
            "listeners": result.listeners,
            "learner": result.learner,
            "questions": result.questions.mean(),
            "recognition": result.recognition.mean(),
        }
        if baseline := by_name.get((result.listeners, BASELINES.get(result.learner, ""))):
            gains = result.recognition - baseline.recognition
            row |= {
                "baseline": baseline.learner,
                "question_share": result.questions.mean() / baseline.questions.mean(),
                "question_share_interval": _interval(result.questions, baseline.questions),
                "recognition_gain": gains.mean(),
                "recognition_gain_interval": _interval(gains, np.ones_like(gains)),
            }
        yield row


def _interval(above: np.ndarray, below: np.ndarray) -> list[float] | None:
    """95%, for the ratio of two means, from a paired bootstrap over people."""
    if len(above) < FEWEST_FOR_INTERVAL:
        return None
    draws = np.random.default_rng(0).integers(len(above), size=(RESAMPLES, len(above)))
    return np.percentile(above[draws].mean(1) / below[draws].mean(1), [2.5, 97.5]).tolist()
