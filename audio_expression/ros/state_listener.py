"""`robot_state`, heard from every kind of publisher."""

from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import String

from nonverbal_common.ros.topics import STATE, MatchedSubscription

MAX_STATE_LENGTH = 100
LOOKS_BEFORE_SILENCE = 2
"""More than one, because a first message can arrive before its publisher is listed."""
LOOKS_BEFORE_WARNING = 20


class StateListener:
    """Calls `on_state` with each state, at least once, and with "" when its last publisher goes."""

    def __init__(self, node: Node, on_state: Callable[[str], None]) -> None:
        self._node, self._on_state = node, on_state
        self.problem = ""
        self._looks_alone = 0
        # A depth of 1, so that no subscription lags behind another with an older state.
        self._input = MatchedSubscription(
            node, "robot_state", ["std_msgs/msg/String"], self._hear, qos=STATE, depth=1
        )

    def look_for_publishers(self) -> None:
        self._input.match()
        alone = not self._input.publishers
        self._looks_alone = self._looks_alone + 1 if alone else 0
        if self._looks_alone == LOOKS_BEFORE_SILENCE:
            self._on_state("")
        self.problem = f"nobody publishes a std_msgs/String on {self._input.topic}" if alone else ""
        if self._looks_alone == LOOKS_BEFORE_WARNING:
            self._node.get_logger().warning(self.problem)

    def _hear(self, message: String) -> None:
        self._looks_alone = 0
        self._on_state(message.data.strip()[:MAX_STATE_LENGTH])
