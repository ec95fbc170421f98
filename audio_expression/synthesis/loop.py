"""One loop: short beeps, a long note with a gliding copy over it, then silence."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from audio_expression.sound import Sound
from audio_expression.synthesis.audio_files import DEFAULT_RATE
from audio_expression.synthesis.loudness import levelled
from audio_expression.synthesis.voices import Curve, Voice, load_voice
from nonverbal_common.errors import NonverbalError

MIN_RATE, MAX_RATE = 4_000, 384_000
RAMP_SECONDS = 0.005
BEEP_SPACING: Curve = ((2, 0.56), (4, 0.31), (8, 0.27))
"""Beats from one beep to the next, by the number of beeps."""
BEEP_SHARE = 0.62
"""The part of that spacing in which the beep sounds."""
UNDER_GLIDE = 0.5
"""The steady note's level while the gliding copy plays over it."""
FLUTTER_HZ = 34.0


@dataclass(frozen=True)
class Timbre:
    """Copies of the voice at other pitches, and a flutter. Both work on any voice."""

    layers: tuple[tuple[float, float], ...] = ((0, 1),)
    """Semitones and amplitude of each copy."""
    flutter: float = 0.0


TIMBRES = {
    "plain": Timbre(),
    "bright": Timbre(layers=((0, 0.6), (12.1, 0.7), (24.05, 0.9))),
    "bell": Timbre(layers=((0, 0.7), (17.6, 0.9), (29.2, 0.5))),  # the modes of a struck bar
    "rough": Timbre(flutter=0.85),
}


def render(
    sound: Sound, voice: Voice | str | Path = "jackal", rate: int = DEFAULT_RATE
) -> np.ndarray:
    """Mono float32 samples that begin and end in silence, so that they loop without a seam."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise NonverbalError(f"rate must be {MIN_RATE} to {MAX_RATE} Hz, not {rate}")
    if not isinstance(voice, Voice):
        voice = load_voice(voice)
    per_beat = 60 / sound.bpm * rate
    spacing = float(_along(BEEP_SPACING, sound.bpl))
    beep = _note(sound, voice, rate, envelope=((0, 1), (BEEP_SHARE * spacing, 0.8)))
    long_note = _note(sound, voice, rate, voice.envelope, _glide(sound.bend, voice))
    if (beep_level := _peak_rms(beep, len(beep))) < 0.01:
        raise NonverbalError(f"{sound} is too high for the voice {voice.name} at {rate} Hz")
    beep *= _peak_rms(long_note, len(beep)) / beep_level

    starts = np.round(np.arange(sound.bpl) * spacing * per_beat).astype(int)
    notes = np.zeros(starts[-1] + len(long_note), np.float32)
    for start, note in zip(starts, [beep] * (sound.bpl - 1) + [long_note], strict=True):
        notes[start : start + len(note)] = note
    return np.pad(levelled(notes, rate), (0, round(sound.seconds * rate) - len(notes)))


def _glide(bend: str, voice: Voice) -> Curve | None:
    glides: dict[str, Curve | None] = {
        "down": voice.down,
        "half-down": tuple((beat, 0.45 * semitones) for beat, semitones in voice.down),
        "flat": None,
        "half-up": ((0, 0), (2.4, 7)),
        "up": voice.up,
        "wobble": tuple((step / 3, 4 * (step % 2)) for step in range(16)),
    }
    return glides[bend]


def _note(
    sound: Sound, voice: Voice, rate: int, envelope: Curve, glide: Curve | None = None
) -> np.ndarray:
    seconds = np.arange(round(envelope[-1][0] * 60 / sound.bpm * rate)) / rate
    beats = seconds * (sound.bpm / 60)
    timbre = TIMBRES[sound.timbre]

    def at_pitch(bend: np.ndarray) -> np.ndarray:
        layers = [
            level * voice.tone.play(bend + (sound.pitch + semitones), beats, rate)
            for semitones, level in timbre.layers
        ]
        return np.sum(layers, axis=0)

    note = at_pitch(np.zeros_like(beats))
    if glide:
        bend = _along(glide, beats)
        # The ear favours high notes: 3 dB less for each octave keeps the glide from piercing.
        note = UNDER_GLIDE * note + np.exp2(-bend / 24) * at_pitch(bend)
    if timbre.flutter:
        note *= 1 + timbre.flutter * np.cos(2 * np.pi * FLUTTER_HZ * seconds)
    ramp = np.sin(np.linspace(0, np.pi / 2, round(RAMP_SECONDS * rate))) ** 2
    note[: len(ramp)] *= ramp
    note[-len(ramp) :] *= ramp[::-1]
    return note * _along(envelope, beats)


def _along(curve: Curve, at: np.ndarray | float) -> np.ndarray:
    return np.interp(at, *np.transpose(curve))


def _peak_rms(samples: np.ndarray, window: int) -> float:
    """The RMS of the loudest stretch of that many samples."""
    energy = np.concatenate([[0], np.cumsum(np.square(samples, dtype=float))])
    return float(np.sqrt((energy[window:] - energy[:-window]).max() / window))
