"""The paper's figure: for each protocol, a heatmap of models against metrics."""

from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from force_language.training.evaluation.metrics import LOWER_IS_BETTER, PAPER_METRICS
from force_language.training.evaluation.report import title
from force_language.training.evaluation.summary import Row, merit
from nonverbal_common.pictures import picture_bytes


def heatmaps_png(rows: list[Row]) -> bytes:
    panels = [list(group) for _, group in groupby(rows, lambda row: row.protocol)]
    across, down = min(len(panels), 2), (len(panels) + 1) // 2
    size = 6.2 * across, (0.9 + 0.36 * len(panels[0])) * down + 0.3
    figure = Figure(figsize=size, constrained_layout=True)
    for place, panel in enumerate(panels, start=1):
        _draw(figure.add_subplot(down, across, place), panel)
    figure.supxlabel("In each column, darker is better and the best is bold.", fontsize=9)
    return picture_bytes(figure, dpi=110)


def _draw(axes: Axes, rows: list[Row]) -> None:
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
