"""Means over folds with their 95% intervals, as Markdown, JSON lines, CSV and heatmaps."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from force_language.models.registry import DEFAULT_MODEL, MODELS, PAPER_MODELS
from force_language.training.evaluation.metrics import METRICS, PAPER_METRICS
from force_language.training.evaluation.protocols import HELD_OUT, PROTOCOLS
from force_language.training.evaluation.run import FoldResult
from nonverbal_common.pictures import picture_bytes
from nonverbal_common.tables import csv_bytes

SIGNS = pd.Series({metric: -1 if metric == "FPAcc" else 1 for metric in METRICS})
"""With these signs, more is better."""
# Random splits share trials, so more of them do not shrink the error for ever. Nadeau and Bengio
# (2003) add the ratio of test to training trials to the usual 1/n.
OVERLAP = {"random": 1 / 9}


def margin(by_fold: Any, protocol: str) -> Any:
    """Half the width of the 95% interval, for the mean of a series or of each column."""
    variance = by_fold.var() * (1 / len(by_fold) + OVERLAP.get(protocol, 0))
    return stats.t.ppf(0.975, len(by_fold) - 1) * variance**0.5


class Summary:
    """Of one protocol. `means` and `margins` have a row for each model, and a column a metric."""

    def __init__(self, protocol: str, results: Sequence[FoldResult]) -> None:
        self.protocol = protocol
        self.title = f"Held-out {protocol}s" if protocol in HELD_OUT else "Random splits"
        self.by_fold = {
            model: pd.DataFrame(folds).T.sort_index()
            for model in MODELS
            if (folds := {each.fold: each.scores for each in results if each.model == model})
        }
        self.means = pd.DataFrame({m: folds.mean() for m, folds in self.by_fold.items()}).T
        self.margins = pd.DataFrame({m: margin(f, protocol) for m, f in self.by_fold.items()}).T

    def comparisons(self) -> Iterator[list[str]]:
        """For each metric, the default model less the best of the paper's, paired by fold."""
        rivals = self.means[self.means.index.isin(PAPER_MODELS)]
        if rivals.empty or DEFAULT_MODEL not in self.by_fold:
            return
        for metric in METRICS:
            best = str((rivals[metric] * SIGNS[metric]).idxmax())
            difference = self.by_fold[DEFAULT_MODEL][metric] - self.by_fold[best][metric]
            mean, noise = difference.mean(), margin(difference, self.protocol)
            verdict = "better" if mean * SIGNS[metric] > 0 else "worse"
            verdict = verdict if abs(mean) > noise else "within noise"
            yield [self.protocol, metric, best, _figure(metric, mean, noise), verdict]

    def rows(self) -> Iterator[tuple[str, dict[Any, Any], dict[Any, Any]]]:
        """Each model, with its means and margins by metric."""
        for model in self.by_fold:
            yield model, self.means.loc[model].to_dict(), self.margins.loc[model].to_dict()


def summarise(results: Sequence[FoldResult]) -> list[Summary]:
    groups = {name: [each for each in results if each.protocol == name] for name in PROTOCOLS}
    return [Summary(protocol, group) for protocol, group in groups.items() if group]


def markdown(summaries: list[Summary]) -> str:
    sections = []
    for summary in summaries:
        rows = [
            [model, *(_figure(metric, means[metric], margins[metric]) for metric in METRICS)]
            for model, means, margins in summary.rows()
        ]
        sections.append(_table(summary.title, ["model", *METRICS], rows))
    if comparisons := [row for summary in summaries for row in summary.comparisons()]:
        heading = "The default model less the best of the paper's, paired by fold"
        columns = ["protocol", "metric", "best", "difference", "the default is"]
        sections.append(_table(heading, columns, comparisons))
    return "\n".join([*sections, "Means over folds, with 95% intervals. Lower FPAcc is better.\n"])


def json_lines(summaries: list[Summary]) -> str:
    return "".join(
        json.dumps({"model": model, "protocol": each.protocol, **means, "margins": margins}) + "\n"
        for each in summaries
        for model, means, margins in each.rows()
    )


def csv(summaries: list[Summary]) -> bytes:
    rows = (
        [model, each.protocol, len(each.by_fold[model]), metric, means[metric], margins[metric]]
        for each in summaries
        for model, means, margins in each.rows()
        for metric in METRICS
    )
    return csv_bytes(["model", "protocol", "folds", "metric", "mean", "margin"], rows)


def heatmaps_png(summaries: list[Summary]) -> bytes:
    across, down = min(len(summaries), 2), (len(summaries) + 1) // 2
    size = 6.2 * across, (0.9 + 0.36 * len(summaries[0].means)) * down + 0.3
    figure = Figure(figsize=size, constrained_layout=True)
    for place, summary in enumerate(summaries, start=1):
        _heatmap(figure.add_subplot(down, across, place, title=summary.title), summary.means)
    figure.supxlabel("In each column, darker is better and the best is bold.", fontsize=9)
    return picture_bytes(figure, dpi=110)


def _figure(metric: str, mean: float, margin: float) -> str:
    digits = 2 if metric == "FPAcc" else 3
    return f"{mean:.{digits}f} ±{margin:.{digits}f}"


def _table(heading: str, columns: list[str], rows: list[list[str]]) -> str:
    """Padded, so that it reads in a terminal too."""
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
    lines = [columns, ["-" * width for width in widths], *rows]
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"## {heading}\n\n" + "".join(f"| {line} |\n" for line in padded)


def _heatmap(axes: Axes, means: pd.DataFrame) -> None:
    merits = (means * SIGNS)[list(PAPER_METRICS)].to_numpy()
    shades = (merits - merits.min(axis=0)) / np.maximum(np.ptp(merits, axis=0), 1e-12)
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (y, x), mean in np.ndenumerate(means[list(PAPER_METRICS)]):
        colour = "white" if shades[y, x] > 0.65 else "black"
        weight = "bold" if shades[y, x] == 1 else "normal"
        axes.text(x, y, f"{mean:.3f}", ha="center", va="center", color=colour, weight=weight)
    arrows = [f"{metric} {'↑' if SIGNS[metric] > 0 else '↓'}" for metric in PAPER_METRICS]
    axes.set_xticks(range(len(arrows)), arrows)
    axes.set_yticks(range(len(means)), means.index)
    axes.tick_params(length=0)
    axes.set_frame_on(False)
