"""`robot_state`, heard from every kind of publisher."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

TOPIC = "robot_state"
MAX_STATE_LENGTH = 100
LOOKS_BEFORE_SILENCE = 2
"""More than one, because a first message can arrive before its publisher is listed."""
LOOKS_BEFORE_WARNING = 20


class StateListener:
    """Calls `on_state` with each state, at least once, and with "" when its last publisher goes.

    No one subscription both gets a latched publisher's last state and matches an unlatched or a
    best-effort one. So each kind of publisher gets its own, and only once one is there: before
    that, it would make publishers of the other kinds warn of incompatible QoS.
    """

    def __init__(self, node: Node, on_state: Callable[[str], None]) -> None:
        self._node, self._on_state = node, on_state
        self._kinds: set[tuple[ReliabilityPolicy, DurabilityPolicy]] = set()
        self.problem = ""
        self._looks_alone = 0
        self._topic = self._subscribe(ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)

    def look_for_publishers(self) -> None:
        everyone = self._node.get_publishers_info_by_topic(self._topic)
        publishers = [found for found in everyone if found.topic_type == "std_msgs/msg/String"]
        for publisher in publishers:
            kind = publisher.qos_profile.reliability, publisher.qos_profile.durability
            if kind not in self._kinds:
                self._subscribe(*kind)
        self._looks_alone = 0 if publishers else self._looks_alone + 1
        if self._looks_alone == LOOKS_BEFORE_SILENCE:
            self._on_state("")
        self.problem = "" if publishers else f"nobody publishes a std_msgs/String on {self._topic}"
        if self._looks_alone == LOOKS_BEFORE_WARNING:
            self._node.get_logger().warning(self.problem)

    def _subscribe(self, reliability: ReliabilityPolicy, durability: DurabilityPolicy) -> str:
        self._kinds.add((reliability, durability))
        # A depth of 1, so that no subscription lags behind another with an older state.
        qos = QoSProfile(depth=1, reliability=reliability, durability=durability)
        return self._node.create_subscription(String, TOPIC, self._hear, qos).topic_name

    def _hear(self, message: String) -> None:
        self._looks_alone = 0
        self._on_state(message.data.strip()[:MAX_STATE_LENGTH])
