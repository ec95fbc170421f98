"""What every model offers. Free text, limits and personal profiles are layered on top of this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import NDArray

from force_language.models.description import Description
from force_language.models.trial import Trial
from force_language.vocabulary import Phrase
from nonverbal_common.arrays import Array

PROFILE_RATE_HZ = 100.0


@dataclass(frozen=True, eq=False)
class Weights:
    """All that a trained model stores: finite arrays, and facts that JSON can hold."""

    arrays: Mapping[str, NDArray[Any]]
    facts: Mapping[str, Any] = field(default_factory=dict)


class Model(Protocol):
    @classmethod
    def fit(cls, trials: Sequence[Trial], seed: int = 0) -> "Model":
        """Train on these trials alone."""

    @classmethod
    def from_weights(cls, weights: Weights) -> "Model": ...

    def weights(self) -> Weights: ...

    @property
    def modifiers(self) -> tuple[str, ...]:
        """The adverbs that it knows without the language model, a lab's own among them."""

    def for_person(self, trials: Sequence[Trial]) -> "Model":
        """Adapted to the person who made these pushes. A model that cannot adapt raises."""

    def describe(self, force: Array, rate_hz: float) -> Description:
        """The words for one contact of (n, 3) newtons."""

    def expected_impulse(self, phrase: Phrase) -> Array:
        """The (256, 3) impulse curve that is nearest, on average, to what a person would do."""

    def force_profile(self, phrase: Phrase) -> Array:
        """(n, 3) newtons at `PROFILE_RATE_HZ` for a robot to play, before any limits."""
