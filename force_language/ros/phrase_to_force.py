"""Text in, force out: as a profile from a service, or as wrenches for a goal or a sentence."""

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import Any

from nonverbal_hri.action import ApplyForce
from nonverbal_hri.srv import GenerateForce
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import String

from force_language.language.dialogue import Dialogue
from force_language.models.translator import load_model
from force_language.motion.profile import ForceProfile
from force_language.ros.generator import Generator
from force_language.ros.messages import vector
from force_language.ros.settings import PhraseToForceSettings
from force_language.ros.wrench_stream import WrenchStream
from nonverbal_common.errors import NonverbalError
from nonverbal_common.interlock import Position
from nonverbal_common.ros.interlock import Interlock, StopTopic
from nonverbal_common.ros.node import Health, SuiteNode
from nonverbal_common.ros.topics import MatchedSubscription, Received

FEEDBACK_PERIOD = 0.05  # s
LAST_RESULT_TIME = 0.2  # s
ESTOP_SEARCH = 4.0  # s; DDS can take 3 s to discover a publisher that was there all along
MAX_WAITING = 100  # sentences
MAX_SENTENCE_AGE = 2.0  # s; DDS holds a message back while its link is down
CLOSING = "the node is shutting down"
ESTOP_LABELS = {
    Position.GO: "released",
    Position.STOP: "on",
    Position.UNKNOWN: "unknown",
    None: "none",
}


@dataclass
class Run:
    """A request that is being played."""

    text: str
    goal: Any
    """None for a sentence from `command`."""
    outcome: Future
    """Why it ended early, or "" if it was played to its end."""
    feedback_at: float = -math.inf


