"""E-stop buttons for tests."""

from std_msgs.msg import Bool

from nonverbal_common.ros.node import LATCHED


def released_estop(ros, topic="emergency_stop"):
    """A latched publisher that has said False."""
    button = ros.node.create_publisher(Bool, topic, LATCHED)
    button.publish(Bool(data=False))
    return button
