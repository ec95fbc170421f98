"""From a wrench to `cmd_vel`: the law and the node. `force_nodes` times the whole chain."""

import itertools
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from geometry_msgs.msg import Twist, WrenchStamped

from benchmarks.speed.row import Row, median_ms
from force_language.motion.guidance import Guide, GuideSettings
from force_language.ros.messages import stamp, vector
from nonverbal_common.ros.sandbox import Sandbox, sandbox

TRIALS, RATE_HZ = 200, 100
REST = 1.5  # s, for `guide` to arm
MARK = 0.003  # rad/s: how much a marked sample must change the turn in one step

# The least that any Python node could take, with the same hop in and the same hop out.
RELAY = """
import rclpy, signal
from geometry_msgs.msg import Twist, WrenchStamped
signal.signal(signal.SIGINT, signal.SIG_DFL)
rclpy.init(signal_handler_options=rclpy.signals.SignalHandlerOptions.NO)
node = rclpy.create_node("guide")
output = node.create_publisher(Twist, "cmd_vel", 10)
def relay(message):
    twist = Twist()
    twist.linear.x, twist.angular.z = message.wrench.force.x, message.wrench.torque.z
    output.publish(twist)
node.create_subscription(WrenchStamped, "human_wrench", relay, 10)
rclpy.spin(node)
"""


def latencies_ms(ros: Sandbox) -> list[float]:
    """During a steady push, the time from the first sample of a brief twist to the turn."""
    sensor = ros.node.create_publisher(WrenchStamped, "human_wrench", 100)
    turns: list[tuple[float, float]] = []
    ros.node.create_subscription(
        Twist, "cmd_vel", lambda twist: turns.append((time.perf_counter(), twist.angular.z)), 100
    )
    ros.meet("guide")
    ros.until(sensor.get_subscription_count)
    rng, marks, began = np.random.default_rng(0), {}, time.perf_counter()
    for sample in itertools.count():
        t = sample / RATE_HZ
        ros.spin(began + t - time.perf_counter())
        trial, phase = divmod(t - REST - 1, 0.113)  # out of step with any node's timer
        if trial >= TRIALS:
            break
        message = WrenchStamped()
        message.header.stamp = stamp(time.time())
        push = 15 * (t > REST) * (1 + 0.1 * math.sin(4 * t))
        message.wrench.force = vector(rng.normal(0, 0.1, 3) + np.array([push, 0, 0]))
        if trial >= 0 and phase < 0.03:
            message.wrench.torque.z = 1.5 * (-1) ** int(trial)
            marks.setdefault(int(trial), time.perf_counter())
        sensor.publish(message)
    arrived, turn = np.array(turns).T
    change = np.diff(turn, prepend=0)
    answers = {
        trial: arrived[(arrived > sent) & (change * (-1) ** trial > MARK)]
        for trial, sent in marks.items()
    }
    return [1000 * (answers[trial].min(initial=math.inf) - marks[trial]) for trial in marks]


def measure(folder: Path) -> Iterator[Row]:
    guide, clock = Guide(GuideSettings()), itertools.count(0, 0.01)

    def second_of(newtons: float) -> None:
        for now in itertools.islice(clock, 100):
            guide.feel(np.array([newtons, newtons / 3, 0, 0, 0, 0]), now)
            guide.step(now)

    median_ms(lambda: second_of(0))
    yield Row("a wrench to a velocity", "Python", median_ms(lambda: second_of(20)) / 100, "ms")

    with sandbox(folder) as ros:
        ros.run([sys.executable, "-c", RELAY])
        relay = np.percentile(latencies_ms(ros), 99)
    with sandbox(folder) as ros:
        ros.start("guide", estop_topic="")
        slowest = np.percentile(latencies_ms(ros), 99)
    work = "`human_wrench` at 100 Hz to `cmd_vel`, 99th percentile"
    yield Row(work, "node", slowest, "ms", relay, "a bare relay")
