"""The node that voices `robot_state`, and learns a listener's sounds through its services."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

from nonverbal_hri.msg import Question, SoundStatus
from nonverbal_hri.srv import Feedback, GetProfile, PlayState, StartLearning, Undo
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from audio_expression.learners import make_learner
from audio_expression.playback.expression import Expression
from audio_expression.playback.output import Output, WavFolder
from audio_expression.playback.player import NOT_YET_OPEN, Player
from audio_expression.playback.speaker import Speaker
from audio_expression.profiles import Profiles
from audio_expression.ros.sound_messages import question_message, status_message
from audio_expression.ros.sound_settings import SoundBanditSettings
from audio_expression.ros.state_listener import StateListener
from audio_expression.synthesis import load_voice
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode
from nonverbal_common.ros.topics import EVENTS, MatchedSubscription
from nonverbal_common.storage import data_folder

TICK_SECONDS = 0.25


class SoundBandit(SuiteNode[SoundBanditSettings]):
    def __init__(self) -> None:
        super().__init__("sound_bandit", SoundBanditSettings)
        settings = self.settings
        vocabulary, voice = load_vocabulary(settings.vocabulary), load_voice(settings.voice)
        if settings.prior:  # a bad one should stop the node now, not a lesson later
            settings.make(seed=0, vocabulary=vocabulary)
        self._profiles = Profiles()
        self._player = Player(voice, settings.volume)
        self._expression = Expression(vocabulary, self._profiles, self._player)
        self._expression.use_profile(settings.profile, settings.plays)
        if settings.profile and not self._expression.taught:
            self.get_logger().warning(
                f"the profile {settings.profile!r} has not been taught, so the starting sounds play"
            )
        self._player.open(self._output(settings))
        if settings.output != "spot_cam":  # which cannot answer before the node spins
            self._player.wait_for_output()

        self._questions = self.create_publisher(Question, "~/question", LATCHED)
        self._statuses = self.create_publisher(SoundStatus, "~/status", LATCHED)
        self._published: dict[Any, Any] = {}
        self._file_problem, self._logged_problem = "", NOT_YET_OPEN
        self._last_call = time.monotonic()
        self._profile_before = ""
        """The `profile` parameter until the last lesson ended, for undo to go back to."""

        self._states = StateListener(self, self._expression.hear)
        MatchedSubscription(self, "cue", ["std_msgs/msg/String"], self._cue, qos=EVENTS, depth=1)
        self._offer(StartLearning, "~/start_learning", self._start_learning)
        self._offer(Feedback, "~/feedback", self._feedback)
        self._offer(Undo, "~/undo", self._undo)
        self._offer(Trigger, "~/replay", lambda *_: self._expression.teaching().replay())
        self._offer(Trigger, "~/stop_learning", lambda *_: self._expression.stop_learning())
        self._offer(SetBool, "~/mute", self._mute)
        self._offer(PlayState, "~/play_state", self._play_state)
        self.serve(GetProfile, "~/get_profile", self._get_profile)
        self.every(TICK_SECONDS, self._tick)
        self._publish()
        # The learner's libraries take longer to load than all the rest: no service should wait.
        Thread(target=lambda: make_learner().ask()).start()

    def reconfigure(self, settings: SoundBanditSettings) -> None:
        voice = self._player.voice
        if settings.voice != self.settings.voice:
            voice = load_voice(settings.voice)
        if settings.profile not in ("", self.settings.profile, self._profile_before):
            self._profiles.load(settings.profile)
        self._expression.use_profile(settings.profile, settings.plays)
        self._player.voice, self._player.volume = voice, settings.volume
        if settings.device != self.settings.device and settings.output == "speaker":
            self._player.open(self._output(settings))

    def health(self) -> Health:
        expression = self._expression
        return Health(
            self._problem() or self._states.problem or expression.announcer.problem,
            {
                "audio device": self._player.output_name,
                "profile": expression.profile + ("" if expression.taught else " (not taught)"),
                "voice": self._player.voice.name,
                "state": expression.announcer.state,
                "learning": expression.tutor is not None,
                "muted": expression.muted,
            },
        )

    def close(self) -> None:
        self._player.close()
        if self._expression.tutor:
            self._expression.stop_learning()
            self._publish()

    def _output(self, settings: SoundBanditSettings) -> Callable[[], Output]:
        if settings.output == "speaker":
            return partial(Speaker, settings.device)
        folder = Path(settings.folder or f"{data_folder('sounds')}{self.get_namespace()}")
        if settings.output == "files":
            return partial(WavFolder, folder)
        from audio_expression.ros.spot_cam import SpotCam  # only Spot's workspace has spot_msgs

        return SpotCam(self, folder).open

    def _offer(self, kind: Any, name: str, handler: Callable[[Any, Any], str | None]) -> None:
        """A service that acts on the present, and whose effect is published before it answers."""

        def respond(request: Any, response: Any) -> str | None:
            self._last_call = time.monotonic()
            self._catch_up()
            try:
                return handler(request, response)
            finally:
                self._catch_up()

        self.serve(kind, name, respond)

    def _start_learning(self, request: Any, response: Any) -> str:
        tutor = self._expression.start_learning(
            request.profile,
            self.settings.changed(learner=request.learner or self.settings.learner),
            refine=request.refine,
            restart=request.restart,
            seed=None if self.settings.seed < 0 else self.settings.seed,
        )
        if kept := len(tutor.lesson.journal.answers):
            return f"teaching {tutor.profile!r}, with {kept} answers kept from before"
        return f"teaching {tutor.profile!r}"

    def _feedback(self, request: Any, response: Any) -> str:
        tutor = self._expression.teaching()
        rating = None if request.confidence == request.NO_RATING else request.confidence
        tutor.answer(request.question_id, request.state or None, rating)
        if not (outcome := tutor.lesson.outcome):
            return ""
        self._profile_before = self.settings.profile
        if outcome.trusted and self.settings.profile:
            self.set_parameters([Parameter("profile", value=tutor.profile)])
        response.done = True
        return outcome.message

    def _undo(self, request: Any, response: Any) -> None:
        had_ended = self._expression.outcome is not None
        self._expression.undo(request.question_id)
        if had_ended and self.settings.profile == self._expression.teaching().profile:
            self.set_parameters([Parameter("profile", value=self._profile_before)])

    def _play_state(self, request: Any, response: Any) -> None:
        self._expression.show(request.state, request.profile)

    def _get_profile(self, request: Any, response: Any) -> str:
        name = request.profile or self._expression.profile
        summary = self._profiles.summary(name, self._expression.vocabulary)
        response.profile, response.taught = summary.name, summary.taught
        response.unfinished = summary.unfinished
        response.not_learned, response.new_states = summary.not_learned, summary.new_states
        return summary.problem

    def _cue(self, message: Any) -> None:
        self._expression.cue(message.data.strip().lower())

    def _mute(self, request: Any, response: Any) -> None:
        self._expression.muted = request.data

    def _tick(self) -> None:
        self._states.look_for_publishers()
        waited = time.monotonic() - self._last_call
        if self._expression.tutor and waited > self.settings.lesson_timeout:
            self.get_logger().warning("nobody answers, so the lesson stops. Its answers are kept")
            self._expression.stop_learning()
        self._catch_up()

    def _catch_up(self) -> None:
        """Follow the output and the stored profiles, which commands may change at any time."""
        self._file_problem = ""
        use_profile = partial(
            self._expression.use_profile, self.settings.profile, self.settings.plays
        )
        for step in (use_profile, self._expression.tick):
            try:
                step()
            except NonverbalError as error:
                self._file_problem = str(error)
        self._publish()

    def _problem(self) -> str:
        return self._player.problem or self._file_problem

    def _publish(self) -> None:
        """Whatever has changed."""
        problem = self._problem()
        for publisher, message in (
            (self._statuses, status_message(self._expression, problem)),
            (self._questions, question_message(self._expression)),
        ):
            if message != self._published.get(publisher):
                publisher.publish(message)
                self._published[publisher] = message
        if problem != self._logged_problem:
            self._logged_problem = problem
            if problem:
                self.get_logger().warning(f"{problem}; trying again")
            else:
                self.get_logger().info(f"playing through {self._player.output_name}")
