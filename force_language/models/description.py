"""What a model says of one contact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from force_language.vocabulary import DIRECTIONS, NO_MODIFIER, Phrase
from nonverbal_common.arrays import Array

ALTERNATIVES = 3


@dataclass(frozen=True)
class Alternative:
    phrase: str
    confidence: float


def alternatives(said: Phrase, modifiers: Sequence[str], chances: Array) -> tuple[Alternative, ...]:
    """The likeliest other phrases, by the chance of each modifier with each direction."""
    others = chances.copy()
    others[modifiers.index(said.modifier), DIRECTIONS.index(said.direction)] = -1
    likeliest = np.argsort(-others, axis=None)[:ALTERNATIVES]
    return tuple(
        Alternative(str(Phrase(modifiers[row], DIRECTIONS[column])), float(others[row, column]))
        for row, column in (divmod(int(flat), len(DIRECTIONS)) for flat in likeliest)
        if others[row, column] > 0
    )


@dataclass(frozen=True, eq=False)
class Description:
    """Each confidence is the probability that those words are the ones that the person meant."""

    modifier: str
    direction: str
    modifier_confidence: float
    direction_confidence: float
    alternatives: tuple[Alternative, ...]
    latent: Array
    kind: str = "push"
    """One of push, twist, shake, tap and double tap. Only a push has a direction or a modifier."""
    sense: str = ""
    """Which way a twist turns, such as "turn left"."""

    @property
    def phrase(self) -> str:
        if self.kind == "push":
            return str(Phrase(self.modifier, self.direction))
        return self.sense or self.kind

    @property
    def confidence(self) -> float:
        """The direction's: it is what a robot acts on, and near-synonyms blur the modifier's."""
        return self.direction_confidence

    def without_modifier(self) -> "Description":
        return replace(self, modifier=NO_MODIFIER, modifier_confidence=0.0, alternatives=())

    def as_gesture(self, kind: str, sense: str = "") -> "Description":
        plain = self.without_modifier()
        return replace(plain, direction="", direction_confidence=0.0, kind=kind, sense=sense)
