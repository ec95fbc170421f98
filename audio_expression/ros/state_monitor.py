"""The `state_monitor` node: navigation, motion and the e-stop in, `robot_state` out."""

from functools import partial
from typing import Any

from std_msgs.msg import String

from audio_expression.states.monitor import STEP, Input, Monitor
from audio_expression.states.settings import MonitorSettings
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode
from nonverbal_common.ros.topics import Follower


class StateMonitor(SuiteNode[MonitorSettings]):
    def __init__(self) -> None:
        super().__init__("state_monitor", MonitorSettings)
        self._monitor = Monitor(self.settings)
        self._followers = {
            source.topic: Follower(
                self, source.topic, source.type_names, partial(self._hear, source)
            )
            for source in self._monitor.inputs()
        }
        self._publisher = self.create_publisher(String, "robot_state", LATCHED)
        self._published = ""
        self._publish(self._monitor.state)
        self.create_timer(STEP, self._step)

    def reconfigure(self, settings: MonitorSettings) -> None:
        self._monitor.settings = settings

    def health(self) -> Health:
        problems = [follower.problem for follower in self._followers.values() if follower.problem]
        odometry = self._followers.get(self.settings.odometry_topic)
        if odometry and not self._monitor.hears_odometry:
            problems.append(f"no odometry on {odometry.topic}, so a blocked drive goes unnoticed")
        heard = [follower.topic for follower in self._followers.values() if follower.published]
        return Health("; ".join(problems), {"state": self._published, "inputs": ", ".join(heard)})

    def _hear(self, source: Input, message: Any) -> None:
        self._monitor.hear(source, message, self.now())

    def _step(self) -> None:
        for topic, follower in self._followers.items():
            if not follower.published:
                self._monitor.forget_goals(topic)
        self._publish(self._monitor.step(self.now()))

    def _publish(self, state: str) -> None:
        if state != self._published:
            self._published = state
            self._publisher.publish(String(data=state))
            self.get_logger().info(state)
