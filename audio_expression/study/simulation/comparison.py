"""Every learner on the same simulated listeners."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from audio_expression.learners import LEARNERS, Answer, Learner, make_learner
from audio_expression.learners.bayes import Bayes
from audio_expression.learners.belief import Belief, Population
from audio_expression.learners.prior import fit_prior, population_for
from audio_expression.study.simulation.listeners import (
    Listener,
    noisy,
    permuted,
    resampled,
    smoothed,
    synthetic_listener,
)
from audio_expression.vocabulary import Vocabulary

BASELINES = {"bayes": "ucb1-informed", "bayes-uninformed": "ucb1-uninformed"}
BOOTSTRAP_SAMPLES = 2000
MIN_PEOPLE_FOR_INTERVAL = 6  # a bootstrap over fewer is far too narrow

ListenerFactory = Callable[[int], Listener]


@dataclass(frozen=True)
class Person:
    vocabulary: Vocabulary
    listeners: Mapping[str, ListenerFactory]
    """Each way to simulate them, from a seed."""
    population: Population | None
    """Fitted without them."""

    def learner(self, name: str, seed: int, ucb1_rule: str = "paper") -> Learner:
        if name == "bayes":
            return Bayes(self.vocabulary, seed, Belief(self.vocabulary, self.population))
        return make_learner(name, seed=seed, vocabulary=self.vocabulary, ucb1_rule=ucb1_rule)


@dataclass(frozen=True)
class Result:
    """One learner on one kind of listener."""

    listeners: str
    learner: str
    questions: np.ndarray
    """(people,): the mean over each person's runs."""
    recognition: np.ndarray
    """(people,), at the end of a run."""
    certainty: float | None
    """The mean recognition that the learner stated."""
    curve: np.ndarray
    """Mean recognition after 0, 1, 2... questions. A run that has ended keeps its last value."""


def real_people(vocabulary: Vocabulary, people: Sequence[Sequence[Answer]]) -> list[Person]:
    """Each with a prior fitted to all of the others."""
    cohort = []
    for number, answers in enumerate(people):
        prior = fit_prior(vocabulary, [*people[:number], *people[number + 1 :]])
        plain = partial(resampled, vocabulary, answers)
        listeners = {"resampled": plain, "smoothed": partial(smoothed, vocabulary, answers)}
        cohort.append(
            Person(vocabulary, listeners | _variants(plain), prior.population(vocabulary))
        )
    return cohort


def synthetic_people(vocabulary: Vocabulary, count: int) -> list[Person]:
    """Every seed gives another listener."""
    plain = partial(synthetic_listener, vocabulary)
    listeners = {"synthetic": plain} | _variants(plain)
    return [Person(vocabulary, listeners, population_for(vocabulary))] * count


def teach(learner: Learner, listener: Listener) -> list[float]:
    """Run to the end. Gives the recognition before the first answer, and after each."""
    curve = [listener.recognition(learner.best())]
    while not learner.done:
        learner.tell(*listener.hear(learner.ask()))
        curve.append(listener.recognition(learner.best()))
    return curve


def compare(
    people: Sequence[Person],
    runs: int,
    seed: int,
    ucb1_rule: str = "paper",
    learners: Sequence[str] = LEARNERS,
) -> Iterator[Result]:
    seeds = np.random.default_rng(seed).integers(2**32, size=(len(people), runs)).tolist()
    for kind in people[0].listeners:
        for name in learners:
            curves = []
            stated: list[float] = []
            for person, own_seeds in zip(people, seeds, strict=True):
                for run in own_seeds:
                    learner = person.learner(name, run, ucb1_rule)
                    curves.append(teach(learner, person.listeners[kind](run)))
                    stated += (learner.certainty() or {}).values()
            lengths = np.array([len(curve) for curve in curves])
            padded = np.array([np.pad(c, (0, lengths.max() - len(c)), "edge") for c in curves])
            yield Result(
                kind,
                name,
                questions=(lengths - 1).reshape(-1, runs).mean(axis=1),
                recognition=padded[:, -1].reshape(-1, runs).mean(axis=1),
                certainty=float(np.mean(stated)) if stated else None,
                curve=padded.mean(axis=0),
            )


def summarise(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    """A row for each result, compared with its baseline where it has one."""
    by_name = {(result.listeners, result.learner): result for result in results}
    for result in results:
        row: dict[str, Any] = {
            "listeners": result.listeners,
            "learner": result.learner,
            "questions": result.questions.mean(),
            "recognition": result.recognition.mean(),
            "certainty": result.certainty,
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


def _variants(plain: ListenerFactory) -> dict[str, ListenerFactory]:
    return {
        "permuted": lambda seed: permuted(plain(seed)),
        "noisy": lambda seed: noisy(plain(seed)),
    }


def _interval(numerators: np.ndarray, denominators: np.ndarray) -> list[float] | None:
    """95%, for the ratio of two means, from a paired bootstrap over people."""
    if (people := len(numerators)) < MIN_PEOPLE_FOR_INTERVAL:
        return None
    draws = np.random.default_rng(0).integers(people, size=(BOOTSTRAP_SAMPLES, people))
    ratios = numerators[draws].mean(axis=1) / denominators[draws].mean(axis=1)
    return np.percentile(ratios, [2.5, 97.5]).tolist()
