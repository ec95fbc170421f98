"""Scores the contact filter, the first release's rules and a plain hysteresis, scene by scene.

    python -m benchmarks.touch DATA

DATA holds `pushes` and `moving_arm`. A push is right if it gets exactly one phrase, with its
direction, from a model that did not see that person. Delays are in stream time, from the push's
last sample above 1 N.
"""

import argparse
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.touch import baselines, data, scenes
from benchmarks.touch.hearing import Heard, as_samples, hear
from benchmarks.touch.releases import RELEASES, release
from benchmarks.touch.scenes import SCENES, Stream
from force_language.contacts import ContactSettings, Detector
from force_language.models.protocol import Model
from force_language.models.registry import DEFAULT_MODEL, model_class
from force_language.simulation.touches import trimmed
from force_language.vocabulary import unit_vector
from nonverbal_common.arrays import Array


class Outcome(NamedTuple):
    right: bool
    extra: int
    delay: float
    stream: Stream
    push: tuple[float, float, str]
    heard: list[Heard]


def judge(model: Model, stream: Stream, heard: Iterable[Heard]) -> Iterator[Outcome]:
    """A phrase belongs to the push that it overlaps most, or else lies nearest to."""
    near: list[list[Heard]] = [[] for _ in stream.pushes]
    for each in heard:
        overlaps = [min(end, each.end) - max(start, each.start) for start, end, _ in stream.pushes]
        near[int(np.argmax(overlaps))].append(each)
    for push, phrases in zip(stream.pushes, near, strict=True):
        start, end, way = push
        own = [each for each in phrases if each.start < end and each.end > start]
        right = len(own) == 1 and model.describe(own[0].force, 100).direction == way
        delay = own[-1].said_at - end if own else np.inf
        yield Outcome(right, len(phrases) - bool(own), delay, stream, push, phrases)


def score(model: Model, streams: list[Stream], heard: Iterable[Iterable[Heard]]) -> list[Outcome]:
    return [o for pair in zip(streams, heard, strict=True) for o in judge(model, *pair)]


def cell(outcomes: list[Outcome]) -> str:
    right, extra, delay = np.array([outcome[:3] for outcome in outcomes]).T
    return f"{right.mean():.3f}, {100 * extra.mean():.1f}, {np.median(delay):.2f} s"


def best_hysteresis(model: Model, streams: list[Stream]) -> list[Outcome]:
    """At the setting that suits this very scene best."""
    runs = (
        score(model, streams, (baselines.by_hysteresis(s.wrench, *setting) for s in streams))
        for setting in baselines.HYSTERESES
    )
    return max(runs, key=lambda outcomes: sum(outcome.right for outcome in outcomes))


def pull_is_heard(run: Array, heard: list[Heard]) -> bool:
    """One phrase, along the pull in which the log ends, and none before it."""
    pull = run[-10:, :3].mean(axis=0) - run[-300:-250, :3].mean(axis=0)
    if len(heard) != 1 or heard[0].start < len(run) / 100 - 2.5:
        return False
    impulse = heard[0].force.sum(axis=0)
    return bool(impulse @ pull > 0.7 * np.linalg.norm(impulse) * np.linalg.norm(pull))


def pressed(wrench: Array, settings: ContactSettings) -> Array:
    """For each sample, whether the person's wrench is not zero."""
    detector = Detector(settings)
    detector.feed(as_samples(wrench))
    rows: Array = detector.human.force.any(axis=1)
    return rows


def reversal_delays(stream: Stream, settings: ContactSettings) -> Iterator[float]:
    """For each turn of over 120 degrees, from the middle of its fade until the heading follows."""
    detector, headings = Detector(settings), []
    for part in as_samples(stream.wrench).chunks(4):
        detector.feed(part)
        headings.append(heading.unit if (heading := detector.heading) else np.zeros(3))
    for (*_, before), (start, _, after) in zip(stream.pushes, stream.pushes[1:], strict=False):
        if unit_vector(before) @ unit_vector(after) < -0.6:
            follows = np.array(headings[int(25 * (start + 0.25)) :]) @ unit_vector(after) > 0.8
            yield (follows.argmax() + 1) / 25 if follows.any() else np.inf


def is_opposed(push: Array, rng: np.random.Generator, settings: ContactSettings) -> bool:
    """Whether a stream that begins within this push gets a phrase against it."""
    wrench = np.zeros((len(push) + 500, 6))
    wrench[:, :3] = rng.normal(0, scenes.NOISE, (len(wrench), 3)) + rng.choice([0, 17])
    wrench[: len(push), :3] += push
    heard = hear(wrench[rng.integers(len(push)) :], settings)
    return any(each.force.sum(axis=0) @ push.sum(axis=0) < 0 for each in heard)


