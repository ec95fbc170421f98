"""What a sentence asks the robot to do."""

from dataclasses import dataclass

from force_language.language.adverbs import mildest
from force_language.vocabulary import Phrase

TURNS = {"turn left": 1, "turn right": -1}


@dataclass(frozen=True)
class Request:
    direction: str
    """One of the 18 directions, or one of `TURNS`."""
    adverbs: tuple[str, ...] = ()
    """The force is no stronger than the mildest of these. An empty one stands for a plain push."""
    gain: float = 1.0
    """What comparatives have multiplied the force by."""
    stretch: float = 1.0
    """What they have multiplied its duration by."""
    seconds: float | None = None
    """How long to keep it up: None for one push, and infinity for as long as is allowed."""

    @property
    def phrase(self) -> Phrase:
        return Phrase(mildest(self.adverbs), self.direction)
