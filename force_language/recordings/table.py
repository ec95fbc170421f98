"""The forces in a table."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from force_language.recordings.columns import ForceColumns, choose_columns, is_expected
from force_language.recordings.counts import check_newtons
from force_language.recordings.headings import seconds_named, topic_of
from force_language.recordings.settings import RecordingSettings
from force_language.recordings.times import (
    SECONDS,
    TIME_OF_DAY,
    fault_in_times,
    seconds_of_day,
    seconds_per_unit,
)
from force_language.samples import Samples
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import Column
from nonverbal_common.tables.layout import Layout, find_layout
from nonverbal_common.tables.units import factor, known_units

log = logging.getLogger(__name__)


def table_samples(path: Path, settings: RecordingSettings) -> Iterator[Samples]:
    """With `settings.rate` the times are zero, for the caller to fill in."""
    layout = find_layout(path, lambda heading: is_expected(heading, settings))
    columns = choose_columns(layout, settings)
    if settings.rate:
        columns = replace(columns, time=None, stamp=[])
    elif columns.time is None and not columns.stamp:
        raise NonverbalError(
            f"{path} has no time column: give its samples per second with --rate, or name the"
            " column with --time-column"
        )
    torque_units = [layout.headings[at].unit for at in columns.torque]
    if any(unit and factor(unit, "Nm") is None for unit in torque_units):
        columns = replace(columns, torque=[])
    wanted = _wanted(layout, columns, settings)
    frame = "" if columns.frame is None else "".join(layout.first_cells(columns.frame)[:1])

    from nonverbal_common.tables.rows import read_up_to_fault

    times, first = _Times(layout, columns, settings), layout.headings[columns.force[0]]
    unit_known, notice = bool(settings.scale or first.unit), columns.notice
    shared_rows = layout.headings[0].text == "__time" or topic_of(first)
    for _, values in read_up_to_fault(layout, wanted):
        if shared_rows:  # PlotJuggler leaves the force empty in the rows of other topics
            own = ~np.isnan([values[at] for at in columns.force]).all(axis=0)
            values = {at: column[own] for at, column in values.items()}
        force = np.array([values[at] for at in columns.force]).T
        if not len(force):
            continue
        if not unit_known and np.isfinite(force).all(axis=1).any():
            check_newtons(path, force)
            unit_known = True
        torque = np.array([values[at] for at in columns.torque]).T if columns.torque else None
        samples = Samples(*times.of(values, len(force)), force, torque, frame)
        if notice:  # only now, so that a refusal comes alone
            log.warning(notice)
            notice = ""
        yield samples


def _wanted(
    layout: Layout, columns: ForceColumns, settings: RecordingSettings
) -> dict[int, Column]:
    wanted = {at: Column(str(at), float, "Nm", blank=True) for at in columns.torque}
    for at in columns.force:
        heading = layout.headings[at]
        if heading.unit and not settings.scale and factor(heading.unit, "N") is None:
            raise NonverbalError(
                f"{layout.path}: column {heading.text!r:.60} is in {heading.unit!r:.30}, which is"
                f" not one of {known_units('N')}. Give the newtons per unit with --scale"
            )
        wanted[at] = Column(str(at), float, "" if settings.scale else "N", blank=True)
    for at in columns.stamp + ([] if columns.time is None else [columns.time]):
        clock = any(map(TIME_OF_DAY.search, layout.first_cells(at)))
        wanted[at] = Column(str(at), str if clock else float, blank=True)
    return wanted


class _Times:
    """Each time column's unit is settled by its first stretch."""

    def __init__(self, layout: Layout, columns: ForceColumns, settings: RecordingSettings) -> None:
        self._layout, self._columns = layout, columns
        self._seconds: dict[int, float] = {}
        self._checked = bool(settings.rate)
        if len(columns.stamp) == 2:
            whole, fraction = columns.stamp
            self._seconds = {whole: 1.0, fraction: seconds_named(layout.headings[fraction]) or 1e-9}
        if settings.time_unit != "auto":
            for at in columns.stamp[:1] if columns.time is None else [columns.time]:
                self._seconds.setdefault(at, SECONDS[settings.time_unit])

    def of(self, values: dict[int, Any], count: int) -> tuple[Array, Array]:
        """The stamps and the receive times; either stands in for the other."""
        time, parts = self._columns.time, self._columns.stamp
        stamp = sum((self._in_seconds(at, values[at]) for at in parts), np.zeros(count))
        received = stamp if time is None else self._in_seconds(time, values[time])
        if not self._checked and (fault := fault_in_times(received)) and fault_in_times(stamp):
            raise NonverbalError(
                f"{self._layout.path}: its times {fault}. To do without them, give the samples"
                " per second with --rate"
            )
        self._checked = True
        return stamp if parts else received, received

    def _in_seconds(self, at: int, column: Any) -> Array:
        if column.dtype.kind != "f":
            return seconds_of_day(column)
        if at not in self._seconds:
            try:
                self._seconds[at] = seconds_per_unit(self._layout.headings[at], column)
            except NonverbalError as error:
                name = self._layout.title(at)
                raise NonverbalError(f"{self._layout.path}: time column {name} {error}") from None
        return column * self._seconds[at]
