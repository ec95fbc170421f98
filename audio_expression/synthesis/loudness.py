"""How loud a sound is through a robot's small speaker, which gives little of its low notes.

The measure is that of ITU-R BS.1770, and a test holds it to pyloudnorm's. That library is not used
here because importing it takes a second, which every command and the node would wait for.
"""

import numpy as np

LOUDNESS = -19.5
"""Of every sound, in LUFS. It is the most that leaves room for the peaks of the lowest voice."""
MAX_PEAK = 0.95
WINDOW_SECONDS = 0.4
SPEAKER_CUTOFF_HZ = 400.0


def speaker_response(hz: np.ndarray) -> np.ndarray:
    """The share of the power that a small speaker gives: a fourth-order Butterworth high-pass."""
    rise = np.square(hz / SPEAKER_CUTOFF_HZ) ** 4
    return rise / (1 + rise)


def k_weighting(hz: np.ndarray) -> np.ndarray:
    """The standard's gain in power: a high-pass at 38 Hz, and 4 dB more above 1.5 kHz."""
    gain, rise = 10 ** (4 / 20), np.square(hz / 1500) ** 2
    shelf = gain * (1 + gain * rise) / (gain + rise)
    return shelf * (hz**2 / (hz**2 + 38**2)) ** 2


def loudness(samples: np.ndarray, rate: int, *, through_speaker: bool = False) -> float:
    """Of the loudest 0.4 s, in LUFS."""
    window = round(WINDOW_SECONDS * rate)
    length = 2 ** max(len(samples), window).bit_length()  # a power of two keeps the FFT quick
    hz = np.fft.rfftfreq(length, 1 / rate)
    weights = k_weighting(hz) * (speaker_response(hz) if through_speaker else 1)
    weighted = np.fft.irfft(np.fft.rfft(samples, length) * np.sqrt(weights))
    return float(20 * np.log10(peak_rms(weighted, window)) - 0.691)


def levelled(samples: np.ndarray, rate: int) -> np.ndarray:
    gain = 10 ** ((LOUDNESS - loudness(samples, rate, through_speaker=True)) / 20)
    return (samples * min(gain, MAX_PEAK / np.abs(samples).max())).astype(np.float32)


def peak_rms(samples: np.ndarray, window: int) -> float:
    """The RMS of the loudest stretch of that many samples."""
    energy = np.concatenate([[0], np.cumsum(np.square(samples, dtype=float))])
    return float(np.sqrt((energy[window:] - energy[:-window]).max() / window))
