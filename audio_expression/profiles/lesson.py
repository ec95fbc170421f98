"""One run of a learner with a real person: questions with ids, and no answer ever lost."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from audio_expression.learners import Answer, Learner, LearnerSettings
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError


@dataclass(frozen=True)
class Question:
    """What the listener may know of a question: never the state that was meant."""

    id: str
    number: int
    sound: Sound


@dataclass(frozen=True)
class OpenQuestion:
    """The open question, as the journal holds it."""

    id: str
    sound: Sound
    target: str | None = None


@dataclass(frozen=True)
class Outcome:
    sounds: dict[str, Sound]
    certainty: dict[str, float] | None
    """Per learned state, the chance that the listener names it, if the learner can tell."""
    doubts: tuple[str, ...]
    trusted: bool
    """False when no state was learned."""
    scores: list[list[float]]
    """The learner's last value of each sound (columns) for each state (rows)."""
    not_learned: tuple[str, ...] = ()

    @property
    def message(self) -> str:
        result = "Only some sounds are learned." if self.not_learned else "The sounds are learned."
        return " ".join((result if self.trusted else "Nothing was learned.", *self.doubts))


class Journal(Document):
    """All of a lesson. It holds the sounds asked, so it outlives any change to a learner."""

    FORMAT: ClassVar[str] = "lesson"
    VERSION: ClassVar[int] = 2

    learner: LearnerSettings
    seed: int
    vocabulary: Vocabulary
    earlier: tuple[Answer, ...] = ()
    """Answers from other lessons, which this one builds on."""
    answers: tuple[Answer, ...] = ()
    asking: OpenQuestion | None = None
    outcome: Outcome | None = None

    def replayed(self) -> Learner:
        learner = self.learner.make(
            seed=self.seed, vocabulary=self.vocabulary, earlier=self.earlier
        )
        for answer in self.answers:
            learner.record(answer)
        return learner


def new_id() -> str:
    return secrets.token_hex(8)


class Lesson:
    """Every change is given to `save` before it takes effect; if `save` raises, nothing changed.

    A state that is not learned keeps its sound in `fallback`, or else its starting sound. With no
    `fallback` it gets the learner's best guess, which is what a study tests.
    """

    def __init__(
        self,
        journal: Journal,
        save: Callable[[Journal], None],
        close: Callable[[], None] = lambda: None,
        fallback: Mapping[str, Sound] | None = None,
    ) -> None:
        self.journal = journal
        self.close = close
        """Stop. The answers so far wait for the lesson to be resumed."""
        self.ended_by = ""
        """Once an answer has ended the lesson, the id of its question."""
        self._save, self._fallback = save, fallback
        self._learner = journal.replayed()
        if not (journal.asking or journal.outcome):
            self._move_on()

    @property
    def question(self) -> Question | None:
        asking = self.journal.asking
        return Question(asking.id, len(self.journal.answers) + 1, asking.sound) if asking else None

    @property
    def progress(self) -> float:
        """Below 1 while a question is open, even one that the learner would no longer ask."""
        return 1.0 if self.outcome else min(self._learner.progress, 0.95)

    @property
    def outcome(self) -> Outcome | None:
        return self.journal.outcome

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None:
        """Take the state that the listener heard, or None for "none of these"."""
        asking = self._open(question_id)
        answer = Answer(asking.sound, state, confidence, asking.target)
        self._learner.record(answer)
        try:
            self._move_on(answer)
        except BaseException:
            self._learner = self.journal.replayed()
            raise
        self.ended_by = question_id if self.outcome else ""

    def undo(self, question_id: str) -> None:
        """Withdraw the last answer, and ask that sound again.

        It takes the open question's id or, after the end, `ended_by`, so it never counts twice.
        """
        if not self.outcome:
            self._open(question_id)
        elif question_id != self.ended_by:
            raise NonverbalError(
                "the lesson has ended: to undo its last answer, give the id of its last question"
            )
        if not self.journal.answers:
            raise NonverbalError("there is no answer to undo")
        *answers, last = self.journal.answers
        asking = OpenQuestion(new_id(), last.sound, last.target)
        self._commit(answers=tuple(answers), asking=asking, outcome=None)
        self._learner, self.ended_by = self.journal.replayed(), ""

    def void(self) -> None:
        """Nobody could hear the open question: ask it again, and refuse answers to its old id."""
        if asking := self.journal.asking:
            self._commit(asking=OpenQuestion(new_id(), asking.sound, asking.target))

    def _open(self, question_id: str) -> OpenQuestion:
        if not self.journal.asking:
            raise NonverbalError("the lesson has ended, so no question is open")
        if question_id != self.journal.asking.id:
            raise NonverbalError(
                f"question {question_id!r:.40} is not the open one: it is already answered, was"
                " withdrawn, or was never asked"
            )
        return self.journal.asking

    def _move_on(self, *answered: Answer) -> None:
        learner, answers = self._learner, self.journal.answers + answered
        if learner.done:
            self._commit(answers=answers, asking=None, outcome=self._conclude())
        else:
            self._commit(
                answers=answers, asking=OpenQuestion(new_id(), learner.ask(), learner.target)
            )

    def _conclude(self) -> Outcome:
        learner, fallback = self._learner, self._fallback
        learned, certainty = learner.learned(), learner.certainty()
        return Outcome(
            sounds=learner.best() if fallback is None else learner.sounds_over(fallback),
            certainty=certainty and {state: certainty[state] for state in learned},
            doubts=learner.doubts(),
            trusted=bool(learned),
            scores=learner.scores().tolist(),
            not_learned=tuple(state for state in learner.vocabulary.states if state not in learned),
        )

    def _commit(self, **changes: object) -> None:
        journal = self.journal.model_copy(update=changes)
        self._save(journal)
        self.journal = journal
