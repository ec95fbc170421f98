"""What the paper leaves open, settled once for all its models: confidence, and a force to play."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from force_language.language.embeddings import embed
from force_language.models.description import Description, alternatives
from force_language.models.protocol import PROFILE_RATE_HZ
from force_language.models.trial import (
    CURVE_POINTS,
    CURVE_SECONDS,
    CURVE_TIMES,
    Trial,
    impulse_curve,
)
from force_language.vocabulary import DIRECTIONS, MODIFIERS, NO_MODIFIER, Phrase, unit_vector
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

SMOOTHING_SECONDS = 0.3
TAIL_SHARE_OF_PEAK = 0.05
MAX_ERROR_DEGREES = 45

Prediction = tuple[Phrase, Array, Array]
"""The phrase, the chance of each modifier with each direction (not calibrated), and the latent."""


def modifiers_for(trials: Sequence[Trial]) -> tuple[str, ...]:
    """The whole vocabulary, so that a held-out word keeps its place, then any new adverbs."""
    return tuple(dict.fromkeys([NO_MODIFIER, *MODIFIERS, *(t.phrase.modifier for t in trials)]))


class CurveModel(ABC):
    """A model that maps between impulse curves and a closed set of phrases."""

    def __init__(self, modifiers: Sequence[str]) -> None:
        self.modifiers = tuple(modifiers)
        self.phrases = [Phrase(m, d) for m in modifiers for d in DIRECTIONS]

    @abstractmethod
    def predict_phrase(self, curve: Array) -> Prediction: ...

    @abstractmethod
    def predict_curve(self, phrase: Phrase) -> Array:
        """The impulse curve for one of `phrases`."""

    def for_person(self, trials: Sequence[Trial]) -> NoReturn:
        raise NonverbalError("only a model of the default kind can be calibrated to a person")

    def describe(self, force: Array, rate_hz: float) -> Description:
        said, probabilities, latent = self.predict_phrase(impulse_curve(force, rate_hz))
        modifier = probabilities[self.modifiers.index(said.modifier)].sum()
        direction = probabilities[:, DIRECTIONS.index(said.direction)].sum()
        return Description(
            said.modifier,
            said.direction,
            modifier_confidence=min(1.0, float(modifier)),
            direction_confidence=min(1.0, float(direction)),
            alternatives=alternatives(said, self.modifiers, probabilities),
            latent=latent,
        )

    def expected_impulse(self, phrase: Phrase) -> Array:
        if phrase.modifier not in self.modifiers:
            nearest = np.argmax(embed(MODIFIERS) @ embed([phrase.modifier])[0])
            phrase = Phrase(MODIFIERS[int(nearest)], phrase.direction)
        return self.predict_curve(phrase)

    def force_profile(self, phrase: Phrase) -> Array:
        """The expected curve's slope, smoothed so that it rises from zero and returns to it."""
        curve = self.expected_impulse(phrase)
        # These models can send a direction that they were not trained on the opposite way.
        along = curve[-1] @ unit_vector(phrase.direction)
        if along <= np.linalg.norm(curve[-1]) * np.cos(np.radians(MAX_ERROR_DEGREES)):
            raise NonverbalError(
                f"this model has not learned '{phrase}': its force would point more than"
                f" {MAX_ERROR_DEGREES} degrees off. Train it on such pushes, or use the default"
            )
        slope = np.diff(curve, axis=0, prepend=0) * CURVE_POINTS / CURVE_SECONDS
        times = np.arange(0, CURVE_SECONDS, 1 / PROFILE_RATE_HZ)
        force = np.column_stack([np.interp(times, CURVE_TIMES, axis) for axis in slope.T])
        strength = np.linalg.norm(_smoothed(force), axis=1)
        end = np.flatnonzero(strength >= TAIL_SHARE_OF_PEAK * strength.max())[-1]
        return _smoothed(force[: end + 1])


def _smoothed(force: Array) -> Array:
    window = np.hanning(round(SMOOTHING_SECONDS * PROFILE_RATE_HZ))
    return np.column_stack([np.convolve(axis, window / window.sum()) for axis in force.T])
