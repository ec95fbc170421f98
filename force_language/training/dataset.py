"""Data sets: a folder with `trials.csv`, `forces.csv` or `forces.csv.gz`, and a version mark.

A crash at any moment loses nothing and shows no half trial. Each file is replaced whole, the forces
first: a trial exists once `trials.csv` lists it, and forces that no trial lists are ignored.
"""

import codecs
import gzip
import re
import unicodedata
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock

from force_language.models.trial import Trial
from force_language.vocabulary import AXES, DIRECTIONS, NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, write_atomically
from nonverbal_common.tables import Column, csv_bytes, read_table
from nonverbal_common.tables.reading import MAX_LENGTH, MAX_ROWS

MARK, TRIALS, FORCES = "dataset.json", "trials.csv", "forces.csv"
TRIAL_COLUMNS = (
    Column("trial_id", blank=False),
    Column("participant", blank=False),
    Column("phrase"),
    Column("modifier"),
    Column("direction", blank=False),
)
FORCE_NAMES, TORQUE_NAMES = ["fx", "fy", "fz"], ["tx", "ty", "tz"]
FORCE_COLUMNS = (
    Column("trial_id", blank=False),
    Column("t", float, unit="s"),
    *(Column(name, float, unit="N") for name in FORCE_NAMES),
    # Version 1 lacks these, and they are empty for a trial without torque.
    *(Column(name, float, unit="Nm", optional=True, blank=True) for name in TORQUE_NAMES),
)
VERSION_1_HEADER = b"trial_id,t,fx,fy,fz\n"
RATES_HZ = (5, 50_000)
MAX_TRIALS, MAX_SECONDS, MAX_NEWTONS = 100_000, 300, 100_000


class Mark(Document):
    FORMAT = "nonverbal_hri data set"
    VERSION = 2


def load_dataset(folder: Path | str) -> list[Trial]:
    """The trials in the order of `trials.csv`. There is at least one."""
    folder = Path(folder)
    if not (folder / TRIALS).is_file():
        raise NonverbalError(f"{folder} is not a data set: a folder with {TRIALS} and {FORCES}")
    if not (trials := _read_trials(folder)):
        raise NonverbalError(f"{folder / TRIALS} lists no trials")
    return trials


def save_dataset(folder: Path, trials: Sequence[Trial]) -> None:
    """Write a new data set. One that is there already is never replaced."""
    with _locked(folder):
        if (folder / TRIALS).exists() or (
            _forces_file(folder).exists() and not (folder / MARK).exists()
        ):
            raise NonverbalError(f"{folder} holds a data set already: choose another folder")
        Mark().save(folder / MARK)
        _write(_forces_file(folder), _header(FORCE_COLUMNS) + b"".join(map(_force_rows, trials)))
        _write(folder / TRIALS, _header(TRIAL_COLUMNS) + b"".join(map(_trial_row, trials)))


def recorded_trials(folder: Path) -> list[Trial]:
    """What a recording resumes from. A set that could not be added to is refused now."""
    if not (folder / TRIALS).exists():
        return []
    trials = _read_trials(folder)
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
    replacing: str = "",
) -> Trial:
    """Add a trial under a new id, or swap it for the one named. On return it is on disk."""
    _check_force(force if torque is None else np.hstack([force, torque]), rate_hz)
    phrase = checked_phrase(phrase.modifier, phrase.direction)
    trial_id = f"t{uuid.uuid4().hex[:12]}"  # never one that a crash may have left rows under
    trial = Trial(trial_id, checked_name(participant), str(phrase), phrase, force, rate_hz, torque)
    with _locked(folder):
        listed, forces = _tables(folder)
        Mark().save(folder / MARK)
        forces += _force_rows(trial)
        _write(_forces_file(folder), forces)
        _write(folder / TRIALS, _without(listed, replacing) + _trial_row(trial))
        if replacing:
            # Only tidying: the change is on disk, and rows that no trial lists are ignored.
            with suppress(NonverbalError):
                _write(_forces_file(folder), _without(forces, replacing))
    return trial


def checked_modifier(written: str) -> str:
    modifier = " ".join(unicodedata.normalize("NFKC", written).lower().split())
    if modifier in (NO_MODIFIER, "none"):
        return NO_MODIFIER
    if not re.fullmatch(r"(?=.{2,40}$)[^\W\d_]+([ -][^\W\d_]+)*", modifier):
        raise NonverbalError(f"{written!r:.60} cannot be a modifier: use 2 to 40 letters")
    if any(word in AXES for word in modifier.split()):
        raise NonverbalError(f"{written!r} cannot be a modifier: it names a direction")
    return modifier


