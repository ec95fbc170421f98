"""Models that ignore their input. They show what each metric gives away for nothing."""

from collections.abc import Sequence

import numpy as np

from force_language.language.embeddings import embed
from force_language.models.paper.base import CurveModel, Prediction
from force_language.models.protocol import Weights
from force_language.models.trial import Trial
from force_language.vocabulary import DIRECTIONS, NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array


class Constant(CurveModel):
    """Always no modifier, the most typical direction, and the mean curve."""

    def __init__(self, answer: Phrase, curve: Array) -> None:
        super().__init__([answer.modifier])
        self._answer, self._curve = answer, curve

    @staticmethod
    def _modifier(trials: Sequence[Trial]) -> str:
        return NO_MODIFIER

    @classmethod
    def fit(cls, trials: Sequence[Trial], seed: int = 0) -> "Constant":
        direction = _most_typical([trial.phrase.direction for trial in trials])
        mean_curve = np.mean([trial.curve for trial in trials], axis=0)
        return cls(Phrase(cls._modifier(trials), direction), mean_curve)

    @classmethod
    def from_weights(cls, weights: Weights) -> "Constant":
        return cls(Phrase(**weights.facts), weights.arrays["curve"])

    def weights(self) -> Weights:
        return Weights({"curve": self._curve}, vars(self._answer))

    def predict_phrase(self, curve: Array) -> Prediction:
        probabilities = np.full((1, len(DIRECTIONS)), 1 / len(DIRECTIONS))
        return self._answer, probabilities, np.zeros(0)

    def predict_curve(self, phrase: Phrase) -> Array:
        return self._curve


class ConstantAdverb(Constant):
    """Always the most typical adverb, which is hard to beat on held-out modifiers."""

    @staticmethod
    def _modifier(trials: Sequence[Trial]) -> str:
        adverbs = [trial.phrase.modifier for trial in trials if trial.phrase.modifier]
        return _most_typical(adverbs) if adverbs else NO_MODIFIER


def _most_typical(words: list[str]) -> str:
    vectors = embed(words)
    return words[int(np.argmax(vectors @ vectors.mean(axis=0)))]
