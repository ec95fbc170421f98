"""The pupil of the page that runs alone: lessons in this process, stored as the user's profiles."""

from audio_expression.learners import LearnerSettings
from audio_expression.page.teaching import Situation
from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Lesson
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError


class LocalPupil:
    def __init__(
        self, profiles: Profiles, profile: str, vocabulary: Vocabulary, settings: LearnerSettings
    ) -> None:
        self._profiles = profiles
        self._profile = profile
        self._vocabulary = vocabulary
        self._settings = settings
        self._lesson: Lesson | None = None
        """The one that is running, or that has ended. A stopped one is let go."""

    def situation(self) -> Situation:
        name, lesson = self._profile, self._lesson
        meanings = self._vocabulary.meanings
        if lesson and lesson.question:
            return Situation(
                name, meanings, learning=True, question=lesson.question, progress=lesson.progress
            )
        outcome = lesson.outcome if lesson else None
        sounds = self._profiles.load(name).sounds if name in self._profiles else {}
        return Situation(
            name,
            meanings,
            learned={state: sounds[state] for state in meanings if state in sounds},
            unfinished=self._profiles.unfinished(name),
            ended_by=lesson.ended_by if lesson else "",
            failed=bool(outcome and not outcome.trusted),
            message=outcome.message if outcome else "",
        )

    def start(self, profile: str, *, refine: bool, restart: bool) -> None:
        self._lesson = self._profiles.teach(
            profile, self._vocabulary, self._settings, refine=refine, restart=restart
        )
        self._profile = profile

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None:
        self._running().answer(question_id, state, confidence)

    def undo(self, question_id: str) -> None:
        self._running().undo(question_id)

    def stop(self) -> None:
        self._running().close()
        self._lesson = None

    def _running(self) -> Lesson:
        if not self._lesson:
            raise NonverbalError("no lesson is running")
        return self._lesson