def points_back(wrench: Array, settings: ContactSettings) -> tuple[bool, bool]:
    """Whether a hand that pushes along x got a phrase, and a wrench, against it."""
    detector = Detector(settings)
    strokes = detector.feed(as_samples(wrench))
    weakest = detector.human.force[:, 0].min()
    return any(each.impulse[0] < 0 for each in strokes + detector.finish()), weakest < -1.5


def report_live(split: data.Split, settings: ContactSettings, rng: np.random.Generator) -> None:
    def count(name: str, outcomes: Iterable[object]) -> None:
        flags = list(map(bool, outcomes))
        print(f"{name}: {sum(flags)} of {len(flags)}", flush=True)

    for name, runs in (("moving", split.moving), ("turning", split.turning)):
        count(f"real pulls, {name}", (pull_is_heard(r, list(hear(r, settings))) for r in runs))
        untouched = (pressed(run[data.UNTOUCHED], settings) for run in runs)
        count(f"untouched runs with no wrench, {name}", (not rows.any() for rows in untouched))
    light = [(s, pressed(s.wrench, settings)) for s in scenes.streams("moving", split, rng, peak=2)]
    shown = (rows[int(100 * a) : int(100 * b)].any() for s, rows in light for a, b, _ in s.pushes)
    count("2 N pushes shown on the moving arm", shown)
    guided = scenes.streams("guided", split, rng)
    delays = [delay for stream in guided for delay in reversal_delays(stream, settings)]
    count("reversals followed within 0.4 s", (delay <= 0.4 for delay in delays))
    joined = (is_opposed(trimmed(trial.force), rng, settings) for trial in 3 * split.trials)
    count("streams joined in mid-push with an opposite phrase", joined)
    for kind, tared in product(RELEASES, (True, False)):
        wrong = [points_back(release(kind, tared, rng), settings) for _ in range(100)]
        phrases, wrenches = np.sum(wrong, axis=0)
        print(f"{kind}, {tared=}: {phrases} opposite phrases and {wrenches} wrenches in 100")


def plot_misses(outcomes: list[Outcome], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(20, 12), layout="tight")
    misses = (outcome for outcome in outcomes if not outcome.right or outcome.extra)
    for axes, miss in zip(figure.subplots(5, 5).flat, misses, strict=False):
        start, end, way = miss.push
        rows = np.arange(max(int(100 * start) - 150, 0), int(100 * end) + 250)
        axes.plot(rows / 100, miss.stream.wrench[rows, :3] - miss.stream.wrench[0, :3], lw=0.7)
        axes.set_title(f"{way}, {start:.1f} to {end:.1f} s")
        for each in miss.heard:
            axes.axvspan(each.start, each.end, facecolor="0.9", edgecolor="0.3")
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--filter", default="", help="other weights than the shipped ones")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="the training data; no baselines")
    parser.add_argument("--plots", type=Path, help="a folder for pictures of the misses")
    options = parser.parse_args()

    settings = ContactSettings(filter=options.filter)
    training = data.load(options.data, held_out=False)
    split = training if options.tuning else data.load(options.data, held_out=True)
    model = model_class(DEFAULT_MODEL).fit(training.trials)
    whole = [model.describe(t.force, 100).direction == t.phrase.direction for t in split.trials]
    print(f"{len(whole)} pushes, {options.seeds} seeds. Right when whole: {np.mean(whole):.3f}")
    print("Each cell: the share right, extra phrases per 100 pushes, the median delay\n")
    print("| scene | filter | rules | hysteresis |\n|---|---|---|---|")
    rng = np.random.default_rng(0)
    for scene in SCENES:
        streams = [s for _ in range(options.seeds) for s in scenes.streams(scene, split, rng)]
        columns = [score(model, streams, (hear(s.wrench, settings) for s in streams))]
        if not options.tuning:
            columns.append(score(model, streams, baselines.by_rules([s.wrench for s in streams])))
            columns.append(best_hysteresis(model, streams))
        print("|", " | ".join([scene, *map(cell, columns)]), "|", flush=True)
        if options.plots:
            options.plots.mkdir(exist_ok=True)
            plot_misses(columns[0], options.plots / f"{scene}.png")
    print()
    report_live(split, settings, rng)


if __name__ == "__main__":
    main()
