"""python -m benchmarks.learners STUDY [PLOT]: every figure of the learners, in simulation.

The Bayesian learner's settings were chosen on the 1st, 3rd, 5th... person of the study, and on
listeners with seeds from 500,000 to 501,000. This scores the other people, and other seeds.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from audio_expression import STUDY_VOCABULARY, Answer, Learner, make_learner
from audio_expression.learners.pooling import pool
from audio_expression.study.simulation.comparison import (
    Person,
    Result,
    compare,
    real_people,
    summarise,
    synthetic_people,
)
from audio_expression.study.simulation.listeners import Listener, noisy, synthetic_listener
from audio_expression.study.simulation.plot import comparison_figure
from audio_expression.study.tables import read_answers
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.pictures import save_figure

LARGE_VOCABULARY = Path(__file__).parents[1] / "config" / "vocabularies" / "delivery.yaml"
INFORMED, UNINFORMED = ("bayes", "ucb1-informed"), ("bayes-uninformed", "ucb1-uninformed")
RUNS, LARGE_RUNS, RANDOM_RUNS = 720, 100, 2000


def print_table(headings: str, rows: Iterable[str]) -> None:
    print(f"\n| {headings} |", "|---" * (headings.count("|") + 1) + "|", sep="\n")
    for row in rows:
        print(f"| {row} |", flush=True)


def rearranged(listener: Listener) -> Listener:
    """The same listener, to whom the tempo or the beeps mean what the bend did."""
    sounds = np.arange(27).reshape(3, 3, 3).swapaxes(listener.rng.integers(2), 2).ravel()
    ratings = [[row[sound] for sound in sounds] for row in listener.ratings]
    return replace(listener, chances=listener.chances[:, sounds], ratings=ratings)


def with_rearranged(person: Person) -> Person:
    plain = person.listeners["resampled"]
    more = {"rearranged": lambda seed: rearranged(plain(seed))}
    return replace(person, listeners={**person.listeners, **more})


def finish(learner: Learner, listener: Listener) -> list[float]:
    """Run to the end. Gives the progress that was shown before each answer."""
    shown = []
    while not learner.done:
        shown.append(learner.progress)
        learner.tell(*listener.hear(learner.ask()))
    return shown


def against_ucb1(cohort: str, results: Sequence[Result]) -> Iterator[str]:
    pairs = zip(results[::2], results[1::2], list(summarise(results))[::2], strict=True)
    for ours, ucb1, row in pairs:
        reached = np.flatnonzero(ours.curve >= ucb1.curve[-1])
        level_at = f"{reached[0] / ucb1.questions.mean():.0%}" if len(reached) else "never"
        low, high = 100 * np.array(row["recognition_gain_interval"])
        yield (
            f"{cohort}, {ours.listeners} | {row['questions']:.1f}, {ucb1.questions.mean():.1f}"
            f" | {row['question_share']:.0%} | {level_at}"
            f" | {row['recognition']:.3f}, {ucb1.recognition.mean():.3f}"
            f" | {100 * row['recognition_gain']:+.1f} [{low:+.1f}, {high:+.1f}]"
            f" | {100 * (row['certainty'] - row['recognition']):+.1f}"
        )


def guessers() -> Iterator[str]:
    good = make_learner()
    finish(good, synthetic_listener(STUDY_VOCABULARY))
    cases = {
        "bayes": (RANDOM_RUNS, {}),
        "bayes, refining": (RANDOM_RUNS // 4, {"earlier": good.answers}),
        "bayes, at most 8 questions": (RANDOM_RUNS, {"max_questions": 8}),
        "ucb1-informed": (RANDOM_RUNS // 4, {"name": "ucb1-informed"}),
    }
    guesser = noisy(synthetic_listener(STUDY_VOCABULARY), 1.0)
    for case, (runs, options) in cases.items():
        changed = 0
        for seed in range(runs):
            learner = make_learner(seed=seed, **options)
            while not learner.done:
                learner.tell(*guesser.hear(learner.ask()))
            changed += bool(learner.learned())
        yield f"{case} | {changed} of {runs}"


def progress_and_verdicts(cohort: str, people: Sequence[Person], runs: int) -> Iterator[str]:
    for kind in people[0].listeners:
        errors, learned = [], []
        for seed, person in zip(range(runs), cycle(people)):
            learner = person.learner("bayes", seed)
            shown = finish(learner, person.listeners[kind](seed))
            errors += list(shown - np.arange(len(shown)) / len(shown))
            learned.append(len(learner.learned()) / len(person.vocabulary.states))
        yield (
            f"{cohort}, {kind} | {100 * np.mean(errors):+.0f} | {100 * np.abs(errors).mean():.0f}"
            f" | {np.mean(learned):.0%}"
        )


def real_answers(people: Sequence[Person], logs: Sequence[Sequence[Answer]]) -> Iterator[str]:
    """No simulation: the certainty stated for a chosen sound, against the next answer to it."""
    pairs = []
    for person, answers in zip(people, logs, strict=True):
        learner = person.learner("bayes", 0)
        for answer in answers:
            for state, certainty in (learner.certainty() or {}).items():
                if learner.best()[state] == answer.sound:
                    pairs.append((certainty, answer.state == state))
            learner.record(answer)
    yield "{} | {:.3f} | {:.3f}".format(len(pairs), *np.mean(pairs, axis=0))


def pooling(cohort: str, people: Sequence[Person], kind: str) -> Iterator[str]:
    """Groups drawn from 200 simulated lessons. The strangers are all 200 listeners."""
    listeners, logs = [], []
    for seed, person in enumerate(islice(cycle(people), 200)):
        listeners.append(person.listeners[kind](seed))
        finish(learner := person.learner("bayes", seed), listeners[-1])
        logs.append(learner.answers)
    rng = np.random.default_rng(0)
    for size in (4, 12):
        groups = [rng.choice(len(logs), size, replace=False) for _ in range(60)]
        pools = [pool(STUDY_VOCABULARY, [logs[n] for n in group]) for group in groups]
        stated = np.mean([[*pooled.recognition.values()] for pooled in pools])
        true = np.mean([who.recognition(pooled.sounds) for pooled in pools for who in listeners])
        yield f"{cohort}, {kind} | {size} | {stated:.3f} | {true:.3f}"


def main(study: str, plot: str = "") -> None:
    everyone = list(read_answers(Path(study), STUDY_VOCABULARY).values())
    real = [with_rearranged(person) for person in real_people(STUDY_VOCABULARY, everyone)[1::2]]
    invented = synthetic_people(STUDY_VOCABULARY, RUNS)
    large = synthetic_people(load_vocabulary(LARGE_VOCABULARY), LARGE_RUNS)
    results = {
        "real": list(compare(real, RUNS // len(real), 0, learners=INFORMED)),
        "invented": list(compare(invented, 1, 0, learners=INFORMED)),
        "six states": list(compare(large, 1, 0, learners=INFORMED)),
        "real, no prior": list(compare(real, 15, 0, learners=UNINFORMED)),
    }
    print_table(
        "listeners | questions: bayes, UCB1 | share | level with UCB1's end at"
        " | recognition: bayes, UCB1 | points gained | certainty's error",
        (row for cohort, found in results.items() for row in against_ucb1(cohort, found)),
    )
    print_table("random answers | lessons that change a profile", guessers())
    print_table(
        "listeners | progress: mean error | mean absolute error | states learned",
        [
            *progress_and_verdicts("real", real, 90),
            *progress_and_verdicts("invented", invented, 90),
            *progress_and_verdicts("six states", large, 15),
        ],
    )
    print_table("real answers | certainty | came true", real_answers(real, everyone[1::2]))
    print_table(
        "pooled listeners | people | stated | true",
        [*pooling("real", real, "smoothed"), *pooling("invented", invented, "synthetic")],
    )
    if plot:
        shown = results["real"][:8] + results["real, no prior"][:8]
        title = f"Simulated from the answers of {len(real)} people, each left out of the prior."
        save_figure(comparison_figure(shown, title), Path(plot))


if __name__ == "__main__":
    main(*sys.argv[1:])
