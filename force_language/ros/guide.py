"""The `guide` node: the person's wrench and a phrase's wrench in, a velocity out."""

import re
import time
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped, WrenchStamped
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy

from force_language.motion.guidance import Guide, GuideSettings
from force_language.ros.messages import age_of, vector, wrench_array
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.interlock import HOLD_TO_RUN, Interlock, StopTopic
from nonverbal_common.ros.node import Health, SuiteNode

PERIOD = 0.02  # s between velocities, unless the person's wrench comes faster
# Best effort matches every publisher, and never resends an old wrench once a link returns.
WRENCH_QOS = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
WATCHDOG = "wrench_watchdog"


class GuideNode(SuiteNode[GuideSettings]):
    """It runs on the steady clock, so that it brakes even if simulated time stands still."""

    def __init__(self) -> None:
        super().__init__("guide", GuideSettings)
        settings = self.settings
        self._output = self.create_publisher(
            TwistStamped if settings.stamped else Twist, settings.cmd_vel_topic, 10
        )
        if re.search(r"/platform/cmd_vel\w*$", self._output.topic_name):
            raise NonverbalError(f"{self._output.topic_name} skips the e-stop's lock: use cmd_vel")
        self._estop = Interlock(self, settings.estop_topic, on_block=self._halt)
        self._button = Interlock(self, settings.hold_topic, on_block=self._halt, kind=HOLD_TO_RUN)
        StopTopic(self, lambda: self._guide.stop("a stop was asked for", time.monotonic()))
        self.create_subscription(WrenchStamped, "human_wrench", self._on_touch, WRENCH_QOS)
        self._words = self.create_subscription(
            WrenchStamped, "wrench_command", self._on_word, WRENCH_QOS
        )
        self._moving = False
        self.get_logger().info(f"this node moves the robot, through {self._output.topic_name}")
        self._guide = Guide(settings, time.monotonic())
        self._state, self._problem, self._conflict = self._guide.state, "", ""
        self._timer = self.every(PERIOD, self._step)
        self.every(0.25, self._look_for_watchdog)

    def health(self) -> Health:
        guide, twist = self._guide, self._guide.law.twist
        problem = guide.blocked_by(time.monotonic())
        values = {
            "state": guide.state.value,
            "blocked_by": problem,
            "speed": round(float(np.linalg.norm(twist[:3])), 3),
            "turn_rate": round(float(twist[3]), 3),
            "damping": round(guide.law.damping.max()),
            "last_stop": guide.last_stop,
        }
        return Health(problem, values)

    def on_error(self) -> None:
        self._halt("the node met an error")

    def close(self) -> None:
        self._send(np.zeros(4))
        self._output.wait_for_all_acked(Duration(seconds=0.5))

    def _halt(self, cause: str) -> None:
        self._guide.halt(cause, time.monotonic())
        self._send(np.zeros(4))

    def _on_touch(self, message: WrenchStamped) -> None:
        self._pass_on(self._guide.feel, message)
        if self._moving or self._guide.pushed:
            self._step()

    def _on_word(self, message: WrenchStamped) -> None:
        self._pass_on(self._guide.command, message)

    def _pass_on(self, take: Callable[..., None], message: WrenchStamped) -> None:
        age = age_of(message.header, self.now())
        take(wrench_array(message), time.monotonic(), message.header.frame_id, age)

    def _step(self) -> None:
        self._timer.reset()
        interlock, button = self._estop.blocked() or self._conflict, self._button.blocked()
        guide, now = self._guide, time.monotonic()
        self._send(guide.step(now, interlock=interlock, button=button))
        state, problem = guide.state, guide.blocked_by(now)
        if problem != self._problem:
            self.get_logger().info(problem or "ready")
        if (state, problem) != (self._state, self._problem):
            self._state, self._problem = state, problem
            self.report_health()

    def _send(self, velocity: Array) -> None:
        """One zero ends a motion. More would hold a Jackal's mux, or keep Spot's lease."""
        was_moving, self._moving = self._moving, bool(velocity.any())
        if not (was_moving or self._moving):
            return
        message = Twist(linear=vector(velocity[:3]))
        message.angular.z = float(velocity[3])
        if self.settings.stamped:
            message = TwistStamped(twist=message)
            message.header.stamp = self.get_clock().now().to_msg()
            message.header.frame_id = self.settings.frame
        self._output.publish(message)

    def _look_for_watchdog(self) -> None:
        """An admittance controller and this node would each move the robot by the same wrench."""
        readers = self.get_subscriptions_info_by_topic(self._words.topic_name)
        beside = (WATCHDOG, self.get_namespace()) in self.get_node_names_and_namespaces()
        found = beside or any(reader.node_name == WATCHDOG for reader in readers)
        self._conflict = f"{WATCHDOG} is running: end admittance.launch.py" if found else ""
