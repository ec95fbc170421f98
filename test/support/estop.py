"""E-stop buttons for tests."""

import sys

from std_msgs.msg import Bool

from nonverbal_common.ros.node import LATCHED

REPEATING = """
import signal, sys, time, rclpy
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
signal.signal(signal.SIGINT, signal.SIG_DFL)
rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
button = rclpy.create_node("button").create_publisher(Bool, sys.argv[1], qos_profile_sensor_data)
while True:
    button.publish(Bool(data=sys.argv[2] == "True"))
    time.sleep(0.1)
"""


def released_estop(ros, topic="emergency_stop"):
    """A latched publisher that has said False."""
    button = ros.node.create_publisher(Bool, topic, LATCHED)
    button.publish(Bool(data=False))
    return button


def start_repeating(ros, topic="emergency_stop", value=False, env=None):
    """A process that says the same ten times a second, best effort, as a Jackal's driver does."""
    return ros.run([sys.executable, "-c", REPEATING, topic, str(value)], env=env)
