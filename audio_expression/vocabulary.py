"""A robot's states, and the sounds that it may choose among for them."""

from functools import cached_property
from itertools import product
from typing import Any

from pydantic import BaseModel, ConfigDict

from audio_expression.sound import Sound


class State(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    meaning: str
    """What the state means, in the words that a listener reads."""
    sound: Sound
    """What plays before anything is learned."""


class Vocabulary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    states: dict[str, State]
    parameters: dict[str, tuple[Any, ...]]
    """The levels of each field of `Sound` that varies."""

    @cached_property
    def sounds(self) -> tuple[Sound, ...]:
        """Every combination of levels; the last parameter changes fastest."""
        return tuple(
            Sound(**dict(zip(self.parameters, levels, strict=True)))
            for levels in product(*self.parameters.values())
        )


STUDY_VOCABULARY = Vocabulary(
    states={
        "stuck": State(meaning="It needs help", sound=Sound(180, 4, "down")),
        "accomplished": State(meaning="Its task is done", sound=Sound(140, 2, "up")),
        "progressing": State(
            meaning="It is working and needs no help", sound=Sound(140, 1, "flat")
        ),
    },
    parameters={"bpm": (100, 140, 180), "bpl": (1, 2, 4), "bend": ("down", "flat", "up")},
)
