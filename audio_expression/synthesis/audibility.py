"""How far a sound stands above a place's noise, in the band where it stands highest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from audio_expression.sound import RANGES, Sound
from audio_expression.synthesis.audio_files import read_audio
from audio_expression.synthesis.loop import render
from audio_expression.synthesis.loudness import LOUDNESS, loudness, through_small_speaker
from audio_expression.synthesis.voices import Voice
from nonverbal_common.errors import NonverbalError

RATE = 16_000
BAND_EDGES = 1000 * 2 ** (np.arange(-5.5, 7) / 3)  # thirds of an octave, 315 Hz to 4 kHz
FRAME, HOP = 1024, 512
MOMENT_SECONDS = 0.4  # as on a loudness meter
NOISE_PERCENTILE = 75  # counts chatter, but not a door or a knock on the microphone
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
    levels = np.percentile(_band_levels(_read(recording)), NOISE_PERCENTILE, axis=1)
    decay = MASKING_SPREAD * np.arange(len(levels))
    return np.asarray(np.maximum.accumulate(levels + decay) - decay)


def playback_gain(recording: Path) -> float:
    """dB from a rendered sound to the microphone, given its recording of any one of them."""
    return loudness(_read(recording), RATE) - LOUDNESS


def margin(sound: Sound, voice: Voice, masking: np.ndarray) -> float:
    """In dB, at the sound's loudest moment."""
    levels = _band_levels(through_small_speaker(render(sound, voice, RATE), RATE))
    return float((levels.max(axis=1) - masking).max())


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
    samples, rate = read_audio(path, MIN_SECONDS, USED_SECONDS)
    if rate < 2 * BAND_EDGES[-1]:
        raise NonverbalError(f"{path} has {rate} samples a second: record at 16 kHz or more")
    return np.asarray(signal.resample_poly(samples, RATE, rate))


def _band_levels(samples: np.ndarray) -> np.ndarray:
    """(bands, moments), in dB."""
    hz, _, density = signal.spectrogram(samples, RATE, "hann", FRAME, FRAME - HOP)
    in_band = (hz >= BAND_EDGES[:-1, None]) & (hz < BAND_EDGES[1:, None])
    powers = ndimage.uniform_filter1d(in_band @ density * hz[1], round(MOMENT_SECONDS * RATE / HOP))
    return np.asarray(10 * np.log10(powers.clip(1e-20)))
