"""The robot's short answers to a sentence.

They are bursts of noise, under half a second in all. Every state's sound is a run of pitched notes
that ends in a long one, so no voice or profile can make the two alike.
"""

from dataclasses import dataclass

import numpy as np

from audio_expression.synthesis.loudness import levelled
from audio_expression.synthesis.tones import highest_hz

ATTACK_SECONDS = 0.004


@dataclass(frozen=True)
class Burst:
    start: float
    seconds: float
    hz: float
    """The middle of its band."""
    octaves: float = 0.25
    """The band's standard deviation."""


@dataclass(frozen=True)
class Cue:
    bursts: tuple[Burst, ...]

    @property
    def seconds(self) -> float:
        return self.bursts[-1].start + self.bursts[-1].seconds

    def render(self, rate: int) -> np.ndarray:
        samples = np.zeros(round(self.seconds * rate) + 2)
        for burst in self.bursts:
            noise, start = _noise(burst, rate), round(burst.start * rate)
            samples[start : start + len(noise)] += noise
        return levelled(samples, rate)


CUES = {
    "understood": Cue((Burst(0, 0.09, 1200), Burst(0.11, 0.14, 2400))),  # two ticks, rising
    "refused": Cue(tuple(Burst(0.14 * knock, 0.12, 560) for knock in range(3))),  # low knocks
    "stopped": Cue((Burst(0, 0.42, 3000, octaves=0.9),)),  # the hiss of an air brake
}


def _noise(burst: Burst, rate: int) -> np.ndarray:
    count = round(burst.seconds * rate)
    hz = np.fft.rfftfreq(count, 1 / rate).clip(1)
    band = np.exp(-((np.log2(hz / burst.hz) / burst.octaves) ** 2) / 2) * (hz < highest_hz(rate))
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hz)))
    noise = np.fft.irfft(band * phases, count)
    at = np.linspace(0, burst.seconds, count)
    envelope = np.interp(at, [0, ATTACK_SECONDS, burst.seconds / 2, burst.seconds], [0, 1, 0.8, 0])
    return np.asarray(envelope * noise / noise.std())
