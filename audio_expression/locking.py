"""One writer to a folder at a time. The kernel lets go of the lock when its process dies."""

import fcntl
from contextlib import ExitStack
from pathlib import Path

from nonverbal_common.errors import NonverbalError


def only_writer(folder: Path, taken: str) -> ExitStack:
    """Lock the folder until the result is closed, or refuse with the message `taken`."""
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = held.enter_context((folder / ".lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NonverbalError(taken) from None
        except OSError as error:
            raise NonverbalError(f"cannot write in {folder}: {error.strerror}") from error
        return held.pop_all()
