"""The `guide` node on real DDS. Its timing is tested on a passed-in clock, in test_guidance.py."""

import math
import signal
import time
from itertools import pairwise
from statistics import median

import pytest
import yaml
from geometry_msgs.msg import Twist, TwistStamped, WrenchStamped
from rclpy.qos import qos_profile_sensor_data as best_effort
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import Bool, Empty

from support.estop import released_estop
from support.robots import SHARE
from support.sensors import Diagnostics

SHIPPED = SHARE / "config" / "guide"


class Bench:
    """A person's wrench at 100 Hz on one side of the node, and a driver on the other."""

    def __init__(self, ros, *arguments, kind=Twist, output="cmd_vel", prefix="", **parameters):
        self.ros, self.name = ros, f"{prefix}/guide"
        self.force, self.frame, self.age = (0.0, 0.0, 0.0), "", 0.0
        self.heard = ros.listen(kind, f"{prefix}/{output}")
        self.reports = Diagnostics(ros, self.name)
        self.stop = ros.node.create_publisher(Empty, f"{prefix}/stop", best_effort)
        self.touch = ros.node.create_publisher(WrenchStamped, f"{prefix}/human_wrench", best_effort)
        self.word = ros.node.create_publisher(WrenchStamped, f"{prefix}/wrench_command", 10)
        self.sender = self.touch
        self.timer = ros.node.create_timer(0.01, self._send)
        self.node = ros.start("guide", "-r", f"__ns:={prefix or '/'}", *arguments, **parameters)
        ros.meet(self.name)

    @property
    def twists(self):
        return [getattr(message, "twist", message) for message in self.heard]

    def until_it_says(self, key, text):
        self.ros.until(lambda: text in self.reports.latest.get(key, ""))

    def drive(self, force=(20.0, 0.0, 0.0), count=15):
        self.force = (0.0, 0.0, 0.0)
        self.until_it_says("state", "ready")
        self.heard.clear()
        self.force = force
        self.ros.until(lambda: len(self.heard) >= count)
        self.until_it_says("state", "moving")

    def assert_ends_on_a_zero_and_is_silent(self):
        self.ros.until(lambda: self.twists[-1] == Twist())
        count = len(self.heard)
        self.ros.spin(0.3)
        assert len(self.heard) == count
        assert self.twists[-2] != Twist()

    def _send(self):
        message = WrenchStamped()
        stamp, force = message.header.stamp, message.wrench.force
        stamp.sec, stamp.nanosec = divmod(time.time_ns() - int(self.age * 1e9), 10**9)
        message.header.frame_id = self.frame
        force.x, force.y, force.z = self.force
        self.sender.publish(message)


def repeat(ros, topic, message, qos):
    publisher = ros.node.create_publisher(type(message), topic, qos)
    ros.node.create_timer(0.1, lambda: publisher.publish(message))


JACKAL_ESTOP = ("platform/emergency_stop", Bool(data=False))
RELEASED = EStopStateArray(estop_states=[EStopState(state=2)])
# The namespace, the driver's input and its type, the frame, and the switch that allows motion.
DRIVERS = {
    "jackal_humble": ("/j1", "cmd_vel", Twist, "base_link", *JACKAL_ESTOP),
    "jackal_jazzy": ("/j2", "cmd_vel", TwistStamped, "base_link", *JACKAL_ESTOP),
    "spot": ("/spot1", "cmd_vel", Twist, "spot1/body", "status/estop", RELEASED),
    "servo": ("", "servo_node/delta_twist_cmds", TwistStamped, "base_link", "hold_to_run",
              Bool(data=True)),
}  # fmt: skip
MOVES = {"jackal_humble": "x yaw", "jackal_jazzy": "x yaw", "spot": "x y", "servo": "x y z"}


def test_every_shipped_setting_has_a_stand_in_and_a_switch():
    assert {file.stem for file in SHIPPED.iterdir()} == set(DRIVERS)
    for file in SHIPPED.iterdir():
        settings = yaml.safe_load(file.read_text())["/**/guide"]["ros__parameters"]
        assert settings.get("estop_topic") or settings.get("hold_topic")


