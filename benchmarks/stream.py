"""Real pushes in one noisy stream: how many get one right phrase, and how soon.

    python -m benchmarks.stream DATA

DATA is a data set of pushes. Every direction comes from a model that did not see that person.
A push ends at its last sample above 1 N, before any noise is added, and begins at its first above
2 N. Delays are in stream time: up to the sample on whose arrival the phrase is returned.
"""

import argparse
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from force_language.contacts import Detector
from force_language.models import DEFAULT_MODEL, Model, model_class
from force_language.models.trial import Trial
from force_language.simulation.streams import EPOCH, PUSH_RATE_HZ, Stream, lay_out
from force_language.training.dataset import load_dataset
from force_language.training.evaluation.protocols import folds
from force_language.vocabulary import unit_vector
from nonverbal_common.arrays import Array

ENDS_BELOW, BEGINS_ABOVE, HEADING_AFTER = 1.0, 2.0, 0.25
OFFSET, DRIFT = 30.0, 4 / 300
SENSORS = [(50, 0.25), (100, 0.25), (500, 0.25), (1000, 0.25), (50, 1.0), (1000, 1.0)]
TROT_HZ, WANDER_S = 2.0, 0.5
FIXED_WAITS = (0.15, 0.25, 0.4)
TUNED_ON = {"0", "2", "4", "6"}
"""The participants whose pushes the detector's rules were chosen on."""


@dataclass(frozen=True)
class Heard:
    start: float
    end: float
    force: Array
    said_at: float


@dataclass(frozen=True)
class Outcome:
    participant: str
    one: bool
    right: bool
    delay: float
    first_heading: float
    """Whether the heading was right 250 ms after the onset; NaN for a method without one."""
    wrong_heading: float
    """Whether it was out by then, and wrong."""
    every_heading: float
    stray: int
    """Phrases in the rest before this push."""


def trotting(t: Array, seed: int) -> Array:
    return np.outer(np.sin(2 * np.pi * TROT_HZ * t), [0, 0, 1])


def wandering(t: Array, seed: int) -> Array:
    """Noise of size 1 on each axis, which forgets its past in `WANDER_S`."""
    kept = np.exp(-1 / (WANDER_S * PUSH_RATE_HZ))
    white = np.random.default_rng([seed, 1]).normal(0, np.sqrt(1 - kept**2), (len(t), 3))
    return lfilter([1], [1, -kept], white, axis=0)


def by_detector(stream: Stream, rate_hz: float) -> tuple[list[Heard], Array]:
    """The contacts, and rows of (time, heading), from a feed every 10 ms or every sample."""
    detector, heard, headings = Detector(), [], []
    for part in stream.samples.chunks(max(1, round(rate_hz / 100))):
        now = part.received[-1] - EPOCH
        heard += [Heard(c.start, c.end, c.force, now) for c in detector.feed(part)]
        heading = detector.heading
        headings.append((now, *(heading.unit if heading else np.zeros(3))))
    return heard, np.array(headings)


def by_fixed_wait(stream: Stream, wait: float) -> Iterator[Heard]:
    """Hysteresis (on 1.2 N, off 0.7 N, at least 0.8 N s) on a 100 Hz stream with no offset."""
    force = stream.samples.force
    smooth = np.column_stack([np.convolve(axis, np.ones(4) / 4)[: len(force)] for axis in force.T])
    size = np.linalg.norm(smooth, axis=1)
    loud = np.flatnonzero(size > 0.7)
    for run in np.split(loud, np.flatnonzero(np.diff(loud) > wait * PUSH_RATE_HZ) + 1):
        push = force[run[0] : run[-1] + 1]
        if size[run].max() > 1.2 and np.linalg.norm(push.sum(axis=0)) > 0.8 * PUSH_RATE_HZ:
            start, end = stream.t[run[[0, -1]]]
            yield Heard(start, end, push, end + wait)


def heading_is_right(headings: Array, start: float, end: float, direction: str) -> Array:
    """For each moment of the span, whether a heading was out with its strongest axis right."""
    first, last = headings[:, 0].searchsorted([start, max(start, end)], side="right")
    units = headings[first - 1 : last, 1:]
    axes = np.abs(units).argmax(axis=1)
    return units[np.arange(len(units)), axes] * unit_vector(direction)[axes] > 0


