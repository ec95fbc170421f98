"""Where users' files live, and how they are written so that a crash never leaves half of one."""

import os
import re
import shutil
import unicodedata
import uuid
from pathlib import Path

import platformdirs

from nonverbal_common.errors import NonverbalError

SIGNATURE_BYTES = 4096


def data_folder(kind: str) -> Path:
    """The user's folder for one kind of file. `XDG_DATA_HOME` moves it."""
    return platformdirs.user_data_path("nonverbal_hri") / kind


def user_path(written: str | os.PathLike[str]) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, a mistyped `~name` is just a missing file."""
    return Path(os.path.expanduser(written))  # noqa: PTH111


def checked_name(name: str) -> str:
    """A profile's name, once it is known to be safe as a file name."""
    # Many scripts write vowels and accents as combining marks, and join letters with U+200C and D.
    shape = "".join("\u200d" if unicodedata.category(c)[0] == "M" else c for c in name[:61])
    if not re.fullmatch(r"\w[\w .'\u2019\u200c\u200d-]{0,59}", shape):
        raise NonverbalError(
            f"{name!r:.80} cannot be a name: use 1 to 60 letters, digits, spaces, apostrophes,"
            " '_', '.' or '-', starting with a letter or digit"
        )
    return name


def check_output(path: Path, kind: str, signature: bytes, *inputs: Path | str | None) -> None:
    """The rule for every command: it replaces only a file of the kind it writes, never an input.

    `kind` is for the message, such as "a model file". `signature` is a regular expression for the
    first bytes of such a file. Call this before the work, so that a refusal comes at once.
    """
    if any(_same_file(path, user_path(other)) for other in inputs if other):
        raise NonverbalError(f"{path} is also an input of this command: write to another file")
    if path.is_dir():
        raise NonverbalError(f"{path} is a folder: name a file to write {kind} to")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(SIGNATURE_BYTES)
        if start and not re.match(signature, start, re.DOTALL):
            raise NonverbalError(
                f"{path} exists and is not {kind}, so it is not replaced: write to another file"
            )


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file whole. On return it is on disk; on failure the old one is untouched."""
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise NonverbalError(f"cannot write {path}: {error.strerror}") from error


def read_limited(path: Path, max_bytes: int) -> bytes:
    """A small file's bytes; a larger one is refused unread."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise NonverbalError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > max_bytes:
        raise NonverbalError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    return content


def _same_file(path: Path, other: Path) -> bool:
    return path.exists() and other.exists() and path.samefile(other)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
