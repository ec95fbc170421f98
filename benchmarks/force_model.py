"""The default model beyond the paper's metrics: confidence, streams, calibration and cost.

    python -m benchmarks.force_model PUSHES [--robot-forces FOLDER] [--baseline]

Every figure on PUSHES comes from a model that did not see that person.
"""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from force_language.contacts import Detector
from force_language.models.calibration import PROMPTS, calibrate
from force_language.models.equivariant.measurements import in_steps, measure
from force_language.models.equivariant.model import SHIPPED
from force_language.models.protocol import Model
from force_language.models.registry import DEFAULT_MODEL, model_class
from force_language.models.translator import Translator, load_model
from force_language.models.trial import Trial
from force_language.simulation.streams import lay_out
from force_language.training.dataset import load_dataset
from force_language.training.evaluation.metrics import score
from force_language.training.evaluation.protocols import folds
from force_language.vocabulary import AXES, NO_MODIFIER
from nonverbal_common.arrays import Array

SHOWN = ("FPAcc", "FDAcc", "ModSim", "DirSim", "ModExact", "DirExact")
SENSORS = [(1000, 0.25), (1000, 1.0), (50, 0.25), (50, 1.0)]
BINS, DRAWS, STREAMS = 10, 100, 8


@dataclass(frozen=True)
class Case:
    """A model, and the pushes that it is scored on."""

    model: Model
    trials: Sequence[Trial]


def calibration_error(stated: Array, right: Array) -> float:
    """The expected calibration error over equal-width bins."""
    bins = np.minimum(stated * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(stated))


def confidences(cases: Iterable[Case], part: str) -> tuple[Array, Array]:
    """For "modifier" or "direction": each stated confidence, and whether the word was right."""
    rows = []
    for case in cases:
        for trial in case.trials:
            said = case.model.describe(trial.force, trial.rate_hz)
            right = getattr(said, part) == getattr(trial.phrase, part)
            rows.append((getattr(said, f"{part}_confidence"), right))
    stated, rights = np.array(rows, float).T
    return stated, rights


def figures(cases: Sequence[Case]) -> list[float]:
    scores = [score(case.model, case.trials) for case in cases]
    errors = [calibration_error(*confidences(cases, part)) for part in ("modifier", "direction")]
    return [np.mean([row[metric] for row in scores]) for metric in SHOWN] + errors


def report(name: str, *repeats: Sequence[Case]) -> None:
    means = np.mean([figures(cases) for cases in repeats], axis=0)
    print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in means)} |", flush=True)


def cut_from_stream(case: Case, seed: int, rate_hz: float, noise: float) -> Case:
    """Each push as the detector cuts it. One that it misses is no force, and so counts as wrong."""
    stream = lay_out([trial.force for trial in case.trials], seed, rate_hz=rate_hz, noise=noise)
    detector, cut = Detector(), []
    contacts = detector.feed(stream.samples) + detector.finish()
    for trial, (start, end) in zip(case.trials, stream.spans, strict=True):
        own = [each for each in contacts if each.start < end and each.end > start]
        found = max(own, key=lambda contact: np.linalg.norm(contact.impulse), default=None)
        force, rate = (found.force, found.rate_hz) if found else (np.zeros((1, 3)), rate_hz)
        cut.append(replace(trial, force=force, rate_hz=rate))
    return Case(case.model, cut)


def as_prompted(trials: Sequence[Trial]) -> list[Trial]:
    """For each of `calibrate`'s prompts, the first push with its modifier and as many axes."""
    chosen: list[Trial] = []
    for prompt in PROMPTS:
        spare = [trial for trial in trials if trial not in chosen]
        same = [trial for trial in spare if trial.phrase.modifier == prompt.modifier] or spare
        alike = [t for t in same if (t.phrase.direction in AXES) == (prompt.direction in AXES)]
        chosen.append((alike or same)[0])
    return chosen