def judge(
    trials: list[Trial],
    models: dict[str, Model],
    stream: Stream,
    heard: list[Heard],
    headings: Array | None = None,
) -> Iterator[Outcome]:
    ends = [end for _, end in stream.spans]
    near: list[list[Heard]] = [[] for _ in trials]
    for contact in heard:
        near[min(bisect(ends, contact.start), len(trials) - 1)].append(contact)
    for trial, (start, stop), contacts in zip(trials, stream.spans, near, strict=True):
        own = [contact for contact in contacts if contact.end > start and contact.start < stop]
        size = np.linalg.norm(trial.force, axis=1)
        onset = start + np.argmax(size > min(BEGINS_ABOVE, 0.9 * size.max())) / PUSH_RATE_HZ
        end = start + np.flatnonzero(size > min(ENDS_BELOW, size.max() / 2))[-1] / PUSH_RATE_HZ
        said = [models[trial.participant].describe(c.force, PUSH_RATE_HZ).direction for c in own]
        first = wrong = every = np.nan
        if headings is not None:
            until = min(end, own[0].end) if own else end
            right = heading_is_right(headings, onset + HEADING_AFTER, until, trial.phrase.direction)
            first, every = right[0], right.all()
            row = headings[:, 0].searchsorted(onset + HEADING_AFTER, side="right") - 1
            wrong = headings[row, 1:].any() and not first
        yield Outcome(
            participant=trial.participant,
            one=len(own) == 1,
            right=said == [trial.phrase.direction],
            delay=own[-1].said_at - end if own else np.inf,
            first_heading=first,
            wrong_heading=wrong,
            every_heading=every,
            stray=len(contacts) - len(own),
        )


def report(name: str, outcomes: list[Outcome]) -> None:
    def share(field: str) -> str:
        mean = np.mean([getattr(outcome, field) for outcome in outcomes])
        return "" if np.isnan(mean) else f"{mean:.1%}"

    delays = np.sort([outcome.delay for outcome in outcomes])
    cells = [name, share("one"), share("right"), str(sum(outcome.stray for outcome in outcomes))]
    cells += [f"{delays[int(part * len(delays))]:.2f} s" for part in (0.5, 0.9)]
    cells += [share("first_heading"), share("wrong_heading"), share("every_heading")]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    trials = load_dataset(options.data)
    kind = model_class(options.model)
    models = {
        fold.test[0].participant: kind.fit(fold.train) for fold in folds(trials, "participant")
    }
    pushes, seeds = [trial.force for trial in trials], range(options.seeds)
    uncut = [
        models[trial.participant].describe(trial.force, trial.rate_hz).direction
        == trial.phrase.direction
        for trial in trials
    ]
    print(f"{len(trials)} pushes, {options.seeds} seeds. Right as recorded: {np.mean(uncut):.1%}\n")
    print("| stream | one phrase | and right | stray | median delay | 90th percentile", end=" ")
    print("| heading at 250 ms: right | wrong | right from then on |\n" + "|---" * 9 + "|")
    for rate_hz, noise in SENSORS:
        outcomes = []
        for seed in seeds:
            stream = lay_out(pushes, seed, rate_hz=rate_hz, noise=noise, offset=OFFSET, drift=DRIFT)
            outcomes += judge(trials, models, stream, *by_detector(stream, rate_hz))
        report(f"{rate_hz} Hz, {noise:g} N", outcomes)
        if rate_hz == PUSH_RATE_HZ:
            others = [outcome for outcome in outcomes if outcome.participant not in TUNED_ON]
            report("the same, people not tuned on", others)
    for disturbance, newtons in [(trotting, 2), (trotting, 5), (wandering, 0.5), (wandering, 1)]:
        outcomes = []
        for seed in seeds:
            stream = lay_out(pushes, seed, noise=0.25, offset=OFFSET, drift=DRIFT)
            stream.samples.force[:] += newtons * disturbance(stream.t, seed)
            outcomes += judge(trials, models, stream, *by_detector(stream, PUSH_RATE_HZ))
        report(f"100 Hz, 0.25 N, {disturbance.__name__} at {newtons:g} N", outcomes)
    for wait in FIXED_WAITS:
        outcomes = []
        for seed in seeds:
            stream = lay_out(pushes, seed, noise=0.25, offset=0, drift=0)
            outcomes += judge(trials, models, stream, list(by_fixed_wait(stream, wait)))
        report(f"fixed wait of {wait:g} s, 100 Hz, 0.25 N, no offset", outcomes)


if __name__ == "__main__":
    main()
