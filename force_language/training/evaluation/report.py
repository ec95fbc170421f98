"""The benchmark's figures as Markdown tables, JSON lines, CSV and the paper's heatmaps."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from force_language.training.evaluation.metrics import LOWER_IS_BETTER, METRICS, PAPER_METRICS
from force_language.training.evaluation.protocols import HELD_OUT
from force_language.training.evaluation.summary import Comparison, Estimate, Row, compare, merit
from nonverbal_common.pictures import picture_bytes
from nonverbal_common.tables import csv_bytes


def title(protocol: str) -> str:
    return f"Held-out {protocol}s" if protocol in HELD_OUT else "Random splits"


def markdown(rows: list[Row]) -> str:
    sections = [
        _table(
            title(protocol),
            ["model", *METRICS],
            ([row.model, *(_figure(row.estimate(m), m) for m in METRICS)] for row in group),
        )
        for protocol, group in groupby(rows, lambda row: row.protocol)
    ]
    if comparisons := compare(rows):
        heading = "The default model less the best of the paper's, paired by fold"
        columns = ["protocol", "metric", "best", "difference", "the default is"]
        sections.append(_table(heading, columns, map(_compared, comparisons)))
    return "\n".join([*sections, "Means over folds, with 95% intervals. Lower FPAcc is better.\n"])


def json_lines(rows: list[Row]) -> str:
    return "".join(
        json.dumps(
            {"model": row.model, "protocol": row.protocol}
            | {metric: row.estimate(metric).mean for metric in METRICS}
            | {"margins": {metric: row.estimate(metric).margin for metric in METRICS}}
        )
        + "\n"
        for row in rows
    )


def csv(rows: list[Row]) -> bytes:
    return csv_bytes(
        ["model", "protocol", "folds", "metric", "mean", "margin"],
        (
            [row.model, row.protocol, len(row.by_fold[m]), m, *vars(row.estimate(m)).values()]
            for row in rows
            for m in METRICS
        ),
    )


def _compared(c: Comparison) -> list[str]:
    return [c.protocol, c.metric, c.rival, _figure(c.difference, c.metric), c.verdict]


def _figure(estimate: Estimate, metric: str) -> str:
    digits = 2 if metric == "FPAcc" else 3
    return f"{estimate.mean:.{digits}f} ±{estimate.margin:.{digits}f}"


def _table(heading: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so that it reads in a terminal too."""
    body = list(rows)
    widths = [max(map(len, column)) for column in zip(columns, *body, strict=True)]
    lines = [columns, ["-" * width for width in widths], *body]
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"## {heading}\n\n" + "".join(f"| {line} |\n" for line in padded)


def heatmaps_png(rows: list[Row]) -> bytes:
    panels = [list(group) for _, group in groupby(rows, lambda row: row.protocol)]
    across, down = min(len(panels), 2), (len(panels) + 1) // 2
    size = 6.2 * across, (0.9 + 0.36 * len(panels[0])) * down + 0.3
    figure = Figure(figsize=size, constrained_layout=True)
    for place, panel in enumerate(panels, start=1):
        _heatmap(figure.add_subplot(down, across, place), panel)
    figure.supxlabel("In each column, darker is better and the best is bold.", fontsize=9)
    return picture_bytes(figure, dpi=110)


def _heatmap(axes: Axes, rows: list[Row]) -> None:
    means = np.array([[row.estimate(metric).mean for metric in PAPER_METRICS] for row in rows])
    merits = means * [merit(metric, 1) for metric in PAPER_METRICS]
    shades = (merits - merits.min(axis=0)) / np.maximum(np.ptp(merits, axis=0), 1e-12)
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (y, x), mean in np.ndenumerate(means):
        colour = "white" if shades[y, x] > 0.65 else "black"
        weight = "bold" if shades[y, x] == 1 else "normal"
        axes.text(x, y, f"{mean:.3f}", ha="center", va="center", color=colour, weight=weight)
    arrows = [f"{m} {'↓' if m in LOWER_IS_BETTER else '↑'}" for m in PAPER_METRICS]
    axes.set_xticks(range(len(arrows)), arrows)
    axes.set_yticks(range(len(rows)), [row.model for row in rows])
    axes.tick_params(length=0)
    axes.set_title(title(rows[0].protocol))
    axes.set_frame_on(False)
