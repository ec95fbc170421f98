"""How much the default model's figures owe to settings that were chosen with everyone in view.

    python -m benchmarks.nested_force PUSHES

For each person, a setting is picked by leaving out each of the other people in turn: the one with
the highest ModSim over FPAcc. The person is then scored once. Settings are varied one at a time.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.force_model import Case, as_prompted, splits
from force_language.models.equivariant import model, personal, training
from force_language.models.equivariant.measurements import (
    STEP,
    Measurements,
    lengths,
    measure,
    outline,
    smoothed,
)
from force_language.models.trial import Trial
from force_language.training.dataset import load_dataset
from force_language.training.evaluation.metrics import score
from nonverbal_common.arrays import Array

SHOWN = ("ModSim", "FPAcc")
DRAWS = 20
Candidates = dict[str, Callable[[], Any]]
"""By name, each a context in which the model has that setting."""
SHIPPED: Candidates = {"shipped": nullcontext}


@contextmanager
def with_sizes(names: str) -> Iterator[None]:
    def other(steps: Array) -> Measurements:
        usual, force = measure(steps), smoothed(steps)
        known = "typical net gross low-width high-width peak duration rise jerk braking"
        jerk = lengths(np.diff(force, axis=0)).max() / STEP
        values = [*usual.sizes, *outline(steps), np.log(jerk + 1), max(usual.recoil, 0)]
        sizes = dict(zip(known.split(), values, strict=True))
        return replace(usual, sizes=np.array([sizes[name] for name in names.split()]))

    with patch.object(training, "measure", other), patch.object(model, "measure", other):
        yield


def prior_widths(of_curve: bool) -> Candidates:
    shipped_priors = training.priors

    def scaled(factor: float, *arguments: Any) -> dict[str, Any]:
        return {
            name: (mean, sd * factor if name.endswith("curve") == of_curve else sd)
            for name, (mean, sd) in shipped_priors(*arguments).items()
        }

    return SHIPPED | {
        f"x{factor:g}": partial(patch.object, training, "priors", partial(scaled, factor))
        for factor in (0.5, 2)
    }


def values_of(module: Any, name: str, *others: float) -> Candidates:
    return SHIPPED | {f"{value:g}": partial(patch.object, module, name, value) for value in others}


SIZES = (
    "peak net duration rise braking",
    "peak net duration jerk braking",
    "peak gross duration rise jerk",
    "typical net duration high-width jerk",
)
OTHER_SIZES: Candidates = {names: partial(with_sizes, names) for names in SIZES}
TRAINED: dict[str, Candidates] = {
    "sizes": SHIPPED | OTHER_SIZES,
    # The shipped sizes won among many, which a choice among five cannot undo.
    "sizes, without the shipped": OTHER_SIZES,
    "modifier's weight": values_of(training, "MODIFIER_WEIGHT", 0.125, 2),
    "curve's weight": values_of(training, "CURVE_WEIGHT", 5, 80),
    "widths of the curve's priors": prior_widths(of_curve=True),
    "widths of the other priors": prior_widths(of_curve=False),
}
PERSONAL: dict[str, Candidates] = {
    "plainness": values_of(personal, "PLAIN_SD", 0.25, 1),
    "expressiveness": values_of(personal, "MEANING_SD", 0.15, 0.6),
    "novelty": values_of(personal, "EXTRA_VARIANCE", 0.025, 0.4),
}


def trainer(trials: Sequence[Trial]) -> Callable[[str, str], Case]:
    """Gives a person's pushes, and a model that saw neither them nor the other who is named."""

    @cache
    def without(people: frozenset[str]) -> model.Equivariant:
        return model.Equivariant.fit([t for t in trials if t.participant not in people])

    return lambda person, other: Case(
        without(frozenset({person, other})), [t for t in trials if t.participant == person]
    )


def table(people: Sequence[str], cases: Callable[[str, str], Sequence[Case]]) -> Array:
    """(left out, scored, metric). Off the diagonal are the inner folds."""

    def means(person: str, other: str) -> Array:
        rows = [score(case.model, case.trials) for case in cases(person, other)]
        return np.array([np.mean([row[metric] for row in rows]) for metric in SHOWN])

    return np.array([[means(person, other) for person in people] for other in people])


def report(setting: str, tables: dict[str, Array]) -> None:
    scores, names = np.array(list(tables.values())), list(tables)
    outer = np.einsum("cppm->cpm", scores)
    similarity, error = (scores.sum(axis=2) - outer).T
    picks = (similarity / error).argmax(axis=1)
    cells = [
        "; ".join(f"{names[pick]}: {count}" for pick, count in Counter(picks).most_common()),
        pair(outer[picks, range(len(picks))]),
        "; ".join(map(pair, outer)),
    ]
    print(f"| {setting} | {' | '.join(cells)} |", flush=True)


def pair(by_person: Array) -> str:
    return "{:.3f}, {:.3f}".format(*by_person.mean(axis=0))


def main(pushes: str) -> None:
    trials = load_dataset(Path(pushes))
    people = sorted({trial.participant for trial in trials})
    usual = trainer(trials)

    @cache
    def stranger(setting: Callable[[], Any]) -> Array:
        # Confidence plays no part in these scores, so its inner folds are spared.
        with (
            setting(),
            patch.object(training, "_calibrate_confidence", lambda *_: {"lapse": torch.zeros(())}),
        ):
            case = trainer(trials)
            return table(people, lambda *left_out: [case(*left_out)])

    @cache
    def calibrated(setting: Callable[[], Any]) -> Array:
        with setting():
            return table(
                people,
                lambda *out: [after for _, after in splits([usual(*out)], as_prompted, DRAWS)],
            )

    print("| setting | picks | nested ModSim, FPAcc | each candidate |\n" + "|---" * 4 + "|")
    for settings, scored in ((TRAINED, stranger), (PERSONAL, calibrated)):
        for name, candidates in settings.items():
            report(name, {value: scored(setting) for value, setting in candidates.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
