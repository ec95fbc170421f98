"""A recording's curves with each contact labelled, in the same memory however long it is."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from force_language.contacts.clock import Clock
from force_language.describing.timeline import Event
from force_language.pipeline import Utterance
from force_language.samples import Samples
from force_language.vocabulary import AXIS_LABELS
from nonverbal_common.arrays import Array
from nonverbal_common.pictures import literal

MAX_BINS = 1 << 15
MAX_LANES = 24
LABELS_PER_STRIP, MAX_LABELS_PER_STRIP = 8, 70
MIN_GAP, GAP_IN_PERIODS = 0.1, 5  # no line is drawn across a silence longer than both
FORCE, TORQUE, SAID = "change of force (N)", "change of\ntorque (N m)", "said"
SAID_COLOURS = {"command": "black", "command/reply": "0.45", "stop": "firebrick"}
SAID_ROWS = 4


class Envelope:
    """The least and the greatest vector in each bin of time. The bins widen as needed."""

    def __init__(self) -> None:
        self._width, self._origin = 0.005, math.nan
        self._lows, self._highs = np.full((2, MAX_BINS, 3), np.nan)

    def add(self, times: Array, values: Array) -> None:
        if math.isnan(self._origin):
            self._origin = times[0]
        times = np.maximum.accumulate(np.maximum(times - self._origin, 0))
        while times[-1] >= MAX_BINS * self._width:
            self._width *= 2
            for bounds, pick in ((self._lows, np.fmin), (self._highs, np.fmax)):
                bounds[: MAX_BINS // 2] = pick(bounds[::2], bounds[1::2])
                bounds[MAX_BINS // 2 :] = np.nan
        bins, starts = np.unique((times / self._width).astype(int), return_index=True)
        self._lows[bins] = np.fmin(self._lows[bins], np.fmin.reduceat(values, starts))
        self._highs[bins] = np.fmax(self._highs[bins], np.fmax.reduceat(values, starts))

    def curve(self) -> tuple[Array, Array]:
        """Times and (n, 3) values, with NaN in each gap."""
        filled = np.flatnonzero(~np.isnan(self._lows).all(axis=1))
        times = np.repeat(self._origin + (filled + 0.5) * self._width, 2)
        values = np.stack([self._lows[filled], self._highs[filled]], axis=1).reshape(-1, 3)
        steps = np.diff(filled) * self._width
        usual = np.median(steps) if len(steps) else 0.0
        gaps = 2 + 2 * np.flatnonzero(steps > max(MIN_GAP, GAP_IN_PERIODS * usual))
        return np.insert(times, gaps, times[gaps]), np.insert(values, gaps, np.nan, axis=0)


class RecordingPlot:
    def __init__(self) -> None:
        self._clock, self._frame = Clock(), ""
        self._measured: dict[str, Envelope] = defaultdict(Envelope)
        self._commanded: dict[str, Envelope] = defaultdict(Envelope)
        self._contacts: list[tuple[float, float, str]] = []
        self._twisted = False

    def add_samples(self, samples: Samples, late: float) -> None:
        self._frame = samples.frame
        times = self._clock.times(samples.stamp, samples.received) + late
        usable = (np.abs(samples.force) < 1e6).all(axis=1) & np.isfinite(times)
        for lane, values in ((FORCE, samples.force), (TORQUE, samples.torque)):
            if values is not None and usable.any():
                self._measured[lane].add(times[usable], values[usable])

    def add_command(self, lane: str, time: float, vector: Array) -> None:
        self._commanded[lane].add(np.array([time]), vector[None])

    def add_phrase(self, utterance: Utterance) -> None:
        contact, said = utterance.contact, utterance.description
        self._contacts.append((contact.start, contact.end, said.phrase))
        self._twisted |= said.kind == "twist"

    @property
    def empty(self) -> bool:
        return not self._measured

    def figure(self, title: str, events: Sequence[Event] = ()) -> Figure:
        """A long recording is wrapped into strips, like lines of text, each with all its lanes."""
        curves = self._curves()
        said = [event for event in events if event.topic in SAID_COLOURS]
        lanes = [*curves, *[SAID] * bool(said)]
        wanted = math.ceil(max(len(self._contacts), len(said) / 2, 1) / LABELS_PER_STRIP)
        count = min(wanted, MAX_LANES // len(lanes))
        heights = [2.6 if lane == FORCE else 1.6 if lane == SAID else 1.2 for lane in lanes] * count
        figure = Figure(figsize=(13, 1.3 + sum(heights)), layout="constrained")
        grid = figure.subplots(len(heights), squeeze=False, gridspec_kw={"height_ratios": heights})
        strips = grid.reshape(count, len(lanes))
        edges = np.linspace(0, curves[FORCE][0][-1], count + 1)
        for strip, start, end in zip(strips, edges[:-1], edges[1:], strict=True):
            for axes, first, lane in zip(strip, strips[0], lanes, strict=True):
                axes.sharey(first)
                axes.set_xlim(start, end)
                axes.set_ylabel(lane, fontsize=8)
                axes.tick_params(labelbottom=lane == lanes[-1])
                if lane == SAID:
                    _draw_said(axes, said)
                else:
                    times, values = curves[lane]
                    shown = (times >= start) & (times <= end)
                    axes.plot(times[shown], values[shown], linewidth=0.9)
                    axes.grid(axis="y", alpha=0.3)
            self._draw_contacts(strip, start, end)
        strips[-1, -1].set_xlabel("time from the first sample (s)")
        lines = strips[0, 0].get_lines()
        figure.legend(lines, AXIS_LABELS, loc="upper right", ncol=3, frameon=False)
        title += f", in the frame {self._frame:.60}" if self._frame else ""
        figure.suptitle(literal(title), x=0.01, ha="left")
        return figure

    def _curves(self) -> dict[str, tuple[Array, Array]]:
        curves = {}
        for lane in (FORCE, TORQUE) if self._twisted else (FORCE,):
            times, values = self._measured[lane].curve()
            curves[lane] = times, values - np.nanmedian(values[times < times[0] + 0.5], axis=0)
        for lane in sorted(self._commanded, reverse=True):
            times, values = self._commanded[lane].curve()
            if np.nan_to_num(values).any():
                curves[lane] = times, values
        return curves

    def _draw_contacts(self, strip: Any, start: float, end: float) -> None:
        contacts = [each for each in self._contacts if each[1] > start and each[0] < end]
        spans = [(first, last - first) for first, last, _ in contacts]
        for axes in strip:
            place = axes.get_xaxis_transform()
            axes.broken_barh(spans, (0, 1), transform=place, fc="0.92", ec="white", zorder=0)
        middles = [(max(first, start) + min(last, end)) / 2 for first, last, _ in contacts]
        crowded = len(contacts) > 1 and np.diff(sorted(middles)).min() < (end - start) / 20
        every = math.ceil(len(contacts) / MAX_LABELS_PER_STRIP) or 1
        style = {"rotation": 90 * crowded, "fontsize": 8, "ha": "center", "va": "bottom"}
        for middle, (_, _, phrase) in list(zip(middles, contacts, strict=True))[::every]:
            text = literal(phrase if crowded else phrase.replace(" ", "\n"))
            strip[0].text(middle, 1.02, text, transform=strip[0].get_xaxis_transform(), **style)


def _draw_said(axes: Any, said: Sequence[Event]) -> None:
    """Each text takes the next row, so that a sentence and its reply do not overlap."""
    start, end = axes.get_xlim()
    axes.set(ylim=(SAID_ROWS, 0), yticks=[])
    shown = [event for event in said if start <= event.start <= end]
    for index, event in enumerate(shown[:MAX_LABELS_PER_STRIP]):
        time, row, colour = event.start, index % SAID_ROWS, SAID_COLOURS[event.topic]
        text = textwrap.shorten(event.printable or event.topic, 60, placeholder="...")
        axes.plot([time, time], [0, row + 0.8], color=colour, linewidth=0.8)
        side = "right" if time > start + 0.8 * (end - start) else "left"
        style = {"color": colour, "fontsize": 8, "ha": side, "va": "center"}
        axes.text(time, row + 0.5, literal(f" {text} "), **style)