class PhraseToForce(SuiteNode[PhraseToForceSettings]):
    def __init__(self) -> None:
        super().__init__("phrase_to_force", PhraseToForceSettings)
        self._generator = Generator(self, self.settings)
        self._dialogue = Dialogue(self.settings.words, self._generator.model.modifiers)
        self._stream = WrenchStream(self, self._tick)
        self._interlock = Interlock(self, self.settings.estop_topic, on_block=self._on_block)
        self._run: Run | None = None
        self._endings, self._last_ending = 0, ""
        self._closing = False
        self._close_asked = self.create_guard_condition(self._wind_down)

        # Reentrant, so that a coroutine that waits holds up no other call.
        self._waiting = ReentrantCallbackGroup()
        self._replies = self.create_publisher(String, "command/reply", MAX_WAITING)
        self._cues = self.create_publisher(String, "cue", 10)
        self._stop = StopTopic(self, self._on_stop)
        self._sentences: deque[Received] = deque(maxlen=MAX_WAITING)
        self._sentence_waits = self.create_guard_condition(self._next_sentence, self._waiting)
        self._command = MatchedSubscription(
            self, "command", ["std_msgs/msg/String"], on_arrival=self._hear, depth=MAX_WAITING
        )
        self.create_service(
            GenerateForce, "generate_force", self._generate, callback_group=self._waiting
        )
        # Or a client that waits for the action would be refused before the e-stop is discovered.
        self._opens_at = time.monotonic() + ESTOP_SEARCH
        self._opening = self.every(0.05, self._offer_action)
        # rclpy takes long over a process's first line, which must not be a request's.
        self.get_logger().info(f"taking sentences on {self._command.topic}")

    def health(self) -> Health:
        problem = self._obstacle() or self._command.problem
        values = {
            "applying": self._run is not None,
            "emergency stop": ESTOP_LABELS[self._interlock.position],
            "frame": self.settings.frame,
            "command frame": self._stream.frame,
            "profile": self.settings.person,
        }
        return Health(problem, values)

    def reconfigure(self, settings: PhraseToForceSettings) -> None:
        if self._run is not None:
            raise NonverbalError("settings cannot change while a force is being applied")
        if settings.person != self.settings.person or settings == self.settings:
            # Set to the same name again, a profile that was calibrated anew is read anew.
            self._generator.model = load_model(settings.model, settings.person)
            self._dialogue.forget()
        self._end("the settings changed")

    def on_error(self) -> None:
        self._halt("the node had an error: see its log")

    def stop(self) -> None:
        self._close_asked.trigger()

    def close(self) -> None:
        self._stream.close()
        self._generator.close()

    def _offer_action(self) -> None:
        if self._interlock.position == Position.UNKNOWN and time.monotonic() < self._opens_at:
            return
        self._opening.cancel()
        # Every goal is accepted, because only a result can tell its sender why it is refused.
        self._action = ActionServer(
            self,
            ApplyForce,
            "apply_force",
            self._apply,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=self._waiting,
        )

    async def _generate(self, request: Any, response: Any) -> Any:
        try:
            asked = self._dialogue.read(request.text)
            profile = await self._generator.generate(asked, self.settings)
        except NonverbalError as error:
            response.message = str(error)
            return response
        response.success, response.phrase = True, profile.phrase
        response.frame_id, response.limits_reached = self.settings.frame, profile.limits_reached
        response.t, response.force = profile.t.tolist(), [*map(vector, profile.force)]
        response.torque = [*map(vector, profile.torque)]
        return response

    async def _apply(self, goal: Any) -> Any:
        text, result = goal.request.text, ApplyForce.Result()
        if self._dialogue.is_stop(text):
            self._obey_stop_word(text)
            result.success, result.message = True, "stopped"
        else:
            try:
                profile, run = await self._begin(text, goal)
                result.phrase, result.limits_reached = profile.phrase, profile.limits_reached
                result.message = await run.outcome
            except NonverbalError as error:
                result.message = str(error)
                self._answer(text, "refused", error)
            result.success = not result.message
        if result.success:
            goal.succeed()
        else:
            (goal.canceled if goal.is_cancel_requested else goal.abort)()
        return result

    def _hear(self) -> None:
        """The whole queue is read at once, so that no stop word waits behind other sentences."""
        for sentence in self._command.take():
            if self._dialogue.is_stop(sentence.message.data):
                self._obey_stop_word(sentence.message.data)
            else:
                self._sentences.append(sentence)
        self._sentence_waits.trigger()

    async def _next_sentence(self) -> None:
        if not self._sentences:
            return
        sentence = self._sentences.popleft()
        self._sentence_waits.trigger()
        try:
            if (age := time.time() - sentence.sent) > MAX_SENTENCE_AGE:
                raise NonverbalError(
                    f"it was sent {age:.0f} s ago: the link was down, or the two computers' clocks"
                    " are not synchronised"
                )
            await self._begin(sentence.message.data, None)
        except NonverbalError as error:
            self._answer(sentence.message.data, "refused", error)

    async def _begin(self, text: str, goal: Any) -> tuple[ForceProfile, Run]:
        """Start playing a request in place of the running one, or raise and leave that alone."""
        if obstacle := self._obstacle():
            raise NonverbalError(obstacle)
        request, endings = self._dialogue.hear(text, time.monotonic()), self._endings
        profile = await self._generator.generate(request, self.settings)
        if self._endings != endings:  # while a rare word was being looked up
            raise NonverbalError(self._last_ending)
        if goal and goal.is_cancel_requested:
            raise NonverbalError("cancelled")
        self._stream.start(profile)
        self._end("a newer request took over")
        self._run = Run(text, goal, Future(executor=self.executor))
        self._dialogue.started(request, profile, time.monotonic())
        self._answer(text, "understood", profile.summary)
        return profile, self._run

    def _tick(self) -> None:
        if self._obstacle() or self._run is None or self._stream.playback is None:
            return  # the interlock has ended it
        run, playback = self._run, self._stream.playback
        if run.goal and run.goal.is_cancel_requested:
            playback.release()
        try:
            self._stream.step(playback)
        except NonverbalError as error:
            self._halt(str(error))
            return
        if playback.done:
            self._stream.halt()
            self._dialogue.ended(time.monotonic())
            self._finish("cancelled" if playback.released else "")
        elif run.goal and time.monotonic() >= run.feedback_at + FEEDBACK_PERIOD:
            run.feedback_at = time.monotonic()
            force, torque = map(vector, playback.wrench.reshape(2, 3))
            feedback = ApplyForce.Feedback(progress=playback.progress, force=force, torque=torque)
            run.goal.publish_feedback(feedback)

    def _obstacle(self) -> str:
        return CLOSING if self._closing else self._interlock.blocked()

    def _on_block(self, reason: str) -> None:
        self._halt(reason)
        self._dialogue.forget()

    def _on_stop(self) -> None:
        # Those that arrived with it may have been sent before it.
        self._sentences.extend(self._command.take())
        if self._run is None:
            self._cues.publish(String(data="stopped"))
        self._halt("a message on `stop` ended it")

    def _obey_stop_word(self, text: str) -> None:
        self._stream.halt()
        self._stop.send()
        self._halt("a stop word ended it", tell=False)
        self._answer(text, "stopped", "all motion has been told to end")

    def _halt(self, reason: str, *, tell: bool = True) -> None:
        """Zero at once. Nothing that was asked for before now will be played."""
        self._stream.halt()
        self._dialogue.ended(time.monotonic())
        if dropped := [f"{sentence.message.data!r:.200}" for sentence in self._sentences]:
            self._sentences.clear()
            for _ in dropped:
                self._replies.publish(String(data=f"refused: {reason}"))
            self.get_logger().info(f"{', '.join(dropped)} refused: {reason}")
        if self._run is not None and tell:
            self._reply("stopped", reason)
        self._end(reason)

    def _end(self, reason: str) -> None:
        """End the running request, and call off those that wait for the language model."""
        self._endings, self._last_ending = self._endings + 1, reason
        self._finish(reason)

    def _finish(self, outcome: str) -> None:
        if (run := self._run) is not None:
            self._run = None
            run.outcome.set_result(outcome)
            self.get_logger().info(f"{run.text!r:.200} ended: {outcome or 'played in full'}")

    def _answer(self, text: str, cue: str, detail: object) -> None:
        self._reply(cue, detail)
        self.get_logger().info(f"{text!r:.200} {cue}: {detail}")

    def _reply(self, cue: str, detail: object) -> None:
        self._replies.publish(String(data=f"{cue}: {detail}"))
        self._cues.publish(String(data=cue))

    def _wind_down(self) -> None:
        """Zero goes out now; the node spins a moment longer, for a goal's result to follow."""
        self._closing, was_running = True, self._run is not None
        self._halt(CLOSING)
        if was_running:
            self.every(LAST_RESULT_TIME, super().stop)
        else:
            super().stop()
