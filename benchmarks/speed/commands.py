"""From a sentence to a force, and from each kind of stop to zero, over DDS.

Times are between the publishers' own DDS stamps, so this process's waiting plays no part.
"""

import signal
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from nonverbal_hri.action import ApplyForce
from nonverbal_hri.srv import GenerateForce
from rclpy.action import ActionClient
from std_msgs.msg import Bool, Empty, String

from benchmarks.speed.row import Row, median_ms
from force_language.ros.messages import wrench_array
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import Sandbox, sandbox
from nonverbal_common.ros.topics import MatchedSubscription

AS_DEPLOYED = {"ROS_PYTHON_CHECK_FIELDS": "0"}
REPEATS = 20
PUSH = "quickly forward for ten seconds"
LONG_SENTENCE = (
    "um please push the tray very gently and slowly to the left for three seconds thanks"
)


class Wire:
    def __init__(self, ros: Sandbox, topic: str) -> None:
        self._ros = ros
        self._input = MatchedSubscription(
            ros.node, topic, ["geometry_msgs/msg/WrenchStamped"], depth=5000
        )

    def ms_until(self, send: Callable[[], object], *, pushing: bool) -> float:
        """From sending to the first wrench that is, or is not, a push."""

        def sent_at() -> list[float]:
            taken = self._input.take()
            return [
                sent
                for message, sent, *_ in taken
                if sent > began and wrench_array(message).any() == pushing
            ]

        began = time.time()
        send()
        return 1000 * (self._ros.until(sent_at)[0] - began)


def measure(folder: Path) -> Iterator[Row]:
    with sandbox(folder) as ros:
        wire, controller = Wire(ros, "wrench_command"), Wire(ros, "wrench_reference")
        command = ros.node.create_publisher(String, "command", 100)
        stop = ros.node.create_publisher(Empty, "stop", 1)
        estop = ros.node.create_publisher(Bool, "emergency_stop", LATCHED)
        estop.publish(Bool(data=False))
        client = ActionClient(ros.node, ApplyForce, "apply_force")
        sender = ros.start("phrase_to_force", env=AS_DEPLOYED)
        ros.start("wrench_watchdog", env=AS_DEPLOYED)
        ros.until(client.server_is_ready)
        for node in ("phrase_to_force", "wrench_watchdog"):
            ros.meet(node)

        def say(*texts: str) -> Callable[[], object]:
            return lambda: [command.publish(String(data=text)) for text in texts]

        def goal(text: str) -> Callable[[], object]:
            return lambda: client.send_goal_async(ApplyForce.Goal(text=text))

        def times(start: Callable[[], object], end: Callable[[], object]) -> np.ndarray:
            rows = []
            for count in range(REPEATS):
                estop.publish(Bool(data=False))
                ros.spin(0.05)
                started = wire.ms_until(start, pushing=True)
                ros.spin(0.1 + count * 0.01 / REPEATS)  # at every phase of the stream's period
                rows.append((started, wire.ms_until(end, pushing=False)))
            return np.array(rows).T

        def press() -> None:
            estop.publish(Bool(data=True))

        for text in ("quickly left", PUSH):
            ms = median_ms(
                lambda text=text: ros.call(GenerateForce, "generate_force", text=text), 21
            )
            yield Row(f'generate_force "{text}"', "service", ms, "ms")
        for interface, start, what, end in (
            ("topic", say(PUSH), "a stop word", say("stop")),
            ("action", goal(PUSH), "a stop word", goal("stop")),
            ("", say(PUSH), "a stop word behind 30 sentences", say(*[LONG_SENTENCE] * 30, "stop")),
            ("", say(PUSH), "`stop`", lambda: stop.publish(Empty())),
            ("", say(PUSH), "the e-stop", press),
        ):
            started, stopped = times(start, end)
            if interface:
                yield Row("from a request to its first force", interface, np.median(started), "ms")
            work = f"from {what} to zero, slowest of {REPEATS}"
            yield Row(work, interface or "topic", stopped.max(), "ms", at_most=50)

        estop.publish(Bool(data=False))
        ros.spin(0.05)
        ms = controller.ms_until(say(PUSH), pushing=True)
        yield Row("from a request to a force behind the watchdog", "topic", ms, "ms")
        ros.spin(0.3)
        ms = controller.ms_until(lambda: sender.stop(signal.SIGKILL), pushing=False)
        yield Row("from killing the sender to zero", "topic", ms, "ms", at_most=100)
