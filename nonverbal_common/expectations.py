"""What a recording should give, kept in a file that people read, edit and review."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field

from nonverbal_common.documents import MAX_YAML_BYTES, load_yaml
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically

DEFAULT_TOLERANCE = 0.25


@dataclass(frozen=True)
class Event:
    """Something found in a recording, in seconds from its beginning."""

    start: float
    end: float | None
    label: str
    also: str = ""
    """A looser label that the file may give instead."""


@dataclass(frozen=True)
class Report:
    differences: list[str]
    summary: str
    passed: bool

    def __str__(self) -> str:
        return "\n".join([*self.differences, self.summary])


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=200)

    start: float
    end: float | None = None
    label: str


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format: str
    version: Literal[1]
    tolerance: float = Field(DEFAULT_TOLERANCE, ge=0)
    expected: list[_Entry]


def check_events(
    events: Iterable[Event],
    path: Path,
    kind: str,
    *,
    update: bool = False,
    tolerance: float | None = None,
) -> Report:
    """Compare `events`, which are `kind` (such as "phrases"), with the file's.

    `update` then writes the file. Entries that still hold are kept as they are, so that the
    change shows only what differs.
    """
    file = _load(path, f"expected {kind}", update)
    if tolerance is not None:
        if not 0 <= tolerance < 1e6:
            raise NonverbalError(f"the tolerance must be 0 or more seconds, not {tolerance}")
        file.tolerance = tolerance
    differences, entries = [], []
    for entry, event in _paired(
        sorted(file.expected, key=lambda e: e.start), events, file.tolerance
    ):
        holds = entry and event and _holds(entry, event, file.tolerance)
        if not holds:
            differences.append(f"expected {_shown(entry)}, found {_shown(event)}")
        if event:
            entries.append(entry if entry and holds else _entry(event, entry))
    if update:
        shown = differences if _is_written(path) else []
        _save(file.model_copy(update={"expected": entries}), path)
        return Report(shown, f"wrote {len(entries)} {kind} to {path}", passed=True)
    if differences:
        summary = f"differences from {path}: {len(differences)} (tolerance {file.tolerance:g} s)"
        return Report(differences, summary, passed=False)
    return Report([], f"{len(entries)} {kind}, as expected", passed=True)


def _is_written(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _load(path: Path, form: str, update: bool) -> _File:
    if not _is_written(path):
        if update:
            return _File(format=form, version=1, tolerance=DEFAULT_TOLERANCE, expected=[])
        fault = "is empty" if path.exists() else "does not exist"
        raise NonverbalError(f"{path} {fault}: write it with --update")
    file = load_yaml(_File, path)
    if file.format != form:
        raise NonverbalError(f"{path} holds {file.format!r:.60}, not {form}")
    return file


def _save(file: _File, path: Path) -> None:
    content = file.model_dump(exclude_none=True)
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    if len(written := text.encode()) > MAX_YAML_BYTES:
        raise NonverbalError(f"{path} would be larger than the limit of {MAX_YAML_BYTES:,} bytes")
    write_atomically(path, written)


def _paired(
    entries: list[_Entry], events: Iterable[Event], tolerance: float
) -> Iterator[tuple[_Entry | None, Event | None]]:
    """In time order. Two are a pair if they start together or overlap."""
    waiting = entries[::-1]
    for event in events:
        while waiting and _last_chance(waiting[-1], tolerance) < event.start:
            yield waiting.pop(), None
        paired = waiting and waiting[-1].start <= _last_chance(event, tolerance)
        yield waiting.pop() if paired else None, event
    yield from ((entry, None) for entry in reversed(waiting))


def _last_chance(item: _Entry | Event, tolerance: float) -> float:
    return max(item.start + tolerance + 0.005, item.end or 0)


def _holds(entry: _Entry, event: Event, tolerance: float) -> bool:
    found = _entry(event, entry)
    shifts = [found.start - entry.start, 0 if entry.end is None else (found.end or 0) - entry.end]
    return found.label == entry.label and max(map(abs, shifts)) <= tolerance + 1e-9


def _entry(event: Event, old: _Entry | None) -> _Entry:
    """Rounded as it is written, and under its old label if that fits."""
    fitting = (event.label.casefold(), event.also.casefold())
    fits = old and old.label and " ".join(old.label.casefold().split()) in fitting
    end = None if event.end is None else round(float(event.end), 2)
    label = old.label if old and fits else event.label
    return _Entry(start=round(float(event.start), 2), end=end, label=label)


def _shown(item: _Entry | Event | None) -> str:
    if item is None:
        return "nothing"
    span = (
        f"at {item.start:.2f}" if item.end is None else f"from {item.start:.2f} to {item.end:.2f}"
    )
    return f"{item.label!r} {span} s"
