"""Worker processes that do not outlive the program."""

import os
import signal
import threading
import time


def follow_parent(parent: int) -> None:
    """A pool's initializer: leave Ctrl-C to that process, and exit even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
