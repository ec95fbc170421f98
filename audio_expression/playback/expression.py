"""A robot's whole use of sound: it voices its state in a listener's sounds, and learns them."""

from collections.abc import Mapping

from audio_expression.learners import LearnerSettings
from audio_expression.playback.announcer import Announcer
from audio_expression.playback.player import Player
from audio_expression.profiles import Profiles
from audio_expression.profiles.lesson import Outcome
from audio_expression.profiles.tutor import Tutor
from audio_expression.vocabulary import Play, Vocabulary
from nonverbal_common.errors import NonverbalError


class Expression:
    def __init__(self, vocabulary: Vocabulary, profiles: Profiles, player: Player) -> None:
        self.vocabulary, self.player = vocabulary, player
        self.announcer = Announcer(player)
        self.tutor: Tutor | None = None
        self.muted = False
        self.profile = ""
        self.taught = False
        self.not_learned: tuple[str, ...] = ()
        self.unfinished = 0
        self._profiles = profiles
        self._in_use: object = None
        self._last_tutor: Tutor | None = None

    @property
    def outcome(self) -> Outcome | None:
        """Of the last lesson, if it has ended."""
        return self._last_tutor.lesson.outcome if self._last_tutor else None

    @property
    def silence(self) -> str:
        """Why nobody could hear a question now, if so."""
        if self.muted:
            return "the sound is muted"
        return self.player.silence or ("the e-stop is sounding" if self.announcer.alarming else "")

    def hear(self, state: str) -> None:
        self.announcer.hear(state)
        if self.tutor and self.announcer.alarming:
            self.tutor.withdraw()

    def cue(self, name: str) -> None:
        """A short answer is of no use later, so one that nobody could hear now is dropped."""
        if not (self.tutor or self.silence):
            self.announcer.cue(name)

    def use_profile(self, name: str, plays: Mapping[str, Play]) -> None:
        """Voice the states as that profile has it now; "" is the one last taught or chosen."""
        name = self._profiles.resolve(name or self._profiles.current())
        revisions = self._profiles.written_at(name)
        if (name, revisions, plays) != self._in_use:
            profile = self._profiles.load(name) if revisions else None
            sounds = profile.sounds_for(self.vocabulary) if profile else {}
            self.announcer.use(self.vocabulary.announcements(sounds, plays))
            self.not_learned = profile.not_learned_of(self.vocabulary) if profile else ()
            self._in_use = name, revisions, plays
        self.profile, self.taught = name, bool(revisions)
        self.unfinished = self._profiles.unfinished(name)

    def show(self, state: str, profile: str = "") -> None:
        """Play a state's sound once: that of the profile in use, or of another."""
        self._check_free()
        sounds = self._profiles.sounds(profile, self.vocabulary) if profile else {}
        self.announcer.show(state, sounds.get(state))

    def start_learning(
        self, name: str, settings: LearnerSettings, *, refine: bool, restart: bool, seed: int | None
    ) -> Tutor:
        self._check_free()
        name = self._profiles.resolve(name or self.profile)
        lesson = self._profiles.teach(
            name, self.vocabulary, settings, refine=refine, restart=restart, seed=seed
        )
        return self._begin(Tutor(name, lesson, self.player))

    def undo(self, question_id: str) -> None:
        """Withdraw the last answer. If it ended the lesson, that lesson runs again."""
        if (ended := self._last_tutor) and self.outcome:
            self._check_free()
            ended.lesson.undo(question_id)
            self._begin(ended)
        else:
            self.teaching().undo(question_id)

    def stop_learning(self) -> None:
        """The answers so far wait for the lesson to be resumed."""
        tutor = self.teaching()
        tutor.withdraw()
        tutor.lesson.close()
        self.tutor, self._last_tutor = None, tutor
        self.tick()

    def teaching(self) -> Tutor:
        if not self.tutor:
            raise NonverbalError("no lesson is running: call start_learning first")
        return self.tutor

    def tick(self) -> None:
        """Catch up with the output and the lesson."""
        if self.tutor and self.tutor.lesson.outcome:
            self.stop_learning()
        self.announcer.hold(muted=self.muted, teaching=self.tutor is not None)
        self.announcer.tick()
        if self.tutor:
            self.tutor.follow(audible=not self.silence)

    def _begin(self, tutor: Tutor) -> Tutor:
        self.tutor, self._last_tutor = tutor, None
        try:
            self.tick()
        except NonverbalError:
            self.stop_learning()
            raise
        return tutor

    def _check_free(self) -> None:
        if self.tutor:
            raise NonverbalError(f"{self.tutor.profile!r} is being taught: stop that lesson first")
        if self.silence:
            raise NonverbalError(f"nobody could hear it: {self.silence}")
