"""How much the learner's figures owe to rules that were chosen with everyone in view.

    python -m benchmarks.nested_learners STUDY

The people are dealt into groups. For each group, a variant of the learner is picked on the other
people, whose priors have not seen the group either. The group is then scored once. The pick misses
the fewest targets for recognition, then the fewest for questions, and then recognises most.
"""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

from audio_expression import STUDY_VOCABULARY
from audio_expression.learners import bayes
from audio_expression.study.simulation.cohorts import Person, real_people
from audio_expression.study.simulation.comparison import BASELINES, teach
from audio_expression.study.tables import read_answers

GROUPS, INNER_RUNS, OUTER_RUNS = 6, 10, 50
ROWS = (
    ("resampled", "bayes"),
    ("smoothed", "bayes"),
    ("permuted", "bayes"),
    ("resampled", "bayes-uninformed"),
)
MOST_SHARES = (0.5, 0.6, 0.5, 0.4)
VARIANTS: dict[str, dict[str, float]] = {
    "shipped": {},
    "price .03": {"PRICE": 0.03},
    "price .06": {"PRICE": 0.06},
    "always confirm twice": {"NEAR_CERTAINTY": 1},
    "confirm once": {"CONFIRMATIONS": 1},
    "never confirm": {"MOST_TRIES_TO_CONFIRM": 0},
    "limit 7": {"MOST_QUESTIONS_PER_STATE": 7},
}


def outcomes(people: Sequence[Person], seeds: range, ucb1: bool = False) -> np.ndarray:
    """(rows, 2): the mean questions and recognition. The people take the seeds in turn."""

    def run(kind: str, name: str, seed: int) -> tuple[int, float]:
        person = people[seed % len(people)]
        learner = person.learner(BASELINES[name] if ucb1 else name, seed)
        curve = teach(learner, person.listeners[kind](seed))
        return len(curve) - 1, curve[-1]

    return np.array([[run(*row, seed) for seed in seeds] for row in ROWS]).mean(axis=1)


def variant_outcomes(name: str, people: Sequence[Person], seeds: range) -> np.ndarray:
    with ExitStack() as changes:
        for constant, value in VARIANTS[name].items():
            changes.enter_context(patch.object(bayes, constant, value))
        return outcomes(people, seeds)


def pick(people: Sequence[Person], first_seed: int) -> str:
    seeds = range(first_seed, first_seed + INNER_RUNS * len(people))
    theirs, recognised = outcomes(people, seeds, ucb1=True).T
    least = recognised[0] - 0.01, recognised[1] - 0.02, 0.93, recognised[3] - 0.01

    def faults(name: str) -> tuple[int, int, float]:
        questions, recognition = variant_outcomes(name, people, seeds).T
        too_many = questions > theirs * MOST_SHARES
        return (recognition < least).sum(), too_many.sum(), -recognition.mean()

    return min(VARIANTS, key=faults)


def main(study: str) -> None:
    answers = list(read_answers(Path(study), STUDY_VOCABULARY).values())
    everyone, rows = real_people(STUDY_VOCABULARY, answers), []
    for group in range(GROUPS):
        others = [person for at, person in enumerate(answers) if at % GROUPS != group]
        picked = pick(real_people(STUDY_VOCABULARY, others), first_seed=100_000 * (group + 1))
        print(f"Without group {group + 1}, the pick is: {picked}", flush=True)
        own, first = everyone[group::GROUPS], 10_000 * group
        seeds = range(first, first + OUTER_RUNS * len(own))
        ucb1 = outcomes(own, seeds, ucb1=True)
        rows.append([ucb1, *(variant_outcomes(n, own, seeds) for n in ("shipped", picked))])

    print("\n| listeners | learner | shipped | nested |\n" + "|---" * 4 + "|")
    for (kind, name), (ucb1, *ours) in zip(ROWS, np.mean(rows, axis=0).swapaxes(0, 1), strict=True):
        cells = [f"{q / ucb1[0]:.0%}, {r:.3f}, {100 * (r - ucb1[1]):+.1f}" for q, r in ours]
        print(f"| {kind} | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
