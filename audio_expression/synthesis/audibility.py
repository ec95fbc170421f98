"""How far a sound stands above a place's noise, in the band where it stands highest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from audio_expression.sound import RANGES, Sound
from audio_expression.synthesis.loop import render
from audio_expression.synthesis.loudness import LOUDNESS, loudness, through_small_speaker
from audio_expression.synthesis.sample import read_audio
from audio_expression.synthesis.voices import Voice
from nonverbal_common.errors import NonverbalError

RATE = 16_000
BAND_EDGES = 1000 * 2 ** (np.arange(-5.5, 7) / 3)  # thirds of an octave, 315 Hz to 4 kHz
FRAME = 1024
LISTENING_SECONDS = 0.4  # a sound counts at its loudest stretch of this length
MASKING_SPREAD = 2.5  # dB less in each higher band: noise also hides the notes above it
PITCH_SHIFTS = (0, 7, 12)
MIN_SECONDS, USED_SECONDS = 1.0, 120


@dataclass(frozen=True)
class Choice:
    voice: Voice
    pitch_shift: int
    margins: Mapping[str, float]
    """dB above the noise, by state."""

    @property
    def weakest(self) -> float:
        return min(self.margins.values())


def masking_levels(recording: Path) -> np.ndarray:
    """For each band, the level in dB below which the recorded noise hides a sound."""
    levels = 10 * np.log10(_band_powers(_read(recording)).mean(axis=1))
    decay = MASKING_SPREAD * np.arange(len(levels))
    return np.asarray(np.maximum.accumulate(levels + decay) - decay)


def playback_gain(recording: Path) -> float:
    """dB from a rendered sound to the microphone, given its recording of any one of them."""
    return loudness(_read(recording), RATE) - LOUDNESS


def margin(sound: Sound, voice: Voice, masking: np.ndarray) -> float:
    powers = _band_powers(through_small_speaker(render(sound, voice, RATE), RATE))
    sustained = ndimage.uniform_filter1d(powers, round(LISTENING_SECONDS * RATE / (FRAME // 2)))
    return float((10 * np.log10(sustained.max(axis=1)) - masking).max())


def choices(
    sounds: Mapping[str, Sound], voices: Sequence[Voice], masking: np.ndarray
) -> list[Choice]:
    """Each voice with all the sounds raised alike. The first is the first voice, as it is."""
    room = RANGES["pitch"][1] - max(sound.pitch for sound in sounds.values())
    return [
        Choice(
            voice,
            shift,
            {
                state: margin(replace(sound, pitch=sound.pitch + shift), voice, masking)
                for state, sound in sounds.items()
            },
        )
        for voice in voices
        for shift in PITCH_SHIFTS
        if shift <= room
    ]


def _read(path: Path) -> np.ndarray:
    samples, rate = read_audio(path, USED_SECONDS)
    if len(samples) < MIN_SECONDS * rate or not np.isfinite(samples).all() or samples.std() < 1e-6:
        raise NonverbalError(f"{path} is silent or damaged, or shorter than {MIN_SECONDS:g} s")
    if rate < 2 * BAND_EDGES[-1]:
        raise NonverbalError(f"{path} has {rate} samples a second: record at 16 kHz or more")
    return np.asarray(signal.resample_poly(samples - samples.mean(), RATE, rate))


def _band_powers(samples: np.ndarray) -> np.ndarray:
    """(bands, frames)"""
    hz, _, density = signal.spectrogram(samples, RATE, "hann", FRAME, FRAME // 2)
    in_band = (hz >= BAND_EDGES[:-1, None]) & (hz < BAND_EDGES[1:, None])
    return np.asarray(in_band @ density * hz[1] + 1e-20)