def checked_phrase(modifier: str, direction: str) -> Phrase:
    spelt = " ".join(sorted(direction.lower().split()))
    if spelt not in DIRECTIONS:
        raise NonverbalError(
            f"{direction!r:.60} is not a direction: use one of {', '.join(AXES)}, or two that are"
            " at right angles, such as 'down forward'"
        )
    return Phrase(checked_modifier(modifier), spelt)


def _check_force(force: Array, rate_hz: float) -> None:
    """Of (n, 3) forces, or (n, 6) with their torques."""
    if force.ndim != 2 or force.shape[1] not in (3, 6) or len(force) < 2:
        raise NonverbalError("a trial needs at least two samples of three forces")
    if not (np.abs(force) <= MAX_NEWTONS).all():
        raise NonverbalError(f"forces and torques must be finite, and at most {MAX_NEWTONS:,}")
    if not RATES_HZ[0] <= rate_hz <= RATES_HZ[1]:
        raise NonverbalError(
            f"its rate of {rate_hz:.3g} Hz is outside {RATES_HZ[0]} to {RATES_HZ[1]:,} Hz;"
            " times must be in seconds"
        )
    if len(force) / rate_hz > MAX_SECONDS:
        raise NonverbalError(f"it lasts longer than the limit of {MAX_SECONDS} s")


def evenly_spaced(times: Array, force: Array) -> tuple[Array, float]:
    """The force at as many even steps as it had samples, and their rate."""
    steps = np.diff(times)
    if not (np.isfinite(steps).all() and (steps >= 0).all() and steps.any()):
        raise NonverbalError("it needs at least two samples, at rising times")
    times = times - times[0]
    rate_hz = float(f"{(len(times) - 1) / times[-1]:.9g}")
    _check_force(force, rate_hz)
    even = np.arange(len(times)) / rate_hz
    if np.abs(times - even).max() * rate_hz > 0.01:
        force = np.column_stack([np.interp(even, times, axis) for axis in force.T])
    return force, rate_hz


def _read_trials(folder: Path) -> list[Trial]:
    _check_version(folder)
    listed = read_table(folder / TRIALS, TRIAL_COLUMNS)
    if len(listed) > MAX_TRIALS:
        raise NonverbalError(f"{folder / TRIALS} has more than the limit of {MAX_TRIALS:,} trials")
    if listed.empty:
        return []
    forces = read_table(_forces_file(folder), FORCE_COLUMNS)
    rows_of = forces.groupby("trial_id", sort=False).indices
    times = forces["t"].to_numpy()
    wrenches = forces.reindex(columns=FORCE_NAMES + TORQUE_NAMES).to_numpy(float)
    trials: dict[str, Trial] = {}
    columns = listed[[column.name for column in TRIAL_COLUMNS]]
    for line, trial_id, participant, text, modifier, direction in columns.itertuples():
        try:
            if trial_id in trials:
                raise NonverbalError("it is listed twice")
            if (rows := rows_of.get(trial_id)) is None:
                raise NonverbalError(f"it has no rows in {_forces_file(folder).name}")
            phrase = checked_phrase(modifier, direction)
            has_torque = not np.isnan(wrenches[rows, 3:]).all()
            wrench, rate_hz = evenly_spaced(times[rows], wrenches[rows, : 3 + 3 * has_torque])
        except NonverbalError as error:
            raise NonverbalError(
                f"{folder / TRIALS}, line {line}, trial {trial_id!r:.60}: {error}"
            ) from None
        torque = wrench[:, 3:] if has_torque else None
        trials[trial_id] = Trial(
            trial_id, participant, text, phrase, wrench[:, :3], rate_hz, torque
        )
    return list(trials.values())


def _check_version(folder: Path) -> None:
    """A set with no mark is of version 1."""
    if (folder / MARK).exists():
        Mark.load(folder / MARK)


def _forces_file(folder: Path) -> Path:
    plain, packed = folder / FORCES, folder / f"{FORCES}.gz"
    if plain.exists() and packed.exists():
        raise NonverbalError(f"{folder} has both {plain.name} and {packed.name}: remove one")
    return packed if packed.exists() else plain


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two recorders may share a data set."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock").acquire()
    except OSError as error:
        raise NonverbalError(f"cannot write {folder}: {error.strerror}") from error
    with lock:
        _check_version(folder)
        yield


def _tables(folder: Path) -> tuple[bytes, bytes]:
    return _table(folder / TRIALS, TRIAL_COLUMNS), _table(_forces_file(folder), FORCE_COLUMNS)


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
    torques = [[None] * 3] * len(samples) if trial.torque is None else trial.torque.tolist()
    rows = zip(samples.tolist(), torques, strict=True)
    return csv_bytes(None, ([trial.trial_id, *sample, *torque] for sample, torque in rows))


def _without(table: bytes, trial_id: str) -> bytes:
    return re.sub(f"\n{re.escape(trial_id)},.*".encode(), b"", table) if trial_id else table
