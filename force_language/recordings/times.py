"""A table's times, in seconds."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables.headings import Heading, factor
from nonverbal_common.tables.layout import Layout, is_number

if TYPE_CHECKING:
    import pandas as pd

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
# `rostopic echo -p` and PlotJuggler name no unit, but always use the same.
UNITS_BY_TOOL = {"%time": "ns", "field.header.stamp": "ns", "__time": "s"}
USABLE_STEPS = (2e-5, 1.5)
JITTER = 0.25
SHORTEST_LAP = 3.0
"""Seconds. Times that go back more often than this are not those of a looped recording."""
TIME_OF_DAY = re.compile(r"(?:(\d{1,4}):)?(\d\d?):(\d\d(?:[.,]\d+)?)")


class TimeColumns:
    """Each column's unit is settled by its first rows. With no column, the times are zero."""

    def __init__(self, layout: Layout, time: int | None, stamp: list[int], unit: str) -> None:
        self._layout, self._time, self._stamp = layout, time, stamp
        self._seconds: dict[int, float] = {}
        self._checked = time is None and not stamp
        if len(stamp) == 2:
            self._seconds = {stamp[0]: 1.0, stamp[1]: layout.headings[stamp[1]].seconds or 1e-9}
        if unit != "auto":
            for at in stamp[:1] if time is None else [time]:
                self._seconds.setdefault(at, SECONDS[unit])

    def of(self, rows: "pd.DataFrame") -> tuple[Array, Array]:
        """The stamps and the receive times; either stands in for the other."""
        stamp = sum((self._in_seconds(at, rows) for at in self._stamp), np.zeros(len(rows)))
        received = stamp if self._time is None else self._in_seconds(self._time, rows)
        if not self._checked and (fault := _fault_in(received)):
            if _fault_in(stamp):
                raise NonverbalError(
                    f"{self._layout.path}: its times {fault}. To do without them, give the samples"
                    " per second with --rate"
                )
            self._time, received = None, stamp
        self._checked = True
        return _filled(stamp if self._stamp else received), _filled(received)

    def _in_seconds(self, at: int, rows: "pd.DataFrame") -> Array:
        if (column := rows[at].to_numpy()).dtype.kind != "f":
            return _seconds_of_day(column)
        if at not in self._seconds:
            try:
                self._seconds[at] = _seconds_per_unit(self._layout.headings[at], column)
            except NonverbalError as error:
                name = self._layout.title(at)
                raise NonverbalError(f"{self._layout.path}: time column {name} {error}") from None
        return column * self._seconds[at]


def _filled(times: Array) -> Array:
    """A row with no time gets one between those of its neighbours."""
    given = np.flatnonzero(np.isfinite(times))
    return np.interp(np.arange(len(times)), given, times[given]) if len(given) else times


def _seconds_per_unit(heading: Heading, times: Array) -> float:
    """The heading's unit, else the one that gives a Unix time, else the largest to give 2 Hz."""
    if named := factor(heading.unit or UNITS_BY_TOOL.get(heading.text, heading.text), "s"):
        return named
    times = times[np.isfinite(times) & (times != 0)]
    if len(times) < 3 or not (step := _usual_step(times)):
        return 1.0  # they time no contact in any unit
    # 2 Hz in one unit is 2 kHz in the next, and only a long log can be the fast one.
    longest_step = 0.475 if len(times) > 2000 else 0.525
    dated = [s for s in SECONDS.values() if 1e9 < np.median(times) * s < 4e9 and step * s < 0.9]
    rated = [s for s in SECONDS.values() if step * s < longest_step]
    if heading.unit and not dated:
        raise NonverbalError(f"is in {heading.unit!r:.30}: give --time-unit, or --rate")
    counts_rows = (np.diff(times) == 1).all()
    if not dated and (counts_rows or not rated):
        raise NonverbalError(
            f"goes up by {step:.3g} a row, which does not settle its unit: give --time-unit"
            f" ({', '.join(SECONDS)}), another --time-column, or --rate"
        )
    return (dated or rated)[0]


def _seconds_of_day(texts: Iterable[str]) -> Array:
    """Dates are ignored, so the order of their parts does not matter. No time is NaN."""
    matches = map(TIME_OF_DAY.search, texts)
    return np.array(
        [
            3600 * int(m[1] or 0) + 60 * int(m[2]) + float(m[3].replace(",", ".")) if m else np.nan
            for m in matches
        ]
    )


def keep_rising(cells: Sequence[str]) -> bool:
    """As times do, though a sensor's may jitter. A force at rest goes down as often as up."""
    numbers = [float(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    values = np.array(numbers) if numbers else _seconds_of_day(cells)
    lag = min(10, len(values) - 1)
    return lag > 0 and bool((values[lag:] > values[:-lag]).all())


def _fault_in(seconds: Array) -> str:
    """Why these cannot time a push, if they cannot. It completes "its times ..."."""
    steps = np.diff(seconds[np.isfinite(seconds) & (seconds != 0)])
    rises = steps[steps > 0]
    if len(seconds) < 20:
        return ""
    if not len(rises) or (2 * len(rises) < len(seconds) and np.median(rises) >= 0.5):
        return "do not go forward, or only by the second"
    if (backs := np.count_nonzero(steps < -JITTER)) > max(2, rises.sum() / SHORTEST_LAP):
        return f"go back {backs} times, as when a fraction is written without its leading zeros"
    if rises.sum() < len(steps) * USABLE_STEPS[0] or np.mean(rises > USABLE_STEPS[1]) > 0.5:
        return f"go up by {np.median(rises):.3g} s a row, so they may need another --time-unit"
    return ""


def _usual_step(times: Array) -> float:
    """The mean, since times may come in bursts or repeat; but without the gaps."""
    steps = np.diff(np.maximum.accumulate(times))
    rises = np.sort(steps[steps > 0])
    if not len(rises):
        return 0.0
    return float(rises[: max(len(rises) * 99 // 100, 1)].mean() * len(rises) / len(steps))
