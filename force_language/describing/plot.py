"""A recording's force curves with each contact labelled, in the same memory however long it is."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from force_language.contacts.clock import Clock
from force_language.pipeline import Utterance
from force_language.samples import Samples
from force_language.vocabulary import AXIS_LABELS
from nonverbal_common.pictures import literal

MAX_BINS = 1 << 15
MAX_STRIPS = 24
LABELS_PER_STRIP = 8
MAX_LABELS_PER_STRIP = 70


class RecordingPlot:
    """Keeps the least and the greatest force in each bin of time; the bins widen as needed."""

    def __init__(self) -> None:
        self._clock = Clock()
        self._bin_seconds = 0.005
        self._lows = np.full((MAX_BINS, 3), np.inf)
        self._highs = np.full((MAX_BINS, 3), -np.inf)
        self._frame = ""
        self._labels: list[tuple[float, float, str]] = []

    def add_samples(self, samples: Samples, late: float) -> None:
        times = self._clock.times(samples.stamp, samples.received) + late
        usable = (np.abs(samples.force) < 1e6).all(axis=1) & np.isfinite(times)
        times, force, self._frame = times[usable], samples.force[usable], samples.frame
        while len(times) and times[-1] >= MAX_BINS * self._bin_seconds:
            self._bin_seconds *= 2
            for bounds, pick, empty in (
                (self._lows, np.min, np.inf),
                (self._highs, np.max, -np.inf),
            ):
                bounds[: MAX_BINS // 2] = pick(bounds.reshape(-1, 2, 3), axis=1)
                bounds[MAX_BINS // 2 :] = empty
        bins, starts = np.unique((times / self._bin_seconds).astype(int), return_index=True)
        self._lows[bins] = np.minimum(self._lows[bins], np.minimum.reduceat(force, starts))
        self._highs[bins] = np.maximum(self._highs[bins], np.maximum.reduceat(force, starts))

    def add_phrase(self, utterance: Utterance) -> None:
        contact = utterance.contact
        self._labels.append((contact.start, contact.end, utterance.description.phrase))

    @property
    def empty(self) -> bool:
        return not np.isfinite(self._lows).any()

    def figure(self, title: str) -> Figure:
        """A long recording is wrapped into strips, like lines of text."""
        filled = np.flatnonzero(np.isfinite(self._lows[:, 0]))
        times = np.repeat((filled + 0.5) * self._bin_seconds, 2)
        force = np.stack([self._lows[filled], self._highs[filled]], axis=1).reshape(-1, 3)
        force -= np.median(force[times < times[0] + 0.5], axis=0)
        count = min(max(math.ceil(len(self._labels) / LABELS_PER_STRIP), 1), MAX_STRIPS)
        figure = Figure(figsize=(13, 1.3 + 2.6 * count), layout="constrained")
        strips = figure.subplots(count, sharey=True, squeeze=False)[:, 0]
        edges = np.linspace(0, times[-1], count + 1)
        for axes, start, end in zip(strips, edges[:-1], edges[1:], strict=True):
            shown = (times >= start) & (times <= end)
            axes.plot(times[shown], force[shown], linewidth=0.9, label=AXIS_LABELS)
            axes.set(xlim=(start, end), ylabel="change of force (N)")
            axes.grid(axis="y", alpha=0.3)
            self._label(axes, start, end)
        strips[-1].set_xlabel("time from the first sample (s)")
        figure.legend(strips[0].get_lines(), AXIS_LABELS, loc="upper right", ncol=3, frameon=False)
        title += f", in the frame {self._frame:.60}" if self._frame else ""
        figure.suptitle(literal(title), x=0.01, ha="left")
        return figure

    def _label(self, axes: Any, start: float, end: float) -> None:
        contacts = [label for label in self._labels if label[1] > start and label[0] < end]
        place = axes.get_xaxis_transform()
        spans = [(first, last - first) for first, last, _ in contacts]
        axes.broken_barh(spans, (0, 1), transform=place, color="0.9", linewidth=0, zorder=0)
        middles = [(max(first, start) + min(last, end)) / 2 for first, last, _ in contacts]
        crowded = len(contacts) > 1 and np.diff(middles).min() < (end - start) / 20
        every = math.ceil(len(contacts) / MAX_LABELS_PER_STRIP) or 1
        for middle, (_, _, phrase) in list(zip(middles, contacts, strict=True))[::every]:
            text = literal(phrase if crowded else phrase.replace(" ", "\n"))
            style = {"rotation": 90 * crowded, "fontsize": 8}
            axes.text(middle, 1.02, text, transform=place, ha="center", va="bottom", **style)
