"""A lesson given aloud. A question is open only while a person could have heard it."""

from audio_expression.playback.player import Player, Playing
from audio_expression.profiles.lesson import Lesson, Question
from nonverbal_common.errors import NonverbalError


class Tutor:
    def __init__(self, profile: str, lesson: Lesson, player: Player) -> None:
        self.profile, self.lesson = profile, lesson
        self._player = player
        self._asked: Playing | None = None

    @property
    def question(self) -> Question | None:
        return self.lesson.question if self._asked else None

    def follow(self, audible: bool) -> None:
        """Withdraw the question if it may have gone unheard, and ask it anew when sound is back."""
        if self._asked and (self._asked.failure or not audible):
            self.withdraw()
        elif audible and not self._asked:
            self.lesson.void()
            self._ask()

    def withdraw(self) -> None:
        self._player.stop(self._asked)
        self._asked = None

    def answer(self, question_id: str, state: str | None, confidence: float | None) -> None:
        self._check_heard()
        self.lesson.answer(question_id, state, confidence)
        self._ask()

    def undo(self, question_id: str) -> None:
        self._check_heard()
        self.lesson.undo(question_id)
        self._ask()

    def replay(self) -> None:
        self._check_heard()
        self._ask()

    def _check_heard(self) -> None:
        if not self._asked:
            raise NonverbalError(
                "the question was withdrawn, because nobody could hear it. It is asked again when"
                " sound is back"
            )

    def _ask(self) -> None:
        if question := self.lesson.question:
            self._asked = self._player.play(question.sound)
        else:
            self.withdraw()
