"""One labelled push: what models learn from and are scored on."""

from dataclasses import dataclass
from functools import cached_property

from force_language.impulse import impulse_curve
from force_language.vocabulary import Array, Phrase


@dataclass(frozen=True, eq=False)
class Trial:
    trial_id: str
    participant: str
    text: str
    """The words as they were shown or spoken: "to the front and down harshly"."""
    phrase: Phrase
    """What they mean. The modifier may be any adverb, not only one of the vocabulary's."""
    force: Array
    """(n, 3) newtons, evenly spaced in time."""
    rate_hz: float

    @cached_property
    def curve(self) -> Array:
        return impulse_curve(self.force, self.rate_hz)
