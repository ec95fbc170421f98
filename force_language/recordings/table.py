"""The forces in a table."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from force_language.recordings.columns import ForceColumns, choose_columns, is_expected, topic_of
from force_language.recordings.settings import RecordingSettings
from force_language.recordings.times import TIME_OF_DAY, TimeColumns
from force_language.samples import Samples
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import Column
from nonverbal_common.tables.headings import factor, known_units
from nonverbal_common.tables.layout import Layout, find_layout
from nonverbal_common.tables.reading import read_blocks

HEAVY, HEAVIEST = 250.0, 1500.0
"""Newtons along one axis: above the first they may be raw counts, above the second they are."""
NO_READING = 1e5
OPENING_ROWS = 10_000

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
    times = TimeColumns(layout, columns.time, columns.stamp, settings.time_unit)
    first = layout.headings[columns.force[0]]
    unit_known, notice = bool(settings.scale or first.unit), columns.notice
    for rows in read_blocks(layout, wanted):
        # PlotJuggler leaves the force empty in the rows of other topics.
        if layout.headings[0].text == "__time" or topic_of(first):
            rows = rows.dropna(subset=columns.force, how="all")
        if not len(force := rows[columns.force].to_numpy(copy=True)):
            continue
        if not unit_known and np.isfinite(force).any():
            _check_newtons(path, force)
            unit_known = True
        torque = rows[columns.torque].to_numpy(copy=True) if columns.torque else None
        samples = Samples(*times.of(rows), force, torque, frame)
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


def _check_newtons(path: Path, force: Array) -> None:
    """Refuse a sensor's raw counts, in a table that names no unit."""
    force = np.nan_to_num(force[np.isfinite(force).any(axis=1)], posinf=0, neginf=0)
    rest = np.abs(np.median(force[:OPENING_ROWS], axis=0))
    loads = np.abs(force).max(axis=1)
    reach = np.quantile(np.where(loads < NO_READING, loads, 0), 0.99)  # not that of a spike
    coarse = np.abs(force - force.round(1 if rest.max() > HEAVY else 0)).max() < 1e-4
    # A heavy tool loads mainly one axis. Counts rest high on several, or come in coarse steps.
    if (size := max(rest.max(), reach)) > (HEAVY if coarse else HEAVIEST) or sum(rest > HEAVY) > 1:
        raise NonverbalError(
            f"{path} reaches {size:.0f}, so it seems to hold a sensor's raw counts, not newtons."
            " Give the newtons per count with --scale, or --scale 1 if they are newtons"
        )