@pytest.mark.parametrize("robot", DRIVERS)
def test_each_driver_gets_its_type_frame_rate_and_silence(ros, robot):
    prefix, output, kind, frame, switch, allowed = DRIVERS[robot]
    arrivals = []
    ros.node.create_subscription(
        kind, f"{prefix}/{output}", lambda _: arrivals.append(time.time()), 100
    )
    file = str(SHIPPED / f"{robot}.yaml")
    bench = Bench(ros, "--params-file", file, kind=kind, output=output, prefix=prefix)
    bench.frame, bench.force = frame, (20.0, 10.0, 5.0)
    bench.until_it_says("blocked_by", f"nobody publishes {prefix}/{switch}")
    assert not bench.heard

    repeat(ros, f"{prefix}/{switch}", allowed, best_effort)
    bench.drive((20.0, 10.0, 5.0), count=30)
    assert median(later - earlier for earlier, later in pairwise(arrivals)) < 0.03
    twist = bench.twists[20]
    speeds = {"x": twist.linear.x, "y": twist.linear.y, "z": twist.linear.z, "yaw": twist.angular.z}
    assert {axis for axis, speed in speeds.items() if speed} == set(MOVES[robot].split())
    assert min(speeds.values()) >= 0 == twist.angular.x == twist.angular.y
    if kind is TwistStamped:
        header = bench.heard[-1].header
        assert header.frame_id == frame
        assert header.stamp.sec == pytest.approx(time.time(), abs=5)
    bench.force = (0.0, 0.0, 0.0)
    bench.assert_ends_on_a_zero_and_is_silent()


def test_started_bare_it_drives_until_anything_forbids_it(ros):
    estop = released_estop(ros)
    bench = Bench(ros)

    bench.drive()
    bench.stop.publish(Empty())
    bench.assert_ends_on_a_zero_and_is_silent()
    bench.until_it_says("blocked_by", "hands off")

    bench.drive()
    estop.publish(Bool(data=True))
    bench.assert_ends_on_a_zero_and_is_silent()
    bench.until_it_says("blocked_by", "the emergency stop is on")
    estop.publish(Bool(data=False))
    bench.until_it_says("blocked_by", "hands off")
    assert bench.twists[-1] == Twist()

    bench.drive()
    bench.node.process.send_signal(signal.SIGSTOP)
    ros.spin(0.7)
    bench.node.process.send_signal(signal.SIGCONT)
    bench.until_it_says("last_stop", "frozen")
    bench.assert_ends_on_a_zero_and_is_silent()

    bench.drive()
    ros.start("wrench_watchdog")
    bench.until_it_says("blocked_by", "end admittance.launch.py")
    bench.assert_ends_on_a_zero_and_is_silent()


def test_a_bad_wrench_stops_it_and_is_named(ros):
    bench = Bench(ros, estop_topic="")
    bench.drive()
    faults = [("frame", "tool0", "'tool0'"), ("age", 2.0, "stamped far"),
              ("force", (math.nan, 0.0, 0.0), "not a finite number")]  # fmt: skip
    for field, value, cause in faults:
        setattr(bench, field, value)
        bench.until_it_says("blocked_by", cause)
        bench.assert_ends_on_a_zero_and_is_silent()
        bench.frame, bench.age = "", 0.0


def test_a_word_alone_drives_it_and_a_signal_leaves_a_zero(ros):
    bench = Bench(ros, estop_topic="")
    bench.sender = bench.word
    bench.until_it_says("blocked_by", "nothing arrives on human_wrench")
    bench.drive()
    bench.node.process.send_signal(signal.SIGTERM)
    ros.until(lambda: bench.node.process.poll() == 0)
    bench.assert_ends_on_a_zero_and_is_silent()


def test_it_refuses_the_topic_behind_a_jackals_mux(ros):
    node = ros.start("guide", "-r", "cmd_vel:=platform/cmd_vel_unstamped")
    assert node.process.wait(60) == 1
    assert "skips the e-stop" in node.log
