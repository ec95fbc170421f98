"""An output for a machine with no speaker: each sound becomes NAME.wav in a folder."""

import time
from pathlib import Path
from threading import Event

import numpy as np

from audio_expression.playback.output import Clip
from audio_expression.synthesis import DEFAULT_RATE, wav_bytes
from nonverbal_common.storage import user_path, write_atomically


class WavFolder:
    rate = DEFAULT_RATE

    def __init__(self, folder: Path) -> None:
        self.name = f"WAV files in {folder}"
        self._folder = user_path(folder).absolute()
        self._written: dict[str, np.ndarray] = {}

    def path(self, clip: Clip) -> Path:
        return self._folder / f"{clip.name}.wav"

    def holds(self, clip: Clip) -> bool:
        return self._written.get(clip.name) is clip.samples

    def hangs(self) -> bool:
        return False

    def prepare(self, clip: Clip) -> None:
        if not self.holds(clip):
            write_atomically(self.path(clip), wav_bytes(clip.samples, self.rate))
            self._written[clip.name] = clip.samples

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        self.prepare(clip)
        return time.monotonic()

    def rest(self, needed: Event) -> None:
        pass

    def close(self) -> None:
        pass
