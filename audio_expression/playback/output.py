"""Where sounds go."""

from dataclasses import dataclass
from threading import Event
from typing import Protocol

import numpy as np

from nonverbal_common.errors import NonverbalError


@dataclass(frozen=True)
class Clip:
    """One loop without the silence at its end."""

    name: str
    """The state that it stands for, or "question". An output that stores clips keeps one a name."""
    samples: np.ndarray


class DropoutError(NonverbalError):
    """A clip was played to its end, but with a gap in it. The output still works."""


class Output(Protocol):
    """Used from the player's thread, so any call may wait.

    When nobody could hear, a call raises `NonverbalError`; the player then opens the output anew.
    `play` may also raise `DropoutError`.
    """

    name: str
    rate: int

    def hangs(self) -> bool:
        """Whether a call is stuck where it cannot raise. The only call made from other threads."""

    def prepare(self, clip: Clip) -> None:
        """Get ready to play it without delay."""

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        """Play it, or stop soon once cancelled. Returns when it began, on the monotonic clock."""

    def rest(self, needed: Event) -> None:
        """Let the last clip ring out, unless needed again, and check that all is well."""

    def close(self) -> None: ...
