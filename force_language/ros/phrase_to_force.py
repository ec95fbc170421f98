"""Text in, force out: as a profile from a service, or as a stream of wrenches from an action."""

import time
from typing import Any

from nonverbal_hri.action import ApplyForce
from nonverbal_hri.srv import GenerateForce
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup

from force_language.models.translator import load_model
from force_language.ros.generator import Generator
from force_language.ros.messages import vector
from force_language.ros.settings import PhraseToForceSettings
from force_language.ros.wrench_stream import WrenchStream
from nonverbal_common.errors import NonverbalError
from nonverbal_common.interlock import Position
from nonverbal_common.ros.interlock import Interlock
from nonverbal_common.ros.node import Health, SuiteNode

LAST_RESULT_TIME = 0.2
ESTOP_SEARCH = 4.0  # DDS can take 3 s to discover a publisher that was there all along


class PhraseToForce(SuiteNode[PhraseToForceSettings]):
    def __init__(self) -> None:
        super().__init__("phrase_to_force", PhraseToForceSettings)
        self._generator = Generator(self, self.settings)
        self._stream = WrenchStream(self)
        self._interlock = Interlock(self, self.settings.estop_topic, on_block=self._call_off)
        self._closing = False
        self._goal: Any = None
        self._called_off = ""
        self._stop_asked = self.create_guard_condition(self._wind_down)

        # Reentrant, so that a coroutine that waits holds up no other call.
        self._waiting = ReentrantCallbackGroup()
        self.create_service(
            GenerateForce, "generate_force", self._generate, callback_group=self._waiting
        )
        # An emergency stop that is already on must be heard before the first goal.
        self._opening = self.every(0.05, self._offer_action)
        self._opens_at = time.monotonic() + ESTOP_SEARCH

    def health(self) -> Health:
        values = {
            "applying": self._goal is not None,
            "emergency stop": self._interlock.estop.value,
            "frame": self.settings.frame,
            "command frame": self._stream.frame,
            "profile": self.settings.person,
        }
        return Health(self._obstacle(), values)

    def reconfigure(self, settings: PhraseToForceSettings) -> None:
        if self._goal is not None:
            raise NonverbalError("settings cannot change while a force is being applied")
        if settings.person != self.settings.person or settings == self.settings:
            # Set to the same name again, a profile that was calibrated anew is read anew.
            self._generator.model = load_model(settings.model, settings.person)

    def stop(self) -> None:
        self._stop_asked.trigger()

    def close(self) -> None:
        self._stream.close()
        self._generator.close()

    def _offer_action(self) -> None:
        if self._interlock.estop == Position.UNKNOWN and time.monotonic() < self._opens_at:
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
            profile = await self._generator.generate(request.text, self.settings)
        except NonverbalError as error:
            response.message = str(error)
            return response
        response.success, response.phrase = True, profile.phrase
        response.frame_id, response.limits_reached = self.settings.frame, profile.limits_reached
        response.t, response.force = profile.t.tolist(), [vector(row) for row in profile.force]
        return response

    async def _apply(self, goal: Any) -> Any:
        result = ApplyForce.Result()
        try:
            await self._carry_out(goal, result)
        except NonverbalError as error:
            result.message = str(error)
            self.get_logger().warning(f"{goal.request.text!r:.80}: {error}")
            goal.abort()
        else:
            result.success = not goal.is_cancel_requested
            result.message = "" if result.success else "cancelled"
            (goal.succeed if result.success else goal.canceled)()
        return result

    async def _carry_out(self, goal: Any, result: Any) -> None:
        if self._goal is not None:
            raise NonverbalError("another force is being applied: cancel it, or wait for its end")
        if obstacle := self._obstacle():
            raise NonverbalError(obstacle)
        self._goal, self._called_off = goal, ""
        try:
            profile = await self._generator.generate(goal.request.text, self.settings)
            result.phrase, result.limits_reached = profile.phrase, profile.limits_reached
            if self._called_off:  # while a rare word was being looked up
                raise NonverbalError(self._called_off)
            await self._stream.play(profile, goal)
        finally:
            self._goal = None

    def _obstacle(self) -> str:
        if self._closing:
            return "the node is shutting down"
        return self._interlock.blocked()

    def _call_off(self, reason: str) -> None:
        self._called_off = reason
        self._stream.halt(self._called_off)

    def _wind_down(self) -> None:
        """Zero goes out now; the node spins a moment longer, for a goal's result to follow."""
        self._closing = True
        self._call_off(self._obstacle())
        if self._goal is None:
            super().stop()
        else:
            self.every(LAST_RESULT_TIME, super().stop)
