import math
import signal
import time

import numpy as np
from geometry_msgs.msg import WrenchStamped


class Bench:
    """A sender on one side of the watchdog, and a controller on the other."""

    def __init__(self, ros, **parameters):
        self.ros = ros
        self.heard = ros.listen(WrenchStamped, "wrench_reference")
        self.sender = ros.node.create_publisher(WrenchStamped, "wrench_command", 10)
        self.watchdog = ros.start("wrench_watchdog", **parameters)
        ros.until(lambda: self.heard and self.sender.get_subscription_count())

    @property
    def forces(self):
        return [message.wrench.force.x for message in self.heard]

    def send(self, force, age):
        command = WrenchStamped()
        command.header.frame_id = "sensor"
        stamp = command.header.stamp
        stamp.sec, stamp.nanosec = divmod(time.time_ns() - int(age * 1e9), 10**9)
        command.wrench.force.x = force
        self.sender.publish(command)
        self.ros.spin(0.01)

    def push(self, force, age=0.0, becomes=None):
        expected = force if becomes is None else becomes
        self.ros.until(lambda: self.send(force, age) or self.forces[-1] == expected)


def test_silence_brings_zero_and_the_force_returns_without_a_step(ros):
    bench = Bench(ros, recovery_rate=50)
    assert set(bench.forces) == {0.0}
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
    assert bench.watchdog.stop(signal.SIGTERM) == 0
    ros.until(lambda: bench.forces[-1] == 0)


def test_it_refuses_to_feed_itself(ros):
    watchdog = ros.start("wrench_watchdog", "-r", "wrench_reference:=wrench_command")
    assert watchdog.process.wait(60) == 1
    assert "both /wrench_command" in watchdog.log
