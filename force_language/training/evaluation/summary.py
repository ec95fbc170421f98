"""Means over folds with 95% intervals, and the default model against the best of the paper's."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from force_language.models.registry import DEFAULT_MODEL, MODELS, PAPER_MODELS
from force_language.training.evaluation.metrics import LOWER_IS_BETTER, METRICS
from force_language.training.evaluation.protocols import PROTOCOLS
from force_language.training.evaluation.run import FoldResult
from nonverbal_common.arrays import Array

# Random splits share trials, so more of them do not shrink the error for ever. Nadeau and Bengio
# (2003) add the ratio of test to training trials to the usual 1/n.
OVERLAP = {"random": 1 / 9}


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float
    """Half the width of the 95% interval."""

    @classmethod
    def over(cls, folds: Array, protocol: str) -> "Estimate":
        variance = folds.var(ddof=1) * (1 / len(folds) + OVERLAP.get(protocol, 0))
        return cls(float(folds.mean()), float(stats.t.ppf(0.975, len(folds) - 1) * variance**0.5))


@dataclass(frozen=True, eq=False)
class Row:
    model: str
    protocol: str
    by_fold: dict[str, Array]
    """Each metric's value in each fold, in the order of the folds' names."""

    def estimate(self, metric: str) -> Estimate:
        return Estimate.over(self.by_fold[metric], self.protocol)


@dataclass(frozen=True)
class Comparison:
    protocol: str
    metric: str
    rival: str
    difference: Estimate
    """The default model's figure less the rival's, paired by fold."""

    @property
    def verdict(self) -> str:
        if abs(self.difference.mean) <= self.difference.margin:
            return "within noise"
        return "better" if merit(self.metric, self.difference.mean) > 0 else "worse"


def merit(metric: str, value: float) -> float:
    """The value, with the sign that makes more of it better."""
    return -value if metric in LOWER_IS_BETTER else value


def summarise(results: Iterable[FoldResult]) -> list[Row]:
    scores = defaultdict(list)
    for result in sorted(results, key=lambda result: result.fold):
        scores[result.model, result.protocol].append(result.scores)
    return [
        Row(model, protocol, {m: np.array([fold[m] for fold in folds]) for m in METRICS})
        for protocol in PROTOCOLS
        for model in MODELS
        if (folds := scores.get((model, protocol)))
    ]


def compare(rows: list[Row]) -> list[Comparison]:
    """For each protocol and metric, against whichever of the paper's models did best on it."""
    comparisons = []
    for ours in (row for row in rows if row.model == DEFAULT_MODEL):
        rivals = [r for r in rows if r.protocol == ours.protocol and r.model in PAPER_MODELS]
        for metric in METRICS if rivals else ():
            best = rivals[np.argmax([merit(metric, r.by_fold[metric].mean()) for r in rivals])]
            difference = Estimate.over(ours.by_fold[metric] - best.by_fold[metric], ours.protocol)
            comparisons.append(Comparison(ours.protocol, metric, best.model, difference))
    return comparisons
