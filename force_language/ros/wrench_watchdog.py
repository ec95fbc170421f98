"""A relay beside a controller that would otherwise hold its last wrench for ever."""

import math
import time

from geometry_msgs.msg import WrenchStamped
from rclpy.duration import Duration
from std_msgs.msg import Header

from force_language.motion.watchdog import Watchdog, WatchdogSettings
from force_language.ros.messages import age_of, wrench_array, wrench_message
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.interlock import Interlock
from nonverbal_common.ros.node import Health, SuiteNode
from nonverbal_common.ros.rclpy_internals import Info, with_info
from nonverbal_common.ros.topics import Delivery

# Best effort, so that DDS never resends an old command once a link returns. More than one deep, or
# the messages of one sender could hide those of another.
COMMANDS = Delivery(reliable=False).profile(depth=5)
PROBLEM_SHOWN_FOR = 5.0  # s


class WrenchWatchdog(SuiteNode[WatchdogSettings]):
    """Without commands it repeats zero, so one lost zero or its own restart strands nothing."""

    def __init__(self) -> None:
        super().__init__("wrench_watchdog", WatchdogSettings)
        self._watchdog = Watchdog(self.settings)
        self._output = self.create_publisher(WrenchStamped, "wrench_reference", 10)
        self._input = self.create_subscription(
            WrenchStamped, "wrench_command", with_info(self._relay), COMMANDS
        )
        if self._input.topic_name == self._output.topic_name:
            raise NonverbalError(
                f"the watchdog's input and output are both {self._input.topic_name}"
            )
        self._interlock = Interlock(self, self.settings.estop_topic, on_block=self._block)
        self._silence = self.every(self.settings.timeout, self._time_out)
        self._frame = ""
        self._commands = self._interruptions = 0
        self._problem, self._problem_at = "", -math.inf

    @property
    def _pushing(self) -> bool:
        return bool(self._watchdog.wrench.any())

    def health(self) -> Health:
        recent = time.monotonic() - self._problem_at < PROBLEM_SHOWN_FOR
        values = {"pushing": self._pushing, "interruptions": self._interruptions}
        return Health(self._interlock.blocked() or (self._problem if recent else ""), values)

    def reconfigure(self, settings: WatchdogSettings) -> None:
        self._watchdog.settings = settings

    def on_error(self) -> None:
        self._send_zero()

    def close(self) -> None:
        self._send_zero()
        self._output.wait_for_all_acked(Duration(seconds=0.5))

    def _relay(self, command: WrenchStamped, info: Info) -> None:
        self._commands += 1
        number = info.get("publication_sequence_number")
        if number is None:  # on Humble, two publishers must be taken for two senders
            number = 0 if self.count_publishers(self._input.topic_name) > 1 else self._commands
        blocked = self._interlock.blocked()
        header, was_pushing = command.header, self._pushing
        age = age_of(header, self.now())
        fault = self._watchdog.hear(wrench_array(command), age, number, time.monotonic())
        if fault := blocked or fault:
            self._interrupt(fault, was_pushing)
        else:
            self._frame = header.frame_id
            self._send(header)

    def _block(self, reason: str) -> None:
        self._interrupt(reason, self._pushing)

    def _time_out(self) -> None:
        if self._pushing:
            self._interrupt(f"{self._input.topic_name} fell silent in mid-push", was_pushing=True)
        else:
            self._send_zero()

    def _interrupt(self, cause: str, was_pushing: bool) -> None:
        self._send_zero()
        self._interruptions += was_pushing
        self._problem, self._problem_at = f"sending zero: {cause}", time.monotonic()
        self.get_logger().warning(self._problem, throttle_duration_sec=1.0)

    def _send_zero(self) -> None:
        self._watchdog.cut(time.monotonic())
        self._send(Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame))

    def _send(self, header: Header) -> None:
        self._output.publish(wrench_message(self._watchdog.wrench, header))
        self._silence.reset()
