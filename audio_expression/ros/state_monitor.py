"""The `state_monitor` node: navigation, motion and the e-stop in, `robot_state` out."""

from functools import partial
from typing import Any

from std_msgs.msg import String

from audio_expression.states.monitor import GOAL_TYPES, STEP, Input, Monitor
from audio_expression.states.settings import MonitorSettings
from nonverbal_common.interlock import Position
from nonverbal_common.ros.interlock import SwitchInput
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode
from nonverbal_common.ros.topics import BEST_AVAILABLE, EVENTS, MatchedSubscription


class StateMonitor(SuiteNode[MonitorSettings]):
    def __init__(self) -> None:
        super().__init__("state_monitor", MonitorSettings)
        self._monitor = Monitor(self.settings)
        self._inputs = {
            source.topic: MatchedSubscription(
                self,
                source.topic,
                source.type_names,
                partial(self._hear, source),
                qos=BEST_AVAILABLE if source.type_names == GOAL_TYPES else EVENTS,
            )
            for source in self._monitor.inputs()
        }
        self._estop = None
        if topic := self.settings.estop_topic:
            self._estop = SwitchInput(self, topic)
            self._inputs[topic] = self._estop.subscription
        self._publisher = self.create_publisher(String, "robot_state", LATCHED)
        self._published = ""
        self._publish(self._monitor.state)
        self.create_timer(STEP, self._step)

    def reconfigure(self, settings: MonitorSettings) -> None:
        self._monitor.settings = settings

    def health(self) -> Health:
        problems = [entry.problem for entry in self._inputs.values() if entry.problem]
        odometry = self._inputs.get(self.settings.odometry_topic)
        if odometry and not self._monitor.hears_odometry:
            problems.append(f"no odometry on {odometry.topic}, so a blocked drive goes unnoticed")
        heard = [entry.topic for entry in self._inputs.values() if entry.publishers]
        return Health("; ".join(problems), {"state": self._published, "inputs": ", ".join(heard)})

    def _hear(self, source: Input, message: Any) -> None:
        self._monitor.hear(source, message, self.now())

    def _step(self) -> None:
        for topic, entry in self._inputs.items():
            if not entry.publishers:
                self._monitor.forget_goals(topic)
        # An unknown e-stop is not announced: `estop` would silence the robot.
        estopped = self._estop is not None and self._estop.poll() == Position.STOP
        self._publish(self._monitor.step(self.now(), estopped=estopped))

    def _publish(self, state: str) -> None:
        if state != self._published:
            self._published = state
            self._publisher.publish(String(data=state))
            self.get_logger().info(state)
