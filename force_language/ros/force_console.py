"""The console page as a node: topics in, and sentences, stops and the simulator's hand out."""

import math

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point, Pose, Vector3, Wrench, WrenchStamped
from nonverbal_hri.msg import ForcePhrase
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty, String

from force_language.page.console import Console
from force_language.page.routes import STATIC, console_routes
from force_language.page.settings import ConsoleSettings
from force_language.ros.messages import wrench_array
from nonverbal_common.ros.node import Health, SuiteNode
from nonverbal_common.ros.topics import STATE, MatchedSubscription
from nonverbal_common.web.server import PageServer


class ForceConsole(SuiteNode[ConsoleSettings]):
    def __init__(self) -> None:
        super().__init__("force_console", ConsoleSettings)
        self._command = self.create_publisher(String, "command", 10)
        self._stop = self.create_publisher(Empty, "stop", 10)
        self._hand = self.create_publisher(Point, "simulated_robot/hand", 1)
        self._push = self.create_publisher(Wrench, "simulated_robot/push", 1)
        self._console = console = Console(self)

        # Best effort, which hears every kind of publisher.
        for kind, topic, callback in (
            (WrenchStamped, "human_wrench", lambda msg: console.on_touch(wrench_array(msg))),
            (WrenchStamped, "wrench_command", lambda msg: console.on_command(wrench_array(msg))),
            (String, "command", lambda msg: console.log("said", msg.data)),
            (String, "command/reply", lambda msg: console.log("reply", msg.data)),
            (Empty, "stop", lambda _: console.log("stop", "all motion ends")),
            (ForcePhrase, "force_phrase", self._on_phrase),
            (Pose, "simulated_robot/grip", self._on_grip),
            (DiagnosticArray, "/diagnostics", self._on_diagnostics),
        ):
            self.create_subscription(kind, topic, callback, qos_profile_sensor_data)
        MatchedSubscription(
            self, "robot_state", ["std_msgs/msg/String"], self._on_state, qos=STATE, depth=1
        )

        routes = console_routes(console)
        self._server = PageServer(routes, STATIC, self.settings, token_name="console")
        self._server.start()
        self.get_logger().info(f"The console is at {' or '.join(self._server.links)}")

    def health(self) -> Health:
        return Health("", {"address": self._server.address})

    def close(self) -> None:
        self._console.end_typed_request()  # whoever typed it would be left with no Stop
        self._server.stop()

    def say(self, sentence: str) -> None:
        self._command.publish(String(data=sentence))

    def halt(self) -> None:
        self._stop.publish(Empty())

    def pull_handle(self, x: float, y: float) -> None:
        self._hand.publish(Point(x=x, y=y))

    def twist_handle(self, torque: float) -> None:
        self._push.publish(Wrench(torque=Vector3(z=torque)))

    def _on_phrase(self, said: ForcePhrase) -> None:
        self._console.log("touch", said.phrase, f"{said.peak:.0f} N" if said.direction else "")

    def _on_state(self, state: String) -> None:
        self._console.state = state.data[:100]

    def _on_grip(self, grip: Pose) -> None:
        yaw = 2 * math.atan2(grip.orientation.z, grip.orientation.w)
        self._console.on_pose((grip.position.x, grip.position.y, yaw))

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            namespace, _, node = status.name.rpartition("/")
            if namespace == self.get_namespace().rstrip("/"):
                problem = "" if status.level == DiagnosticStatus.OK else status.message
                values = {item.key: item.value for item in status.values}
                self._console.on_report(node, problem, values.get("state", ""))
