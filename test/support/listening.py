"""An ear for tests: what a recording holds, heard through a speaker with nothing below 300 Hz."""

import numpy as np
from scipy import ndimage, signal

from support.audio import RATE, SILENT

BEATS_BETWEEN_BEEPS = {1: 0, 2: 0.56, 4: 0.31}
BEATS_IN_LONG_NOTE = {"jackal": 5.0, "spot": 4.1}


def small_speaker(samples, rate=RATE):
    return signal.sosfilt(signal.butter(8, 300, "highpass", fs=rate, output="sos"), samples)


def notes(samples, rate=RATE):
    """The start and end of each note, in seconds."""
    level = ndimage.maximum_filter1d(np.abs(small_speaker(samples, rate)), rate // 100)
    edges = np.flatnonzero(np.diff(np.pad(level > 0.03 * level.max(), 1))).reshape(-1, 2)
    return [(a / rate, b / rate) for a, b in edges if level[a:b].max() > 0.2 * level.max()]


def glide(samples, rate=RATE):
    """From -1 to 1: how much of the spectrum moves up, less how much moves down."""
    hz, _, frames = signal.stft(small_speaker(samples, rate), rate, nperseg=round(0.08 * rate),
                                noverlap=round(0.06 * rate), nfft=round(0.64 * rate))  # fmt: skip
    tenths_of_semitones = 300 * 2 ** (np.arange(440) / 120)
    frames = np.array([np.interp(tenths_of_semitones, hz, frame) for frame in np.abs(frames).T])
    before, after = frames[:-3], frames[3:]
    up = sum(np.sum(before[:, :-step] * after[:, step:]) for step in range(1, 26))
    down = sum(np.sum(before[:, step:] * after[:, :-step]) for step in range(1, 26))
    return (up - down) / (up + down)


def bend(samples, rate=RATE):
    moved = glide(samples, rate)
    return "up" if moved > 0.08 else "down" if moved < -0.08 else "flat"


def recognise(samples, voice="jackal", rate=RATE):
    """The tempo, beeps and bend of one loop."""
    beeps = len(notes(samples, rate))
    sounding = np.flatnonzero(np.abs(samples) > 1e-3 * np.abs(samples).max())
    beats = (beeps - 1) * BEATS_BETWEEN_BEEPS[beeps] + BEATS_IN_LONG_NOTE[voice]
    return round(60 * beats * rate / (sounding[-1] - sounding[0]), -1), beeps, bend(samples, rate)


def loops(samples, rate=RATE):
    """A recording cut into its loops: when each starts, and its samples."""
    sounding = np.flatnonzero(np.abs(samples) > SILENT)
    runs = np.split(sounding, np.flatnonzero(np.diff(sounding) > 0.25 * rate) + 1)
    return [(run[0] / rate, samples[run[0] : run[-1]]) for run in runs if len(run)]


def is_whole(loop, rendered):
    """Whether a recorded loop has all of the rendered one, and no gap."""
    ((_, whole),) = loops(rendered)
    energy = np.sum(loop**2) / np.sum(whole**2)
    return abs(len(loop) - len(whole)) <= RATE // 500 and abs(energy - 1) <= 0.01


def strongest_hz(samples, rate=RATE):
    return np.argmax(np.abs(np.fft.rfft(samples, 8 * rate))) / 8


def loudness_db(samples, rate=RATE):
    """Of the loudest 0.4 s, as loudness meters take it."""
    return 10 * np.log10(
        ndimage.uniform_filter1d(samples.astype(float) ** 2, int(0.4 * rate)).max()
    )


def a_weighted_db(samples, rate=RATE):
    """What a sound level meter would show of a small speaker, at the loudest."""
    squared = np.fft.rfftfreq(len(samples), 1 / rate) ** 2
    poles = (squared + 20.6**2) * np.sqrt((squared + 107.7**2) * (squared + 737.9**2))
    weights = 1.259 * 12194**2 * squared**2 / (poles * (squared + 12194**2))
    weighted = np.fft.irfft(np.fft.rfft(samples) * weights, len(samples))
    return loudness_db(small_speaker(weighted, rate), rate)
