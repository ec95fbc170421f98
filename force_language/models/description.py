"""What a model says of one contact."""

from dataclasses import dataclass

from force_language.vocabulary import Phrase
from nonverbal_common.arrays import Array


@dataclass(frozen=True)
class Alternative:
    phrase: str
    confidence: float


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
    """One of push, twist, shake, tap and double tap."""

    @property
    def phrase(self) -> str:
        return str(Phrase(self.modifier, self.direction))

    @property
    def confidence(self) -> float:
        """The direction's: it is what a robot acts on, and near-synonyms blur the modifier's."""
        return self.direction_confidence
