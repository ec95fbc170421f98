"""The pupil of the page that runs alone: lessons in this process, stored as the user's profiles."""

from audio_expression.learners import LearnerSettings
from audio_expression.lessons.lesson import Lesson, Outcome
from audio_expression.page.teaching import Situation
from audio_expression.profiles import Profiles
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
        self._outcome: Outcome | None = None

    def situation(self) -> Situation:
        name, lesson, outcome = self._profile, self._lesson, self._outcome
        meanings = self._vocabulary.meanings
        if lesson:
            return Situation(
                name, meanings, learning=True, question=lesson.question, progress=lesson.progress
            )
        sounds = self._profiles.load(name).sounds if name in self._profiles else {}
        return Situation(
            name,
            meanings,
            learned={state: sounds[state] for state in meanings if state in sounds},
            unfinished=self._profiles.unfinished(name),
            failed=bool(outcome and not outcome.trusted),
            message=outcome.message if outcome else "",
        )

    def start(self, profile: str, *, refine: bool, restart: bool) -> None:
        self._lesson = self._profiles.teach(
            profile, self._vocabulary, self._settings, refine=refine, restart=restart
        )
        self._profile = profile
        self._stop_if_ended()

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None:
        self._running().answer(question_id, state, confidence)
        self._stop_if_ended()

    def undo(self, question_id: str) -> None:
        self._running().undo(question_id)

    def stop(self) -> None:
        self._running().close()
        self._lesson = None

    def _stop_if_ended(self) -> None:
        self._outcome = self._running().outcome
        if self._outcome:
            self.stop()

    def _running(self) -> Lesson:
        if not self._lesson:
            raise NonverbalError("no lesson is running")
        return self._lesson
