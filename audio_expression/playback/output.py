"""Where sounds go."""

import time
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np

from audio_expression.synthesis import DEFAULT_RATE, wav_bytes
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path, write_atomically


@dataclass(frozen=True)
class Clip:
    """One loop without the silence at its end."""

    name: str
    """The state that it stands for, or "question". An output that stores clips keeps one a name."""
    samples: np.ndarray


class DropoutError(NonverbalError):
    """A clip was played to its end, but with a gap in it. The output still works."""


class Output:
    """Used from the player's thread, so any call may wait.

    When nobody could hear, a call raises `NonverbalError`; the player then opens the output anew.
    `play` may also raise `DropoutError`.
    """

    name: str
    rate = DEFAULT_RATE

    def hangs(self) -> bool:
        """Whether a call is stuck where it cannot raise. The only call made from other threads."""
        return False

    def prepare(self, clip: Clip) -> None:
        """Get ready to play it without delay."""

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        """Play it, or stop soon once cancelled. Returns when it began, on the monotonic clock."""
        raise NotImplementedError

    def rest(self, needed: Event) -> None:
        """Let the last clip ring out, unless needed again, and check that all is well."""

    def close(self) -> None:
        """Let go of the device."""


class WavFolder(Output):
    """For a machine with no speaker: each sound becomes NAME.wav in a folder."""

    def __init__(self, folder: Path) -> None:
        self.name = f"WAV files in {folder}"
        self._folder = user_path(folder).absolute()
        self._written: dict[str, np.ndarray] = {}

    def path(self, clip: Clip) -> Path:
        return self._folder / f"{clip.name}.wav"

    def holds(self, clip: Clip) -> bool:
        return self._written.get(clip.name) is clip.samples

    def prepare(self, clip: Clip) -> None:
        if not self.holds(clip):
            write_atomically(self.path(clip), wav_bytes(clip.samples, self.rate))
            self._written[clip.name] = clip.samples

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        self.prepare(clip)
        return time.monotonic()
