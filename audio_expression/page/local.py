"""Lessons for the page that runs alone: in this process, one for each listener at once."""

from contextlib import suppress
from dataclasses import dataclass, field

from audio_expression.learners import LearnerSettings
from audio_expression.page.screens import Action, Clip
from audio_expression.page.teaching import Situation
from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Lesson
from audio_expression.profiles.profile import Summary
from audio_expression.profiles.store import name_key
from audio_expression.synthesis import Voice
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError


@dataclass
class LocalBackend:
    profiles: Profiles
    default_name: str
    vocabulary: Vocabulary
    settings: LearnerSettings
    voice: Voice
    _lessons: dict[str, Lesson] = field(default_factory=dict)
    """Those that are running or have ended, by `name_key`. A stopped one is let go."""

    def situation(self, name: str) -> Situation:
        name, meanings = self.profiles.resolve(name), self.vocabulary.meanings
        lesson = self._lessons.get(name_key(name))
        if lesson and (question := lesson.question):
            clips = {question.id: Clip(question.sound, self.voice)}
            return Situation(Summary(name), meanings, True, question, lesson.progress, clips=clips)
        profile = self.profiles.summary(name, self.vocabulary)
        sounds = self.profiles.sounds(name, self.vocabulary) if profile.taught else {}
        return Situation(
            profile,
            meanings,
            ended_by=lesson.ended_by if lesson else "",
            failed=bool(lesson and lesson.outcome and not lesson.outcome.trusted),
            clips={state: Clip(sound, self.voice) for state, sound in sounds.items()},
        )

    def start(self, name: str, *, refine: bool, restart: bool) -> None:
        self._lessons[name_key(name)] = self.profiles.teach(
            name, self.vocabulary, self.settings, refine=refine, restart=restart
        )

    def reopen(self, name: str, *, refine: bool) -> None:
        is_open = name_key(name) in self._lessons
        if not is_open and self.profiles.folder_of(name).journal_file.exists():
            with suppress(NonverbalError):  # the home screen gives the cause, and a way on
                self.start(name, refine=refine, restart=False)

    def answer(self, name: str, action: Action) -> None:
        self._lessons[name_key(name)].answer(action.screen, action.state, action.confidence)

    def undo(self, name: str, question_id: str) -> None:
        self._lessons[name_key(name)].undo(question_id)

    def stop(self, name: str) -> None:
        self._lessons.pop(name_key(name)).close()

    def play(self, name: str, state: str | None) -> None:
        raise NonverbalError("the browser plays the sounds here")
