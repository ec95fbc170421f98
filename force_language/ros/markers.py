"""The force as an arrow and its phrase as a label, for RViz."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from nonverbal_common.arrays import Array

METRES_PER_NEWTON = 0.02
ORANGE = ColorRGBA(r=1.0, g=0.55, b=0.1, a=1.0)
WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)


class Markers:
    """They have no stamp, so RViz places them by its latest transform."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "force_markers", 10)

    @property
    def wanted(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def show_force(self, force: Array, frame: str) -> None:
        x, y, z = (METRES_PER_NEWTON * force).tolist()
        arrow = Marker(ns="force", type=Marker.ARROW, color=ORANGE, scale=Vector3(x=0.02, y=0.05))
        arrow.points = [Point(), Point(x=x, y=y, z=z)]
        self._publish(arrow, frame, seconds=1)

    def show_phrase(self, phrase: str, frame: str) -> None:
        label = Marker(ns="phrase", type=Marker.TEXT_VIEW_FACING, color=WHITE, text=phrase)
        label.pose.position.z, label.scale.z = 0.6, 0.12
        self._publish(label, frame, seconds=4)

    def _publish(self, marker: Marker, frame: str, seconds: int) -> None:
        marker.header, marker.frame_locked = Header(frame_id=frame), True
        marker.lifetime = Duration(sec=seconds)
        self._publisher.publish(MarkerArray(markers=[marker]))
