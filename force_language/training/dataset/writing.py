"""Writing a data set, so that a crash at any moment loses nothing and shows no half trial.

Each file is replaced whole, the forces first: a trial exists once `trials.csv` lists it.
"""

import codecs
import contextlib
import gzip
import re
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from force_language.models.trial import Trial
from force_language.training.dataset.reading import (
    FORCE_COLUMNS,
    MARK,
    TRIAL_COLUMNS,
    TRIALS,
    Mark,
    check_force,
    check_version,
    checked_phrase,
    forces_file,
    read_trials,
)
from force_language.vocabulary import Phrase
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, write_atomically
from nonverbal_common.tables import Column, csv_bytes
from nonverbal_common.tables.reading import MAX_LENGTH, MAX_ROWS

VERSION_1_HEADER = b"trial_id,t,fx,fy,fz\n"


def save_dataset(folder: Path, trials: Sequence[Trial]) -> None:
    """Write a new data set. One that is there already is never replaced."""
    with _locked(folder):
        if (folder / TRIALS).exists() or (
            forces_file(folder).exists() and not (folder / MARK).exists()
        ):
            raise NonverbalError(f"{folder} holds a data set already: choose another folder")
        Mark().save(folder / MARK)
        _write(forces_file(folder), _header(FORCE_COLUMNS) + b"".join(map(_force_rows, trials)))
        _write(folder / TRIALS, _header(TRIAL_COLUMNS) + b"".join(map(_trial_row, trials)))


def recorded_trials(folder: Path) -> list[Trial]:
    """What a recording resumes from. A set that could not be added to is refused now."""
    if not (folder / TRIALS).exists():
        return []
    trials = read_trials(folder)
    _tables(folder)
    return trials


def append_trial(
    folder: Path,
    participant: str,
    phrase: Phrase,
    force: Array,
    rate_hz: float,
    *,
    torque: Array | None = None,
    text: str = "",
    replacing: str | None = None,
) -> Trial:
    """Add a trial under a new id, or swap it for the one named. On return it is on disk."""
    check_force(force if torque is None else np.hstack([force, torque]), rate_hz)
    phrase = checked_phrase(phrase.modifier, phrase.direction)
    text = " ".join(text.split()) or str(phrase)
    # Never an id that a crash may have left rows under.
    trial = Trial(
        f"t{uuid.uuid4().hex[:12]}", checked_name(participant), text, phrase, force, rate_hz, torque
    )
    with _locked(folder):
        listed, forces = _tables(folder)
        if replacing is not None:
            listed = _unlisted(listed, replacing)
        Mark().save(folder / MARK)
        forces += _force_rows(trial)
        _write(forces_file(folder), forces)
        _write(folder / TRIALS, listed + _trial_row(trial))
        if replacing is not None:
            # Only tidying: the change is on disk, and rows that no trial lists are ignored.
            with contextlib.suppress(NonverbalError):
                _write(forces_file(folder), _without(forces, replacing))
    return trial


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two recorders may share a data set."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire()
    except OSError as error:
        raise NonverbalError(f"cannot write {folder}: {error.strerror}") from error
    with lock:
        check_version(folder)
        yield


def _tables(folder: Path) -> tuple[bytes, bytes]:
    return _table(folder / TRIALS, TRIAL_COLUMNS), _table(forces_file(folder), FORCE_COLUMNS)


def _table(path: Path, columns: Sequence[Column]) -> bytes:
    """A table's bytes, ready for more rows. Rewriting another layout could lose its columns."""
    header = _header(columns)
    if not path.exists():
        return header
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"
    if content.startswith(VERSION_1_HEADER):
        content = header + re.sub(rb"(?<=.)\n", b",,,\n", content[len(VERSION_1_HEADER) :])
    if not content.startswith(header):
        raise NonverbalError(
            f"cannot add to {path}, whose first line is not {header.decode().strip()}. Record into"
            " a new folder: `train` takes several data sets"
        )
    return content


def _write(path: Path, content: bytes) -> None:
    if len(content) > MAX_LENGTH or content.count(b"\n") > MAX_ROWS:
        raise NonverbalError(f"{path} would grow too large to read: record into a new folder")
    write_atomically(path, gzip.compress(content, 1) if path.suffix == ".gz" else content)


def _header(columns: Sequence[Column]) -> bytes:
    return csv_bytes([column.name for column in columns], [])


def _trial_row(trial: Trial) -> bytes:
    words = trial.text, trial.phrase.modifier, trial.phrase.direction
    return csv_bytes(None, [(trial.trial_id, trial.participant, *words)])


def _force_rows(trial: Trial) -> bytes:
    samples = np.column_stack([np.arange(len(trial.force)) / trial.rate_hz, trial.force])
    torques = [["", "", ""]] * len(samples) if trial.torque is None else trial.torque.tolist()
    rows = zip(samples.tolist(), torques, strict=True)
    return csv_bytes(None, ([trial.trial_id, *sample, *torque] for sample, torque in rows))


def _without(table: bytes, trial_id: str) -> bytes:
    return re.sub(b"\n" + re.escape(csv_bytes(None, [[trial_id]]).strip()) + b",.*", b"", table)


def _unlisted(listed: bytes, trial_id: str) -> bytes:
    if (rest := _without(listed, trial_id)) == listed:
        raise NonverbalError(f"the data set has no trial {trial_id!r:.60}")
    return rest