def splits(
    cases: Iterable[Case], choose: Callable[[Sequence[Trial]], Sequence[Trial]], draws: int
) -> Iterator[tuple[Case, Case]]:
    """A person's other pushes, before and after calibrating on the chosen ones.

    With more than one draw, each chooses from the pushes in another order.
    """
    rng = np.random.default_rng(0)
    for case in cases:
        model, count = Translator(case.model), len(case.trials)
        for _ in range(draws):
            order = rng.permutation(count) if draws > 1 else range(count)
            given = choose([case.trials[at] for at in order])
            others = [trial for trial in case.trials if trial not in given]
            stored = [push.trial() for push in calibrate(model, given).pushes]
            yield Case(case.model, others), Case(model.for_person(stored).model, others)


def is_warm_up(trial: Trial) -> bool:
    return trial.phrase.modifier == NO_MODIFIER and trial.phrase.direction in AXES


def discriminant_accuracy(trials: Sequence[Trial]) -> float:
    """ModExact of a linear discriminant on the model's five features."""

    def table(part: Sequence[Trial]) -> tuple[list[Array], list[str]]:
        features = [measure(in_steps(trial.force, trial.rate_hz)).sizes for trial in part]
        return features, [trial.phrase.modifier for trial in part]

    scores = [
        LinearDiscriminantAnalysis().fit(*table(fold.train)).score(*table(fold.test))
        for fold in folds(trials, "participant")
    ]
    return float(np.mean(scores))


def training_seconds(name: str, trials: Sequence[Trial]) -> float:
    start = time.process_time()
    model_class(name).fit(trials)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pushes", type=Path)
    parser.add_argument("--robot-forces", type=Path, help="score the shipped model on this set too")
    parser.add_argument("--baseline", action="store_true", help="time DAE_B's training too")
    options = parser.parse_args()
    torch.set_num_threads(1)

    trials, kind = load_dataset(options.pushes), model_class(DEFAULT_MODEL)
    cases = [Case(kind.fit(fold.train), fold.test) for fold in folds(trials, "participant")]
    print(f"| pushes | {' | '.join(SHOWN)} | modifier ECE | direction ECE |\n" + "|---" * 9 + "|")
    report("as recorded", cases)
    report(
        "without the warm-ups",
        [Case(case.model, [t for t in case.trials if not is_warm_up(t)]) for case in cases],
    )
    for rate_hz, noise in SENSORS:
        cut = [[cut_from_stream(c, seed, rate_hz, noise) for c in cases] for seed in range(STREAMS)]
        report(f"cut from a stream at {rate_hz} Hz, {noise:g} N of noise", *cut)
    for name, choose, draws in (
        ("a dozen like those prompted", as_prompted, DRAWS),
        ("a random dozen", lambda trials: trials[:12], DRAWS),
        ("a random three dozen", lambda trials: trials[:36], DRAWS),
        ("their first dozen", lambda trials: trials[:12], 1),
    ):
        before, after = zip(*splits(cases, choose, draws), strict=True)
        report(f"all but {name}, uncalibrated", before)
        report(f"all but {name}, calibrated on them", after)
    if options.robot_forces:
        forces = load_dataset(options.robot_forces)
        report("robot forces", [Case(load_model().model, forces)])
        report("robot forces, constant answer", [Case(model_class("constant").fit(trials), forces)])

    stated, _ = confidences(cases, "modifier")
    luck = np.random.default_rng(0).random((1000, len(stated))) < stated
    floor = np.median([calibration_error(stated, right) for right in luck])
    print(f"\nA perfectly calibrated model would show a median modifier ECE of {floor:.3f} here.")
    print(f"A linear discriminant has a ModExact of {discriminant_accuracy(trials):.3f}.")
    print(f"The shipped file has {SHIPPED.stat().st_size:,} bytes.")
    for name in (DEFAULT_MODEL, "dae_b")[: 1 + options.baseline]:
        print(f"Training {name} takes {training_seconds(name, trials):.1f} CPU seconds.")


if __name__ == "__main__":
    main()
