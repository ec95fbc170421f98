"""One writer to a folder at a time. The kernel lets go of the lock when its process dies."""

from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from nonverbal_common.errors import NonverbalError


def only_writer(folder: Path, taken: str) -> ExitStack:
    """Lock the folder until the result is closed, on any thread; or refuse with `taken`."""
    held = ExitStack()
    try:
        held.enter_context(FileLock(folder / ".lock", timeout=0, thread_local=False))
    except Timeout:
        raise NonverbalError(taken) from None
    except OSError as error:
        raise NonverbalError(f"cannot write in {folder}: {error.strerror}") from error
    return held
