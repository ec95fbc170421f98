"""A force profile on the wire, in the frame that a controller wants."""

import time
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.action import ApplyForce
from rclpy.duration import Duration
from rclpy.task import Future

from force_language.motion.playback import Playback
from force_language.motion.profile import ForceProfile
from force_language.ros.messages import stamp, vector
from force_language.ros.settings import PhraseToForceSettings
from force_language.ros.transform_listener import TransformListener
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import SuiteNode

ZERO = np.zeros(3)
FINAL_ZEROS = 3  # a best-effort controller may miss one
FEEDBACK_PERIOD = 0.05


class WrenchStream:
    def __init__(self, node: SuiteNode[PhraseToForceSettings]) -> None:
        self._node, settings = node, node.settings
        self.frame = settings.command_frame or settings.frame
        self._output = node.create_publisher(WrenchStamped, "wrench_command", 10)
        self._tf = None
        if self.frame != settings.frame:
            self._tf = TransformListener(node, settings)
            node.every(0.1, self._hear_transforms)
        # On the steady clock, so that a watchdog is fed however slowly simulated time runs.
        self._timer = node.every(1 / settings.rate, self._wake)
        self._timer.cancel()
        self._tick: Future | None = None
        self._halted = ""

    async def play(self, profile: ForceProfile, goal: Any) -> None:
        """Returns on a zero wrench, or raises after one."""
        settings = self._node.settings
        playback = Playback(profile, settings, 1 / settings.rate)
        self._halted = ""
        self._rotation()  # with no transform, refuse before anything is sent
        self._timer.reset()
        before, next_feedback = self._node.now(), 0.0
        try:
            self._send(ZERO, before)
            while not playback.done:
                await self._next_tick()
                if goal.is_cancel_requested:
                    playback.release()
                now = self._node.now()
                paused = now == before  # simulated time; a cancelled force must end all the same
                elapsed = 1 / settings.rate if paused and playback.released else now - before
                force, before = playback.advance(elapsed), now
                self._send(self._rotation() @ force, now)
                if time.monotonic() >= next_feedback:
                    next_feedback = time.monotonic() + FEEDBACK_PERIOD
                    goal.publish_feedback(
                        ApplyForce.Feedback(progress=playback.progress, force=vector(force))
                    )
        finally:
            self._timer.cancel()
            self._tick = None
            self._send_zeros()

    def halt(self, reason: str) -> None:
        """Zero at once, whatever the rate limit; `play` then raises the reason."""
        if self._tick is not None:
            self._send(ZERO, self._node.now())
            self._halted = reason

    def close(self) -> None:
        if self._tick is not None:
            self._send_zeros()
        self._output.wait_for_all_acked(Duration(seconds=0.5))

    async def _next_tick(self) -> None:
        self._tick = Future(executor=self._node.executor)
        await self._tick
        if self._halted:
            raise NonverbalError(self._halted)

    def _wake(self) -> None:
        if self._tick is not None and not self._tick.done():
            self._tick.set_result(True)

    def _hear_transforms(self) -> None:
        if self._tf is not None:
            self._tf.update(lambda sent: np.full_like(sent, self._node.now()))

    def _rotation(self) -> Array:
        if self._tf is None:
            return np.eye(3)
        self._hear_transforms()
        now = np.array([self._node.now()])
        return self._tf.transforms.rotations(self.frame, self._node.settings.frame, now)[0]

    def _send_zeros(self) -> None:
        for _ in range(FINAL_ZEROS):
            self._send(ZERO, self._node.now())

    def _send(self, force: Array, now: float) -> None:
        message = WrenchStamped()
        message.header.stamp, message.header.frame_id = stamp(now), self.frame
        message.wrench.force = vector(force)
        self._output.publish(message)
