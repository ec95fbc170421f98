"""How loud a sound is through a robot's small speaker, which gives little of its low notes."""

import numpy as np

SPEAKER_CUTOFF_HZ = 400.0
LOUDNESS = -19.5
"""Of every sound, in LUFS. It is the most that leaves room for the peaks of the lowest voice."""
MAX_PEAK = 0.95


def through_small_speaker(samples: np.ndarray, rate: int) -> np.ndarray:
    from scipy import signal

    highpass = signal.butter(4, SPEAKER_CUTOFF_HZ, "highpass", fs=rate, output="sos")
    return np.asarray(signal.sosfilt(highpass, samples))


def loudness(samples: np.ndarray, rate: int) -> float:
    """Of the loudest 0.4 s, in LUFS, as ITU-R BS.1770 measures it."""
    import pyloudnorm  # takes a second, so only what renders a sound waits for it

    meter = pyloudnorm.Meter(rate)
    meter.integrated_loudness(np.pad(samples, (0, rate // 2)))  # it needs 0.4 s or more
    return float(max(meter.blockwise_loudness))


def levelled(samples: np.ndarray, rate: int) -> np.ndarray:
    gain = 10 ** ((LOUDNESS - loudness(through_small_speaker(samples, rate), rate)) / 20)
    return (samples * min(gain, MAX_PEAK / np.abs(samples).max())).astype(np.float32)
