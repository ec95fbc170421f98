import math
import signal
import sys
import time

import numpy as np
from geometry_msgs.msg import WrenchStamped
from hypothesis import given
from hypothesis import strategies as st
from std_msgs.msg import Bool

from force_language.motion.watchdog import Watchdog, WatchdogSettings
from support.estop import released_estop


class Bench:
    """A sender on one side of the watchdog, and a controller on the other."""

    def __init__(self, ros, code="", **parameters):
        self.ros = ros
        self.heard = ros.listen(WrenchStamped, "wrench_reference")
        self.sender = ros.node.create_publisher(WrenchStamped, "wrench_command", 10)
        if code:
            self.watchdog = ros.run([sys.executable, "-c", code, "--ros-args", "-p", "timeout:=1"])
        else:
            self.watchdog = ros.start("wrench_watchdog", **parameters)
        ros.meet("wrench_watchdog")

    @property
    def forces(self):
        return [message.wrench.force.x for message in self.heard]

    def send(self, force, age=0.0, sender=None):
        command = WrenchStamped()
        command.header.frame_id = "sensor"
        stamp = command.header.stamp
        stamp.sec, stamp.nanosec = divmod(time.time_ns() - int(age * 1e9), 10**9)
        command.wrench.force.x = force
        (sender or self.sender).publish(command)
        self.ros.spin(0.01)

    def push(self, force, age=0.0, becomes=None):
        expected = force if becomes is None else becomes
        self.ros.until(lambda: self.send(force, age) or self.forces[-1:] == [expected])


def test_silence_brings_zero_and_the_force_returns_without_a_step(ros):
    bench = Bench(ros, recovery_rate=50)
    assert ros.until(lambda: set(bench.forces)) == {0.0}
    bench.push(10.0)
    assert bench.heard[-1].header.frame_id == "sensor"
    ros.until(lambda: bench.forces[-1] == 0)
    ros.until(lambda: "/wrench_command fell silent" in bench.watchdog.log)

    resumed_at = time.time()
    bench.heard[:-1] = []
    bench.push(10.0)
    assert time.time() - resumed_at >= 10 / 50
    assert any(0 < force < 10 for force in bench.forces)


def test_a_broken_or_stale_command_becomes_zero_and_so_does_its_own_shutdown(ros):
    bench = Bench(ros, timeout=1)
    for force, age in [(7.0, 10), (7.0, -10), (math.nan, 0), (math.inf, 0)]:
        bench.push(5.0)
        bench.push(force, age, becomes=0)
    assert "clocks are not synchronised" in bench.watchdog.log
    assert np.isfinite(bench.forces).all()
    assert max(bench.forces) == 5

    bench.push(5.0)
    assert bench.watchdog.stop(signal.SIGHUP) == 0
    ros.until(lambda: bench.forces[-1] == 0)


def test_it_holds_its_own_limits_and_sends_zero_while_two_are_sending(ros):
    other = ros.node.create_publisher(WrenchStamped, "wrench_command", 10)
    bench = Bench(ros, timeout=1)
    bench.push(500.0, becomes=25)  # a publisher that is silent is no sender
    assert np.diff(bench.forces).max() <= 5

    for count in range(60):
        if count == 20:
            ros.until(lambda: "two senders" in bench.watchdog.log)
            ros.spin(0.1)
            bench.heard.clear()
        bench.send(20.0)
        bench.send(-20.0, sender=other)
    assert set(bench.forces) == {0}
    bench.push(20.0)


def test_its_own_estop_does_not_wait_for_the_next_command_and_holds_back_any_sender(ros):
    estop = released_estop(ros)
    bench = Bench(ros, timeout=1, estop_topic="emergency_stop")
    bench.push(5.0)
    estop.publish(Bool(data=True))
    ros.until(lambda: bench.forces[-1] == 0)
    bench.heard.clear()
    ros.until(lambda: bench.send(5.0) or len(bench.heard) > 5)
    assert set(bench.forces) == {0}
    ros.until(lambda: bench.send(5.0) or "the emergency stop is on" in bench.watchdog.log)
    assert "fell silent" not in bench.watchdog.log


WITH_A_FAULT = """
from force_language.motion.watchdog import Watchdog
from nonverbal_common.ros.main import run_node
def hear(self, command, *rest, hear=Watchdog.hear):
    assert command[0] != 7
    return hear(self, command, *rest)
Watchdog.hear = hear
run_node("force_language.ros.wrench_watchdog", "WrenchWatchdog")
"""


def test_an_uncaught_error_brings_zero(ros):
    bench = Bench(ros, code=WITH_A_FAULT)
    bench.push(5.0)
    bench.push(7.0, becomes=0)
    assert "fell silent" not in bench.watchdog.log
    assert bench.watchdog.stop() == 0
    ros.running.remove(bench.watchdog)  # its traceback was asked for


@given(st.lists(st.tuples(st.lists(st.floats(), min_size=6, max_size=6), st.floats(0, 0.1))))
def test_no_command_takes_it_past_its_limits(commands):
    watchdog, now = Watchdog(WatchdogSettings(max_force=10, max_torque=1, max_force_rate=50)), 0.0
    watchdog.cut(now)
    for number, (command, elapsed) in enumerate(commands, 1):
        before, now = watchdog.wrench, now + elapsed
        watchdog.hear(np.array(command), 0.0, number, now)
        size, step = (
            np.linalg.norm(wrench.reshape(2, 3), axis=1)
            for wrench in (watchdog.wrench, watchdog.wrench - before)
        )
        assert (size <= np.array([10, 1]) + 1e-9).all()
        assert not size.any() or (step <= np.array([50, 5]) * elapsed + 1e-9).all()


def test_it_refuses_to_feed_itself(ros):
    watchdog = ros.start("wrench_watchdog", "-r", "wrench_reference:=wrench_command")
    assert watchdog.process.wait(60) == 1
    assert "both /wrench_command" in watchdog.log
