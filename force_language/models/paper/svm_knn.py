"""The paper's classical baseline, which sees only a push's final impulse."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC

from force_language.models.paper.base import CurveModel, Prediction, modifiers_for
from force_language.models.protocol import Weights
from force_language.models.trial import CURVE_POINTS, Trial
from force_language.vocabulary import DIRECTIONS, Phrase
from nonverbal_common.arrays import Array

PENALTY = 32
NEIGHBOURS_FOR_CONFIDENCE = 10


class SvmKnn(CurveModel):
    """It stores its examples and refits on loading, which takes milliseconds and no pickle."""

    def __init__(self, modifiers: Sequence[str], impulses: Array, labels: list[Phrase]) -> None:
        super().__init__(modifiers)
        self._impulses, self._labels = impulses, labels
        self._words = sorted([*modifiers, *DIRECTIONS])
        self._indices = np.array([self._word_indices(label) for label in labels])
        self._slots = [_classifier(impulses, slot) for slot in self._indices.T]

    @classmethod
    def fit(cls, trials: Sequence[Trial], seed: int = 0) -> "SvmKnn":
        impulses = np.array([trial.curve[-1] for trial in trials])
        return cls(modifiers_for(trials), impulses, [trial.phrase for trial in trials])

    @classmethod
    def from_weights(cls, weights: Weights) -> "SvmKnn":
        labels = [Phrase(*words) for words in weights.facts["labels"]]
        return cls(weights.facts["modifiers"], weights.arrays["impulses"], labels)

    def weights(self) -> Weights:
        labels = [[label.modifier, label.direction] for label in self._labels]
        return Weights(
            {"impulses": self._impulses}, {"modifiers": self.modifiers, "labels": labels}
        )

    def predict_phrase(self, curve: Array) -> Prediction:
        said = Phrase(*(self._words[slot.predict(curve[-1:])[0]] for slot in self._slots))
        distances = np.linalg.norm(self._impulses - curve[-1], axis=1)
        neighbours = [self._labels[i] for i in np.argsort(distances)[:NEIGHBOURS_FOR_CONFIDENCE]]
        votes = [self.phrases.index(phrase) for phrase in (said, *neighbours)]
        probabilities = np.bincount(votes, minlength=len(self.phrases)) / len(votes)
        return said, probabilities.reshape(-1, len(DIRECTIONS)), curve[-1]

    def predict_curve(self, phrase: Phrase) -> Array:
        nearest = np.argmin(np.linalg.norm(self._indices - self._word_indices(phrase), axis=1))
        return np.linspace(np.zeros(3), self._impulses[nearest], CURVE_POINTS)

    def _word_indices(self, phrase: Phrase) -> list[int]:
        return [self._words.index(phrase.modifier), self._words.index(phrase.direction)]


def _classifier(impulses: Array, words: Any) -> Any:
    classifier = SVC(C=PENALTY) if len(set(words)) > 1 else DummyClassifier()
    with warnings.catch_warnings():
        # In a small data set most words occur once, which scikit-learn takes for a mistake.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return classifier.fit(impulses, words)
