"""A relay beside a controller that would otherwise hold its last wrench for ever."""

import math
import time

from geometry_msgs.msg import Vector3, WrenchStamped
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy

from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import Health, SuiteNode
from nonverbal_common.settings import Settings, setting

# Best effort, so that DDS never resends an old command once a link returns.
NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
PROBLEM_SHOWN_FOR = 5.0


class WatchdogSettings(Settings):
    timeout: float = setting(
        0.06,
        "Silence after which zero is sent. Keep it above two periods of the sender.",
        unit="s",
        within=(0.005, 1),
    )
    max_age: float = setting(
        0.1,
        "Commands stamped further than this from the watchdog's clock are not passed on.",
        unit="s",
        within=(0.005, 10),
        live=True,
    )
    recovery_rate: float = setting(
        200.0,
        "How fast the force rises when commands begin or resume in mid-push.",
        unit="N/s",
        within=(1, 10_000),
        live=True,
    )


class WrenchWatchdog(SuiteNode[WatchdogSettings]):
    """Without commands it repeats zero, so one lost zero or its own restart strands nothing."""

    def __init__(self) -> None:
        super().__init__("wrench_watchdog", WatchdogSettings)
        self._output = self.create_publisher(WrenchStamped, "wrench_reference", 10)
        self._input = self.create_subscription(
            WrenchStamped, "wrench_command", self._relay, NEWEST_ONLY
        )
        if self._input.topic_name == self._output.topic_name:
            raise NonverbalError(
                f"the watchdog's input and output are both {self._input.topic_name}"
            )
        self._silence = self.every(self.settings.timeout, self._time_out)
        self._frame = ""
        self._pushing = False
        self._easing, self._began_at = True, 0.0
        self._interruptions = 0
        self._problem, self._problem_at = "", -math.inf

    def health(self) -> Health:
        recent = time.monotonic() - self._problem_at < PROBLEM_SHOWN_FOR
        values = {"pushing": self._pushing, "interruptions": self._interruptions}
        return Health(self._problem if recent else "", values)

    def close(self) -> None:
        self._send_zero()
        self._output.wait_for_all_acked(Duration(seconds=0.5))

    def _relay(self, command: WrenchStamped) -> None:
        force, torque = _length(command.wrench.force), _length(command.wrench.torque)
        if not math.isfinite(force + torque):
            self._interrupt("a command is not a finite number")
        elif not (force or torque):
            self._easing = abs(self._age(command)) > self.settings.max_age
            self._send(command, pushing=False)
        elif abs(age := self._age(command)) > self.settings.max_age:
            self._interrupt(
                f"a command's stamp is {age:+.2f} s from this clock: the link is slow, or the two"
                " machines' clocks are not synchronised"
            )
        else:
            self._send(self._eased_in(command, force), pushing=True)

    def _age(self, command: WrenchStamped) -> float:
        stamp = command.header.stamp.sec + command.header.stamp.nanosec / 1e9
        return self.now() - float(stamp) if stamp else 0.0

    def _eased_in(self, command: WrenchStamped, force: float) -> WrenchStamped:
        """Unless the sender has just come from zero itself, its force would arrive as a step."""
        if not self._easing:
            return command
        now = time.monotonic()
        if not self._pushing:
            self._began_at = now
        allowed = self.settings.recovery_rate * (now - self._began_at)
        if force > allowed:
            for vector in (command.wrench.force, command.wrench.torque):
                vector.x, vector.y, vector.z = (
                    value * allowed / force for value in (vector.x, vector.y, vector.z)
                )
        return command

    def _time_out(self) -> None:
        if self._pushing:
            self._interrupt(f"{self._input.topic_name} fell silent in mid-push")
        else:
            self._send_zero()

    def _interrupt(self, cause: str) -> None:
        self._interruptions += self._pushing
        self._send_zero()
        self._problem_at = time.monotonic()
        self._problem = f"sending zero: {cause}"
        self.get_logger().warning(self._problem, throttle_duration_sec=1.0)

    def _send_zero(self) -> None:
        zero = WrenchStamped()
        zero.header.stamp, zero.header.frame_id = self.get_clock().now().to_msg(), self._frame
        self._send(zero, pushing=False)
        self._easing = True

    def _send(self, wrench: WrenchStamped, *, pushing: bool) -> None:
        self._output.publish(wrench)
        self._silence.reset()
        self._frame, self._pushing = wrench.header.frame_id, pushing


def _length(vector: Vector3) -> float:
    return math.hypot(vector.x, vector.y, vector.z)
