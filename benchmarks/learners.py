"""python -m benchmarks.learners STUDY: the learners' figures that `simulate` does not give."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from audio_expression import LEARNERS, STUDY_VOCABULARY, Answer, make_learner
from audio_expression.learners.bayes import LEAST_CERTAINTY
from audio_expression.simulation.cohorts import Person, real_people
from audio_expression.simulation.comparison import teach
from audio_expression.simulation.listeners import Listener, synthetic_listener
from audio_expression.simulation.people import noisy
from audio_expression.study_tables import read_answers
from audio_expression.vocabulary import load_vocabulary

RUNS = 20
LARGE_VOCABULARY = Path(__file__).parents[1] / "config" / "vocabularies" / "delivery.yaml"
LARGE_SEEDS = range(1000, 1060)


def calibration(people: Sequence[Person], answers: Sequence[Sequence[Answer]]) -> None:
    """Before each real answer: the stated chance, and whether it came true."""
    likeliest, chosen = [], []
    for person, given in zip(people, answers, strict=True):
        learner, states = person.learner("bayes", 0), list(person.vocabulary.states)
        for answer in given:
            chances = learner.scores()[:, person.vocabulary.sounds.index(answer.sound)] / 20 + 0.5
            likeliest.append((chances.max(), states[chances.argmax()] == answer.state))
            for state, sound in learner.best().items():
                if sound == answer.sound:
                    chosen.append((learner.certainty()[state], state == answer.state))
            learner.record(answer)
    print(
        "\n| real answers | count | stated | came true | calibration error |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for name, pairs in (("to any sound", likeliest), ("to a chosen sound", chosen)):
        stated, true = np.array(pairs).T
        error = np.abs(np.bincount((stated * 10).astype(int), stated - true)).sum() / len(pairs)
        print(f"| {name} | {len(pairs)} | {stated.mean():.3f} | {true.mean():.3f} | {error:.3f} |")


def with_ratings(listener: Listener, ratings: np.ndarray) -> Listener:
    return replace(listener, ratings=np.broadcast_to(ratings, listener.chances.shape)[..., None])


def unfit(listener: Listener) -> Listener:
    """The same listener, but for one state that they never name: they say "none" instead."""
    chances, state = listener.chances.copy(), listener.dice.integers(len(listener.chances) - 1)
    chances[-1] += chances[state]
    chances[state] = 0
    return replace(listener, chances=chances)


def verdicts(people: Sequence[Person]) -> None:
    cases: dict[str, tuple[str, Callable[[Listener], Listener]]] = {
        "resampled": ("resampled", lambda same: same),
        "resampled, no ratings": ("resampled", lambda one: with_ratings(one, np.array(None))),
        "smoothed": ("smoothed", lambda same: same),
        "smoothed, no ratings": ("smoothed", lambda one: with_ratings(one, np.array(None))),
        "noisy": ("noisy", lambda same: same),
        "wholly random": ("resampled", lambda one: noisy(one, 1.0)),
        "one state never named": ("resampled", unfit),
    }
    print("\n| listeners | questions | recognition | stated | random | no sound fits | wrongly |")
    print("|---" * 7 + "|")
    for name, (kind, change) in cases.items():
        rows = []
        for number, person in enumerate(people):
            for seed in range(number * RUNS, (number + 1) * RUNS):
                learner, listener = (
                    person.learner("bayes", seed),
                    change(person.listeners[kind](seed)),
                )
                recognition = teach(learner, listener)[-1]
                stated = np.array(list(learner.certainty().values()))
                doubted = (stated < LEAST_CERTAINTY) & (not learner.looks_random)
                wrongly = doubted & (listener.chances[:-1].max(axis=1) >= LEAST_CERTAINTY)
                verdict = learner.looks_random, doubted.any(), wrongly.any()
                rows.append((len(learner.answers), recognition, stated.mean(), *verdict))
        line = "| {} | {:.1f} | {:.3f} | {:.3f} | {:.1%} | {:.1%} | {:.1%} |"
        print(line.format(name, *np.mean(rows, 0)))


def large_vocabulary() -> None:
    """Also with ratings that give the true chance away, which UCB1 profits from."""
    vocabulary = load_vocabulary(LARGE_VOCABULARY)
    print("\n| 243 sounds | questions | recognition | telling ratings: questions | recognition |")
    print("|---" * 5 + "|")
    for name in LEARNERS:
        rows = []
        for seed in LARGE_SEEDS:
            plain = synthetic_listener(vocabulary, seed)
            row = []
            for listener in (plain, with_ratings(plain, np.round(10 * plain.chances))):
                curve = teach(make_learner(name, seed=seed, vocabulary=vocabulary), listener)
                row += [len(curve) - 1, curve[-1]]
            rows.append(row)
        print("| {} | {:.1f} | {:.3f} | {:.1f} | {:.3f} |".format(name, *np.mean(rows, 0)))


def main(study: str) -> None:
    answers = list(read_answers(Path(study), STUDY_VOCABULARY).values())
    people = real_people(STUDY_VOCABULARY, answers)
    calibration(people, answers)
    verdicts(people)
    large_vocabulary()


if __name__ == "__main__":
    main(*sys.argv[1:])
