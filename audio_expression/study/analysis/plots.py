"""The report's figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from audio_expression.sound import BENDS
from nonverbal_common.pictures import literal

PHASE_COLOURS = ("0.7", "tab:blue")
HEATMAP_AXES = 3


def before_and_after(trials: pd.DataFrame, labels: Mapping[str, str]) -> Figure:
    voices = list(trials.groupby("voice"))
    size = (min(1.5 + 1.2 * trials["state"].nunique() * len(voices), 16), 3.4)
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(1, len(voices), sharey=True, squeeze=False)[0]
    for panel, (voice, heard) in zip(panels, voices, strict=True):
        shares = 100 * heard.groupby(["state", "phase"])["correct"].mean().unstack()
        places = np.arange(len(shares))
        for phase, shift, colour in zip(labels, (-0.2, 0.2), PHASE_COLOURS, strict=True):
            bars = panel.bar(places + shift, shares[phase], 0.4, color=colour, label=labels[phase])
            panel.bar_label(bars, fmt="%.0f", fontsize="small")
        panel.set_xticks(places, map(_label, shares.index), rotation=20, ha="right")
        panel.set(title=_label(voice), ylim=(0, 110))
    panels[0].set_ylabel("recognised (%)")
    panels[-1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def paired(orders: Mapping[str, pd.DataFrame], quantity: str) -> Figure:
    """A box for each learner, and a line for each participant."""
    figure = Figure(figsize=(min(3.8 * len(orders), 16), 3.6), layout="constrained")
    panels = figure.subplots(1, len(orders), sharey=True, squeeze=False)[0]
    for panel, (order, pairs) in zip(panels, orders.items(), strict=True):
        panel.boxplot(pairs.to_numpy(), widths=0.4, showfliers=False)
        panel.plot([1, 2], pairs.to_numpy().T, "o-", color="tab:blue", alpha=0.35, markersize=4)
        panel.set_xticks([1, 2], map(_label, pairs.columns))
        panel.set_title(_label(order))
    panels[0].set(ylabel=quantity, ylim=(0, None))
    return figure


def heatmaps(chosen: pd.DataFrame, parameters: Sequence[str]) -> Figure:
    """How many runs each sound has `won`, by state and learner.

    The axes are the first three parameters. Any further ones are summed over.
    """
    levels = {
        name: sorted(set(chosen[name]), key=_level_order) for name in parameters[:HEATMAP_AXES]
    }
    people = chosen.groupby(["state", "init", *levels])["won"].sum().reset_index()
    states, learners = list(chosen["state"].unique()), list(chosen["init"].unique())
    figure = Figure(figsize=(4 * len(learners) + 1, 3.5 * len(states)))
    margin = 0.12 / len(states)  # set by hand: older Matplotlib cannot lay out 3D axes
    figure.subplots_adjust(left=0, right=0.8, bottom=margin, top=1 - margin, hspace=0.3)
    panels = figure.subplots(
        len(states), len(learners), squeeze=False, subplot_kw={"projection": "3d"}
    )
    most = people["won"].max()
    for (state, learner), cell in people.groupby(["state", "init"]):
        panel = panels[states.index(state), learners.index(learner)]
        places = np.zeros((HEATMAP_AXES, len(cell)))
        for axis in (panel.xaxis, panel.yaxis, panel.zaxis):
            axis.set_ticks([])
        for row, axis, name in zip(
            places, (panel.xaxis, panel.yaxis, panel.zaxis), levels, strict=False
        ):
            row[:] = cell[name].map(levels[name].index)
            axis.set_ticks(range(len(levels[name])), map(_label, levels[name]), fontsize="small")
            axis.set_label_text(name)
        count = cell["won"].to_numpy()
        dots = panel.scatter(
            *places, c=count, s=8 + 350 * count / most, cmap="YlOrRd", vmin=0, vmax=most,
            edgecolors="0.5", linewidths=0.4, depthshade=False,
        )  # fmt: skip
        panel.set_title(_label(f"{state}, {learner}"))
    label = "people with this best sound (ties shared)"
    scale = figure.add_axes((0.87, 1 - 7.5 * margin, 0.02, 6.5 * margin))
    figure.colorbar(dots, cax=scale, label=label)
    return figure


def _level_order(level: int | str) -> tuple[int, int | str]:
    return BENDS.index(level) if level in BENDS else len(BENDS), level


def _label(text: object) -> str:
    return literal(str(text)[:60])
