"""What a lesson leaves behind. It names no voice, so it plays in any."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from audio_expression.learners import Answer
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document

POOLED = "pooled"
"""The `learner` of a profile that was made from many listeners' answers."""
POOLED_REFUSAL = (
    "this profile is pooled from many listeners, and one person's lesson would replace it: teach"
    " under another name"
)


class Profile(Document):
    FORMAT: ClassVar[str] = "listener profile"
    VERSION: ClassVar[int] = 2

    sounds: dict[str, Sound]
    not_learned: tuple[str, ...] = ()
    """States that the last lesson did not learn. They kept their earlier sounds."""
    certainty: dict[str, float] | None = None
    doubts: tuple[str, ...] = ()
    learner: str
    taught: datetime
    vocabulary: Vocabulary
    answers: tuple[Answer, ...]
    """Those of every lesson that went into it, oldest first."""

    def not_learned_of(self, vocabulary: Vocabulary) -> tuple[str, ...]:
        """Those of a robot's states that were not learned, or never taught."""
        learned = self.sounds.keys() - self.not_learned
        return tuple(state for state in vocabulary.states if state not in learned)

    def sounds_for(self, vocabulary: Vocabulary) -> dict[str, Sound]:
        """A sound for each of a robot's states: its starting sound where none was taught."""
        if untaught := [name for name in vocabulary.states if name not in self.sounds]:
            logging.getLogger(__name__).warning(
                "the profile has no sound for %s, so the starting sound plays", ", ".join(untaught)
            )
        return {
            name: self.sounds.get(name, state.sound) for name, state in vocabulary.states.items()
        }


@dataclass(frozen=True)
class Summary:
    """Where one listener's teaching stands, for one vocabulary."""

    name: str
    taught: bool = False
    not_learned: tuple[str, ...] = ()
    new_states: tuple[str, ...] = ()
    """Those of `not_learned` that the profile lacks."""
    unfinished: int = 0
    """Answers that wait in a stopped lesson."""
    problem: str = ""
    """Why the profile cannot be read or taught, or its stopped lesson cannot go on."""

    @property
    def pooled(self) -> bool:
        """Told from `problem`, because that is what the `get_profile` service carries."""
        return self.problem == POOLED_REFUSAL
