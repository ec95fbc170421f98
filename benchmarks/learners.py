"""python -m benchmarks.learners STUDY: the learners' figures that `simulate` does not give."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np

from audio_expression import LEARNERS, STUDY_VOCABULARY, Answer, Vocabulary, make_learner
from audio_expression.learners.bayes import LEAST_CERTAINTY
from audio_expression.study.simulation.cohorts import Person, real_people, synthetic_people
from audio_expression.study.simulation.comparison import at_one_length, teach
from audio_expression.study.simulation.listeners import Listener, synthetic_listener
from audio_expression.study.simulation.people import noisy
from audio_expression.study.tables import read_answers
from audio_expression.vocabulary import load_vocabulary

RUNS = 20
LARGE_VOCABULARY = Path(__file__).parents[1] / "config" / "vocabularies" / "delivery.yaml"
LARGE_SEEDS = range(1000, 1100)
OTHER_RUNS = 540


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
        "smoothed": ("smoothed", lambda same: same),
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
                learner = person.learner("bayes", seed)
                listener = change(person.listeners[kind](seed))
                recognition = teach(learner, listener)[-1]
                stated = np.array(list(learner.certainty().values()))
                doubted = (stated < LEAST_CERTAINTY) & (not learner.looks_random)
                wrongly = doubted & (listener.chances[:-1].max(axis=1) >= LEAST_CERTAINTY)
                verdict = learner.looks_random, doubted.any(), wrongly.any()
                rows.append((len(learner.answers), recognition, stated.mean(), *verdict))
        line = "| {} | {:.1f} | {:.3f} | {:.3f} | {:.1%} | {:.1%} | {:.1%} |"
        print(line.format(name, *np.mean(rows, 0)))


def outcome(curves: Sequence[list[float]]) -> str:
    questions, recognition = np.mean([(len(curve) - 1, curve[-1]) for curve in curves], axis=0)
    return f"{questions:.1f}, {recognition:.3f}"


def rearranged(listener: Listener) -> Listener:
    """The same listener, to whom the tempo or the beeps mean what the bend did."""
    sounds = np.arange(27).reshape(3, 3, 3).swapaxes(listener.dice.integers(2), 2).ravel()
    ratings = [[row[sound] for sound in sounds] for row in listener.ratings]
    return replace(listener, chances=listener.chances[:, sounds], ratings=ratings)


def stranger(seed: int) -> Listener:
    """A synthetic listener whose ideals owe nothing to the study's starting sounds."""
    study = STUDY_VOCABULARY
    sounds = np.random.default_rng([seed, 1]).permutation(len(study.sounds))
    states = {
        name: state.model_copy(update={"sound": study.sounds[sound]})
        for (name, state), sound in zip(study.states.items(), sounds, strict=False)
    }
    return synthetic_listener(Vocabulary(states=states), seed)


def other_listeners(real: Sequence[Person]) -> None:
    def rating(always: float | None) -> Callable[[Person, int], Listener]:
        return lambda who, seed: with_ratings(who.listeners["resampled"](seed), np.array(always))

    invented = synthetic_people(STUDY_VOCABULARY, 1)
    cases: dict[str, tuple[Sequence[Person], Callable[[Person, int], Listener]]] = {
        "every rating 8": (real, rating(8)),
        "no ratings": (real, rating(None)),
        "rearranged": (real, lambda who, seed: rearranged(who.listeners["resampled"](seed))),
        "synthetic, any ideals": (invented, lambda _, seed: stranger(seed)),
        "synthetic": (invented, lambda who, seed: who.listeners["synthetic"](seed)),
    }
    print(f"\n| listeners | {' | '.join(LEARNERS)} |", "|---" * 5 + "|", sep="\n")
    for case, (people, draw) in cases.items():
        runs = list(zip(cycle(people), range(OTHER_RUNS)))
        cells = [
            outcome([teach(who.learner(name, seed), draw(who, seed)) for who, seed in runs])
            for name in LEARNERS
        ]
        print(f"| {case} | {' | '.join(cells)} |")


def large_vocabulary() -> None:
    """Also with ratings that give the true chance away, which UCB1 profits from."""
    vocabulary = load_vocabulary(LARGE_VOCABULARY)
    print("\n| ratings | learner | at its end | questions to match uninformed UCB1's end |")
    print("|---" * 4 + "|")
    ratings: dict[str, Callable[[Listener], Listener]] = {
        "loose": lambda same: same,
        "exact": lambda one: with_ratings(one, np.round(10 * one.chances)),
    }
    for kind, change in ratings.items():
        curves = {
            name: [
                teach(
                    make_learner(name, seed=seed, vocabulary=vocabulary),
                    change(synthetic_listener(vocabulary, seed)),
                )
                for seed in LARGE_SEEDS
            ]
            for name in LEARNERS
        }
        means = {name: at_one_length(runs).mean(axis=0) for name, runs in curves.items()}
        for name, mean in means.items():
            matched = mean >= means["ucb1-uninformed"][-1]
            needed = matched.argmax() if matched.any() else "never"
            print(f"| {kind} | {name} | {outcome(curves[name])} | {needed} |")


def main(study: str) -> None:
    answers = list(read_answers(Path(study), STUDY_VOCABULARY).values())
    people = real_people(STUDY_VOCABULARY, answers)
    calibration(people, answers)
    verdicts(people)
    other_listeners(people)
    large_vocabulary()


if __name__ == "__main__":
    main(*sys.argv[1:])
