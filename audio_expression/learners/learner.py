"""What every learner offers, and the checks that keep a bad answer out of all of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError

if TYPE_CHECKING:
    import numpy as np

FULL_CONFIDENCE = 10.0
MAX_GUESSING = 0.005  # nothing is learned while the chance of guesses is higher


@dataclass(frozen=True)
class Answer:
    sound: Sound
    state: str | None
    """What the listener heard; None for "none of these"."""
    confidence: float | None = None
    """0 to 10; None where the listener gave no rating."""
    target: str | None = None
    """The state that UCB1 was trying the sound for."""


class Learner(ABC):
    """The same seed and answers give the same learner, so undo and resume are replays."""

    def __init__(self, vocabulary: Vocabulary, limit: int, max_questions: int = 0) -> None:
        self.vocabulary = vocabulary
        self.answers: tuple[Answer, ...] = ()
        self._states = list(vocabulary.states)
        self._limit = min(max_questions or limit, limit)

    def ask(self) -> Sound:
        """The sound to play. It stays the same until it is answered."""
        if self.done:
            raise NonverbalError("learning has ended: there is no question to answer")
        return self._question()

    def tell(self, state: str | None, confidence: float | None = None) -> None:
        """Answer the question with the state that was heard, or None for none of them."""
        self.record(Answer(self.ask(), state, confidence, self.target))

    def record(self, answer: Answer) -> None:
        """Take a stored answer, whatever would have been asked."""
        self._check(answer)
        self.answers += (answer,)
        self._learn(answer)

    @property
    def done(self) -> bool:
        return len(self.answers) >= self._limit or self._settled()

    @property
    def questions_left(self) -> int:
        """An estimate, which can rise after a surprising answer."""
        if self.done:
            return 0
        return min(max(round(self._questions_to_settle()), 1), self._limit - len(self.answers))

    @property
    def progress(self) -> float:
        """The estimated share of the questions that is answered, from 0 to 1."""
        return 1.0 if self.done else len(self.answers) / (len(self.answers) + self.questions_left)

    @property
    def target(self) -> str | None:
        """The state that the question is meant for, if any. The listener must not see it."""
        return None

    def best(self) -> dict[str, Sound]:
        """The sound for each state, on the answers so far."""
        sounds = self.vocabulary.sounds
        return {state: sounds[n] for state, n in zip(self._states, self._chosen(), strict=True)}

    def learned(self) -> dict[str, Sound]:
        """Those of the best sounds that the answers bear out. Read them once `done`."""
        states = self._reliable_states() if self._guessing() < MAX_GUESSING else []
        return {state: sound for state, sound in self.best().items() if state in states}

    def sounds_over(self, earlier: Mapping[str, Sound]) -> dict[str, Sound]:
        """Each state's learned sound, else its `earlier` one, else its starting sound.

        A state whose sound has gone to another gets the best one that is free.
        """
        learned = self.learned()
        sounds = {
            name: learned.get(name, earlier.get(name, state.sound))
            for name, state in self.vocabulary.states.items()
        }
        for name, scores in zip(self._states, self.scores(), strict=True):
            if name not in learned and sounds[name] in learned.values():
                ranked = (self.vocabulary.sounds[number] for number in (-scores).argsort())
                sounds[name] = next(sound for sound in ranked if sound not in sounds.values())
        return sounds

    @abstractmethod
    def scores(self) -> np.ndarray:
        """(states, sounds), -10 to 10: above 0 where the sound is taken to mean the state."""

    def certainty(self) -> dict[str, float] | None:
        """The chance that the listener names each state for its best sound, if it is known."""
        return None

    @property
    def looks_random(self) -> bool:
        """Whether the answers seem not to depend on the sound, so that `best` means nothing."""
        return self._guessing() > 0.5

    def doubts(self) -> tuple[str, ...]:
        """Sentences on why a state was not learned. Read them once `done`."""
        if self.answers and all(answer.state is None for answer in self.answers):
            return ("No sound was heard as any of the states.",)
        if self.looks_random:
            return ("The answers look random: they do not depend on the sound.",)
        if self._guessing() >= MAX_GUESSING:
            return ("Too few of the answers agree: they could be random.",)
        unreliable = [state for state in self._states if state not in self._reliable_states()]
        return tuple(f"No sound is reliably heard as '{state}'." for state in unreliable)

    @abstractmethod
    def _learn(self, answer: Answer) -> None: ...

    @abstractmethod
    def _question(self) -> Sound: ...

    @abstractmethod
    def _chosen(self) -> list[int]: ...

    @abstractmethod
    def _settled(self) -> bool:
        """The stopping rule."""

    @abstractmethod
    def _reliable_states(self) -> list[str]:
        """Those whose chosen sound is good enough, unless the answers are guesses."""

    @abstractmethod
    def _guessing(self) -> float:
        """The probability that the answers do not depend on the sound."""

    @abstractmethod
    def _questions_to_settle(self) -> float: ...

    def _check(self, answer: Answer) -> None:
        if answer.sound not in self.vocabulary.sound_numbers:
            raise NonverbalError(f"{answer.sound} is not in the vocabulary")
        for state in (answer.state, answer.target):
            if state not in self.vocabulary.choices:
                raise NonverbalError(
                    f"{state!r:.60} is not a state: choose from {', '.join(self._states)}, or none"
                )
        rating = answer.confidence
        if rating is not None and not (isinstance(rating, Real) and 0 <= rating <= FULL_CONFIDENCE):
            raise NonverbalError(f"confidence must be a number from 0 to 10, not {rating!r:.60}")
