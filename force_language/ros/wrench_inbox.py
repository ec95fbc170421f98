"""A force topic, whichever type its driver sends."""

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node

from force_language.recordings.wrenches import FORCE_TYPES
from force_language.ros.inbox import BEST_EFFORT, RELIABLE, Batch, Inbox
from nonverbal_common.ros.topics import matching_qos, message_class

USUAL_TYPE = "geometry_msgs/msg/WrenchStamped"


class WrenchInbox:
    """Listens for the usual type from the start, and changes over if the publisher has another.

    A live sensor is read best effort: waiting for a resend would stall the stream for longer than
    the lost sample is worth. `lossless` reads a reliable publisher reliably, for fast replay.
    """

    def __init__(self, node: Node, topic: str, *, lossless: bool) -> None:
        self.topic = node.resolve_topic_name(topic)
        self.type_name = USUAL_TYPE
        self.published = False
        self.wrong_type = ""
        self._node, self._topic, self._lossless = node, topic, lossless
        self._inbox = Inbox(node, WrenchStamped, topic, RELIABLE if lossless else BEST_EFFORT)

    @property
    def lost(self) -> int:
        return self._inbox.lost

    def take(self) -> Batch:
        return self._inbox.take()

    def match_publishers(self) -> None:
        """Call this while nothing arrives."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        usable = [publisher for publisher in publishers if publisher.topic_type in FORCE_TYPES]
        self.published = bool(publishers)
        self.wrong_type = publishers[0].topic_type if publishers and not usable else ""
        if not usable:
            return
        reliable = matching_qos(usable, depth=1).reliability == RELIABLE.reliability
        qos = RELIABLE if self._lossless and reliable else BEST_EFFORT
        types = [publisher.topic_type for publisher in usable]
        if self.type_name not in types or qos is not self._inbox.qos:
            self._inbox.close()
            self.type_name = types[0]
            self._inbox = Inbox(self._node, message_class(self.type_name), self._topic, qos)

    def others(self) -> list[str]:
        """The other force sensors' topics that are being published."""
        return [
            name
            for name, types in self._node.get_topic_names_and_types()
            if name != self.topic
            and not name.endswith(("wrench_command", "wrench_reference"))
            and any(kind in FORCE_TYPES for kind in types)
            and self._node.count_publishers(name)
        ]
