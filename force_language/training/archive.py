"""The trials of Tejwani et al. from their archive, which holds one pickle for each."""

import logging
import operator
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np

from force_language.models.trial import Trial
from force_language.training.dataset import checked_phrase, evenly_spaced
from force_language.training.plain_pickle import load_plain_dict
from nonverbal_common.errors import NonverbalError

MAX_PICKLES = 20_000
MAX_PICKLE_BYTES = 20_000_000
MAX_TOTAL_BYTES = 500_000_000
# Those from this id on did the study's other task, which the benchmark leaves out.
FIRST_UNUSED_ID = 10
WORDS = ("adverb", "first_cartesian_direction", "second_cartesian_direction")
# RuntimeError is what zipfile raises for a password or an unknown compression.
UNREADABLE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError)


def read_archive(path: Path) -> list[Trial]:
    """In the authors' order, by person and then by trial, on which the random splits depend."""
    trials: dict[tuple[int, int], Trial] = {}
    unused = 0
    for name, content in _pickles(path):
        try:
            record = load_plain_dict(content)
            key = _number(record, "user_id"), _number(record, "trial_number")
            if key[0] >= FIRST_UNUSED_ID:
                unused += 1
            elif key in trials:
                raise NonverbalError(f"another file holds trial {key[1]} of person {key[0]} too")
            else:
                trials[key] = _trial(record, *key)
        except NonverbalError as error:
            raise NonverbalError(f"{path}: cannot import {name!r:.200}: {error}") from None
    if not trials:
        raise NonverbalError(f"{path} holds no .pkl trial with a user_id below {FIRST_UNUSED_ID}")
    if unused:
        logging.getLogger(__name__).warning(
            "left out %d trials with a user_id from %d on, as the paper does",
            unused,
            FIRST_UNUSED_ID,
        )
    return [trials[key] for key in sorted(trials)]


def _number(record: dict[Any, Any], key: str) -> int:
    try:
        return operator.index(record[key])
    except (KeyError, TypeError):
        raise NonverbalError(f"it has no whole number under {key!r}") from None


def _trial(record: dict[Any, Any], person: int, number: int) -> Trial:
    if faulty := [key for key in WORDS if not isinstance(record.get(key, 0), str | None)]:
        raise NonverbalError(f"it has no text under {faulty[0]!r}")
    adverb, first, second = (record[key] or "" for key in WORDS)
    phrase = checked_phrase(adverb, f"{first} {second}")
    rows: Any = record.get("force")
    if not (isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" and rows.shape[:-1] == (4,)):
        raise NonverbalError("its 'force' is not a 4 x n array of time, x, y and z")
    times, right, forward, up = rows.astype(float)
    samples = evenly_spaced(times, np.column_stack([forward, -right, up]))
    text = record["phrase"] if isinstance(record.get("phrase"), str) else str(phrase)
    return Trial(f"p2f_{person}_{number:02}", str(person), " ".join(text.split()), phrase, *samples)


def _pickles(path: Path) -> Iterator[tuple[str, bytes]]:
    total = 0
    try:
        for count, (name, file) in enumerate(_members(path), start=1):
            with file:
                content = file.read(MAX_PICKLE_BYTES + 1)
            total += len(content)
            if count > MAX_PICKLES or len(content) > MAX_PICKLE_BYTES or total > MAX_TOTAL_BYTES:
                raise NonverbalError(
                    f"{path} is over the limits of {MAX_PICKLES:,} pickles, {MAX_PICKLE_BYTES:,}"
                    f" bytes each and {MAX_TOTAL_BYTES:,} in all"
                )
            yield name, content
    except UNREADABLE as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise NonverbalError(
            f"{path} is not a whole zip or tar file, or a folder: {reason}"
        ) from None


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Nothing is unpacked to disk."""
    if path.is_dir():
        files = sorted(p for p in path.rglob("*") if _is_pickle(p.name) and p.is_file())
        yield from ((str(file.relative_to(path)), file.open("rb")) for file in files)
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            yield from ((name, zipped.open(name)) for name in zipped.namelist() if _is_pickle(name))
    else:
        with tarfile.open(path) as tarred:
            for member in tarred:
                if member.isfile() and _is_pickle(member.name):
                    yield member.name, tarred.extractfile(member)  # type: ignore[misc]


def _is_pickle(name: str) -> bool:
    """macOS puts a `._name` of its own beside each file that it packs."""
    file = PurePosixPath(name)
    return file.suffix.lower() in (".pkl", ".pickle") and not file.name.startswith(".")
