"""A user's own recording as a tone: held for as long as a note lasts, and played at any pitch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from audio_expression.synthesis.audio_files import read_audio
from audio_expression.synthesis.tones import highest_hz
from nonverbal_common.errors import NonverbalError

MIN_SECONDS, USED_SECONDS, READ_SECONDS = 0.04, 2.0, 30
LEVEL_SECONDS = 0.02
QUIET = 0.05
"""Below this share of the loudest level, the recording counts as silence."""
USEFUL_HZ = (100.0, 2000.0)
"""A recording outside this range moves by octaves, to leave room for pitches and bends."""
OVERSAMPLING = 4


@dataclass(frozen=True, eq=False)
class Sample:
    spectrum: np.ndarray
    """Of a stretch whose end runs into its start."""
    seconds: float

    def play(self, semitones: np.ndarray, beats: np.ndarray, rate: int) -> np.ndarray:
        laps = np.cumsum(np.exp2(semitones / 12)) / (rate * self.seconds) % 1
        # Played faster, its top would alias. Each half octave reads a copy without that top, and
        # fades into the next.
        steps = semitones / 6
        note = np.zeros(len(laps))
        for step in range(int(np.floor(steps.min())), int(np.ceil(steps.max())) + 1):
            near = np.flatnonzero(np.abs(steps - step) < 1)
            wave = self._below(highest_hz(rate) / 2 ** ((step + 1) / 2))
            heard = np.interp(laps[near] * (len(wave) - 1), np.arange(len(wave)), wave)
            note[near] += (1 - np.abs(steps[near] - step)) * heard
        return note

    def _below(self, hz: float) -> np.ndarray:
        """One lap, finely enough sampled for straight lines between its points."""
        kept = self.spectrum[: int(hz * self.seconds) + 1]
        wave = np.fft.irfft(kept, 2 ** int(np.ceil(np.log2(2 * OVERSAMPLING * len(kept)))))
        return np.append(wave, wave[0]) * len(wave)


def load_sample(path: Path) -> Sample:
    samples, rate = read_audio(path, MIN_SECONDS, READ_SECONDS)
    steady = _steady_part(samples, rate)
    if len(steady) < MIN_SECONDS * rate:
        raise NonverbalError(f"{path} sounds for less than {MIN_SECONDS:g} s: a voice needs more")
    lap = _seamless_loop(steady[: round(USED_SECONDS * rate)], rate)
    spectrum = np.fft.rfft(lap) / len(lap)
    spectrum[0] = 0
    seconds = len(lap) / rate
    power = np.cumsum(np.abs(spectrum) ** 2)
    middle_hz = np.searchsorted(power, power[-1] / 2) / seconds
    octaves = np.log2(middle_hz / np.clip(middle_hz, *USEFUL_HZ))
    return Sample(spectrum, seconds * 2 ** float(np.sign(octaves) * np.ceil(abs(octaves))))


def _steady_part(samples: np.ndarray, rate: int) -> np.ndarray:
    """Its longest unbroken sound, at a steady level: pauses and decays would be heard as beeps."""
    half = max(round(LEVEL_SECONDS * rate / 2), 1)
    energy = np.cumsum(np.pad(samples**2, (half + 1, half - 1), mode="reflect"))
    level = np.sqrt((energy[2 * half :] - energy[: -2 * half]) / (2 * half))
    sounding = np.pad(level > QUIET * level.max(), 1)
    starts, ends = np.flatnonzero(np.diff(sounding)).reshape(-1, 2).T
    longest = np.argmax(ends - starts)
    inside = slice(starts[longest] + half, max(ends[longest] - half, 0))
    return samples[inside] / level[inside]


def _seamless_loop(samples: np.ndarray, rate: int) -> np.ndarray:
    """Cut where it most resembles its start, and crossfade there."""
    overlap = max(round(MIN_SECONDS * rate / 3), 1)
    earliest = max(len(samples) - 4 * overlap, overlap)
    cut = earliest + int(np.argmax(np.correlate(samples[earliest:], samples[:overlap])))
    fade = np.linspace(0, 1, overlap)
    head = fade * samples[:overlap] + (1 - fade) * samples[cut : cut + overlap]
    return np.concatenate([head, samples[overlap:cut]])
