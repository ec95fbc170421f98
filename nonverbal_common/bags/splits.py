"""The files of a bag: which they are, in what order, and how each is opened."""

import importlib
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from pydantic import RootModel

from nonverbal_common.bags.container import DamageError
from nonverbal_common.documents import load_yaml
from nonverbal_common.errors import NonverbalError, listed

BAG_FILE = re.compile(r"(.*)\.(?:bag|mcap|db3)(?:\.zstd|\.active)?", re.IGNORECASE)
SPLIT_NAMES = (
    # rosbag2 since 2026: 0_run_2026_01_31-09_30_00
    re.compile(r"(?P<number>\d{1,9})_(?P<bag>.*)_\d{4}(?:[-_]\d\d){5}"),
    # Earlier: run_0. ROS 1: run_2026-01-31-09-30-00_0
    re.compile(r"(?P<bag>.*?)(?:_?\d{4}(?:-\d\d){5})?_(?P<number>\d{1,9})"),
)
# A module is imported only for a file that starts with its magic: a live node needs none of them.
CONTAINERS = {b"\x89MCAP0\r\n": "mcap", b"#ROSBAG V2.0\n": "ros1", b"SQLite format 3\0": "sqlite"}
MAX_EXPANSION = 1000
FREE_EXPANSION = 100_000_000

log = logging.getLogger(__name__)


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.name == "metadata.yaml" or bool(BAG_FILE.fullmatch(path.name))


def find_splits(path: Path) -> list[Path]:
    """Found by name, since a recorder that is killed writes no metadata.yaml."""
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        return [path]
    # Playing a compressed bag leaves an unpacked copy beside each split.
    names = {file.name for file in folder.iterdir() if not file.name.startswith(".")}
    names -= {f"{name}.zstd" for name in names}
    splits = sorted((*_bag_and_number(m[1]), m[0]) for m in map(BAG_FILE.fullmatch, names) if m)
    if not splits:
        raise NonverbalError(f"{folder} is not a bag: it holds no .mcap, .db3 or .bag file")
    bags, numbers, files = zip(*splits, strict=True)
    in_metadata = _splits_in_metadata(folder)
    if len(set(bags)) > 1 or len(set(numbers)) < len(numbers):
        if set(files) != set(in_metadata):
            raise NonverbalError(f"{folder} holds several bags; name one of {listed(files)}")
        return [folder / name for name in in_metadata]
    if (expected := max(numbers[-1] - numbers[0] + 1, len(in_metadata))) > len(numbers):
        log.warning(f"{folder} lacks {expected - len(numbers)} of its {expected} splits")
    return [folder / name for name in files]


def _bag_and_number(stem: str) -> tuple[str, int]:
    for pattern in SPLIT_NAMES:
        if match := pattern.fullmatch(stem):
            return match["bag"], int(match["number"])
    return stem, 0


def _splits_in_metadata(folder: Path) -> list[str]:
    try:
        metadata = load_yaml(RootModel[dict[str, Any]], folder / "metadata.yaml").root
        paths = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(path).name for path in paths]
    except (NonverbalError, KeyError, TypeError):
        return []  # nothing else needs that file


@contextmanager
def opened(split: Path) -> Iterator[tuple[ModuleType, IO[bytes]]]:
    """Whatever stops the file from being read, while it is open too, is an error that names it."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(split.open("rb"))
            if split.suffix.lower() == ".zstd":
                file = _unpacked(file, stack.enter_context(tempfile.NamedTemporaryFile()))
            start = file.read(16)
            names = [name for magic, name in CONTAINERS.items() if start.startswith(magic)]
            if not names:
                raise DamageError("is not a ROS bag" if start else "is empty, or cut short")
            yield importlib.import_module(f"{__package__}.{names[0]}"), file
    except DamageError as error:
        raise NonverbalError(f"{split} {error}") from None
    except ImportError:
        raise
    except Exception as error:  # the libraries raise anything on a damaged file
        if reason := getattr(error, "strerror", None):
            raise NonverbalError(f"cannot read {split}: {reason}") from None
        raise NonverbalError(f"{split} is cut short or damaged ({error!r:.200})") from None


def _unpacked(packed: IO[bytes], copy: IO[bytes]) -> IO[bytes]:
    """Of a file that is cut short, as much as can be had. Its container then notices the cut."""
    import zstandard

    limit = FREE_EXPANSION + MAX_EXPANSION * Path(packed.name).stat().st_size
    reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    while block := reader.read(1 << 17):
        copy.write(block)
        if copy.tell() > limit:
            raise DamageError(f"unpacks to over the limit of {MAX_EXPANSION} times its size")
    copy.seek(0)
    return copy
