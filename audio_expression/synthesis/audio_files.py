"""Audio from a user's file, and audio as a WAV file."""

import io
from pathlib import Path

import numpy as np
import soundfile

from nonverbal_common.errors import NonverbalError

DEFAULT_RATE = 48_000
MAX_BYTES = 100_000_000
SILENCE = 2**-15  # one step of 16-bit audio


def read_audio(path: Path, min_seconds: float, max_seconds: int) -> tuple[np.ndarray, int]:
    """The start of the file in mono, with its mean taken off, and its rate."""
    if path.stat().st_size > MAX_BYTES:
        raise NonverbalError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        with soundfile.SoundFile(path) as file:
            rate = file.samplerate
            frames = file.read(max_seconds * rate, dtype="float32", always_2d=True)
        samples = frames.mean(axis=1, dtype=float)
    except RuntimeError:
        samples, rate = _read_with_ffmpeg(path, max_seconds)
    too_short = len(samples) < min_seconds * rate
    if too_short or not np.isfinite(samples).all() or samples.std() < SILENCE:
        raise NonverbalError(f"{path} is silent or damaged, or shorter than {min_seconds:g} s")
    return samples - samples.mean(), rate


def wav_bytes(samples: np.ndarray, rate: int = DEFAULT_RATE) -> bytes:
    """A 16-bit WAV file."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV", subtype="PCM_16")
    return file.getvalue()


def _read_with_ffmpeg(path: Path, seconds: int) -> tuple[np.ndarray, int]:
    refusal = f"cannot decode {path} as audio. WAV, FLAC, OGG and MP3 work as they are"
    try:
        from pydub import AudioSegment
    except ImportError:
        raise NonverbalError(f"{refusal}; other formats need pydub and ffmpeg") from None
    try:
        audio = AudioSegment.from_file(path, duration=seconds).set_channels(1)
    except Exception:  # pydub raises whatever it trips over in ffmpeg's output
        raise NonverbalError(f"{refusal}, other formats if ffmpeg can read them") from None
    return np.array(audio.get_array_of_samples()) / audio.max_possible_amplitude, audio.frame_rate
