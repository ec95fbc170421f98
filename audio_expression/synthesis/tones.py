"""What a voice is made of."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

SETTLING_BEATS = 1.7
SHRILL_HZ = 9000.0


def highest_hz(rate: int) -> float:
    """Nothing is made above this: it would be shrill, or it would alias."""
    return min(SHRILL_HZ, 0.48 * rate)


class Tone(Protocol):
    def play(self, semitones: np.ndarray, beats: np.ndarray, rate: int) -> np.ndarray:
        """An unshaped note, given each sample's pitch and its time from the onset."""


@dataclass(frozen=True)
class Partials:
    """Sine waves at multiples of one frequency, whose mix changes as the note settles."""

    hz: float
    multiples: tuple[int, ...]
    attack_db: tuple[float, ...]
    settled_db: tuple[float, ...]

    def play(self, semitones: np.ndarray, beats: np.ndarray, rate: int) -> np.ndarray:
        hz = (self.hz * np.exp2(semitones / 12)).astype(np.float32)
        # Wrapped in double precision, after which single precision is exact enough and far faster.
        phase = (2 * np.pi * (np.cumsum(hz, dtype=float) / rate % 1)).astype(np.float32)
        settled = np.minimum(beats / SETTLING_BEATS, 1).astype(np.float32)
        ceiling = highest_hz(rate)
        note = np.zeros(len(hz), np.float32)
        for k, attack, later in zip(self.multiples, self.attack_db, self.settled_db, strict=True):
            first, last = 10 ** (attack / 20), 10 ** (later / 20)
            room = np.clip(5 - 5 * k / ceiling * hz, 0, 1)
            note += (first + (last - first) * settled) * room * np.sin(k * phase + k * k)
        return note
