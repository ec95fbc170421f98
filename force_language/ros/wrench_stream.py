"""A force profile on the wire, in the frame that a controller wants."""

from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.duration import Duration
from std_msgs.msg import Header

from force_language.motion.playback import ZERO, Playback
from force_language.motion.profile import ForceProfile
from force_language.ros.messages import stamp, wrench_array, wrench_message
from force_language.ros.settings import PhraseToForceSettings
from force_language.ros.transform_listener import TransformListener
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import SuiteNode
from nonverbal_common.ros.topics import SENSOR, MatchedSubscription

FINAL_ZEROS = 3  # a best-effort controller may miss one
MAX_TRANSFORM_AGE = 0.4  # s


class WrenchStream:
    """While a profile plays, `on_tick` is called at the rate, and should call `step` or `halt`."""

    def __init__(self, node: SuiteNode[PhraseToForceSettings], on_tick: Callable[[], None]) -> None:
        self._node, settings = node, node.settings
        self.frame = settings.command_frame or settings.frame
        self.playback: Playback | None = None
        self._output = node.create_publisher(WrenchStamped, "wrench_command", 10)
        self._human = MatchedSubscription(
            node, "human_wrench", ["geometry_msgs/msg/WrenchStamped"], qos=SENSOR, depth=10
        )
        self._tf = None
        if self.frame != settings.frame:
            self._tf = TransformListener(node, settings)
            node.every(0.1, self._hear_transforms)
        # On the steady clock, so that a watchdog is fed however slowly simulated time runs.
        self._timer = node.every(1 / settings.rate, on_tick)
        self._timer.cancel()
        self._stepped_at = 0.0

    def start(self, profile: ForceProfile) -> None:
        """Begin from zero, or take over from the profile that is playing."""
        settings = self._node.settings
        self._rotation()  # with no transform, refuse before anything is sent
        running = self.playback
        self.playback = Playback(
            profile, settings, 1 / settings.rate, running.wrench if running else ZERO
        )
        if running is None:
            self._human.take()  # from before the request
            self._stepped_at = self._node.now()
            self._send(ZERO)
            self._timer.reset()

    def step(self, playback: Playback) -> None:
        """Send the next wrench, or raise the reason not to."""
        settings, now = self._node.settings, self._node.now()
        for human, *_ in self._human.take():
            # Spot puts its name before every frame.
            frames = {name.split("/")[-1] for name in (human.header.frame_id, settings.frame)}
            same_axes = len(frames - {""}) < 2
            playback.feel(wrench_array(human), settings.resist_force, same_axes=same_axes)
        if playback.resisted:
            raise NonverbalError(f"the person resisted with over {settings.resist_force:g} N")
        elapsed, self._stepped_at = now - self._stepped_at, now
        if playback.released and not elapsed:  # it must end while simulated time is paused, too
            elapsed = 1 / settings.rate
        self._send((playback.advance(elapsed).reshape(2, 3) @ self._rotation().T).ravel())

    def halt(self) -> None:
        """Zero at once, whatever the rate limit, and then silence."""
        if self.playback is not None:
            self.playback = None
            self._timer.cancel()
            self._stepped_at = self._node.now()
            for _ in range(FINAL_ZEROS):
                self._send(ZERO)

    def close(self) -> None:
        self.halt()
        self._output.wait_for_all_acked(Duration(seconds=0.5))

    def _hear_transforms(self) -> None:
        if self._tf is not None:
            self._tf.update(lambda sent: np.full_like(sent, self._node.now()))

    def _rotation(self) -> Array:
        if self._tf is None:
            return np.eye(3)
        self._hear_transforms()
        transforms, source, now = self._tf.transforms, self._node.settings.frame, self._node.now()
        if (age := transforms.age(self.frame, source, now)) > MAX_TRANSFORM_AGE:
            raise NonverbalError(f"the transform from {source} to {self.frame} is {age:.1f} s old")
        return transforms.rotations(self.frame, source, np.array([now]))[0]

    def _send(self, wrench: Array) -> None:
        header = Header(stamp=stamp(self._stepped_at), frame_id=self.frame)
        self._output.publish(wrench_message(wrench, header))
