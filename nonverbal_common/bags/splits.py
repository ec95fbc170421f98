"""The files of a bag: which they are, in what order, and how each is opened."""

import logging
import re
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import RootModel

from nonverbal_common.bags import mcap, ros1, sqlite
from nonverbal_common.bags.storage import DamageError, Storage, zstd
from nonverbal_common.documents import load_yaml
from nonverbal_common.errors import NonverbalError

BAG_FILE = re.compile(r"(.*)\.(?:bag|mcap|db3)(?:\.zstd|\.active)?", re.IGNORECASE)
# rosbag2 numbers its splits; ROS 1 puts the time of each before the number.
NUMBERED = re.compile(r"(.*?)(?:_?\d{4}(?:-\d\d){5})?_(\d{1,9})")
STORAGES: dict[bytes, Callable[[Path], Storage]] = {
    mcap.MAGIC: mcap.McapFile,
    ros1.MAGIC: ros1.Ros1File,
    sqlite.MAGIC: sqlite.SqliteFile,
}
PARSING_ERRORS = (
    struct.error,
    sqlite3.Error,
    zstd.ZstdError,
    LookupError,
    OverflowError,
    ValueError,
)
MAX_EXPANSION = 1000
FREE_EXPANSION = 100_000_000

log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.name == "metadata.yaml" or bool(BAG_FILE.fullmatch(path.name))


def find_splits(path: Path) -> list[Path]:
    """Found by name, since a recorder that is killed writes no metadata.yaml."""
    if not path.exists():
        raise NonverbalError(f"cannot read {path}: No such file or directory")
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        return [path]
    splits: dict[tuple[str, int], Path] = {}
    for file in sorted(folder.iterdir()):
        if (named := BAG_FILE.fullmatch(file.name)) and not file.name.startswith("."):
            numbered = NUMBERED.fullmatch(named[1])
            key = (numbered[1], int(numbered[2])) if numbered else (named[1], 0)
            # Playing a compressed bag leaves an unpacked copy beside each split.
            if splits.setdefault(key, file).name not in (file.name, file.stem):
                splits[file.name, 0] = file
    if not splits:
        raise NonverbalError(f"{folder} is not a bag: it holds no .mcap, .db3 or .bag file")
    if len({name for name, _ in splits}) > 1:
        names = ", ".join(file.name for file in list(splits.values())[:20])
        raise NonverbalError(f"{folder} holds several bags; name one of {names}")
    numbers = sorted(number for _, number in splits)
    expected = max(numbers[-1] - numbers[0] + 1, _listed_splits(folder))
    if expected > len(numbers):
        log.warning(f"{folder} lacks {expected - len(numbers)} of its {expected} splits")
    return [splits[key] for key in sorted(splits)]


def _listed_splits(folder: Path) -> int:
    try:
        metadata = load_yaml(RootModel[dict[str, Any]], folder / "metadata.yaml").root
        return len(metadata["rosbag2_bagfile_information"]["relative_file_paths"])
    except (NonverbalError, KeyError, TypeError):
        return 0  # nothing else needs that file


@contextmanager
def opened(split: Path) -> Iterator[Storage]:
    """Whatever stops the file from being read, while it is open too, is an error that names it."""
    try:
        with _unpacked(split) as path:
            with path.open("rb") as file:
                start = file.read(16)
            kinds = [kind for magic, kind in STORAGES.items() if start.startswith(magic)]
            if not kinds:
                raise DamageError("is not a ROS bag" if start else "is empty")
            yield kinds[0](path)
    except DamageError as error:
        raise NonverbalError(f"{split} {error}") from None
    except PARSING_ERRORS as error:
        raise NonverbalError(f"{split} is cut short or damaged ({error})") from None
    except OSError as error:
        raise NonverbalError(f"cannot read {split}: {error.strerror}") from None


@contextmanager
def _unpacked(split: Path) -> Iterator[Path]:
    if split.suffix.lower() != ".zstd":
        yield split
        return
    limit, whole = FREE_EXPANSION + MAX_EXPANSION * split.stat().st_size, True
    with zstd.open(split) as packed, tempfile.NamedTemporaryFile() as copy:
        try:
            while block := packed.read1(1 << 17):
                copy.write(block)
                if copy.tell() > limit:
                    raise DamageError(
                        f"unpacks to over the limit of {MAX_EXPANSION} times its size"
                    )
        except EOFError:
            whole = False
        copy.flush()
        if whole or copy.tell():
            yield Path(copy.name)
    if not whole:
        raise DamageError
