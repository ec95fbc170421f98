"""Two robots and a workstation, each in a network namespace of the test's own, on plain DDS."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.robots import SHARE, parameter_file, start_stand_in

PUSHED = {"j100_0001": "forward", "j100_0002": "left"}
ON_THE_LAB_NETWORK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
LOSE_A_TENTH = """
table ip loss {
    chain in { type filter hook input priority 0; iifname lan numgen random mod 10 0 counter drop; }
    chain out { type filter hook postrouting priority 0; oifname lan numgen random mod 10 0 drop; }
}
"""
PUSH_AND_TALK = """
import itertools, signal, time, rclpy
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import String
signal.signal(signal.SIGINT, signal.SIG_DFL)
rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
node = rclpy.create_node("sender")
commands = node.create_publisher(WrenchStamped, "/arm/wrench_command", 1)
sentences = node.create_publisher(String, "/j100_0001/command", 100)
command = WrenchStamped()
command.wrench.force.x = 5.0
for count in itertools.count():
    commands.publish(command)
    if count % 100 == 0:
        sentences.publish(String(data="quickly up"))
    time.sleep(0.01)
"""


class Host:
    """A network namespace with its own /dev/shm, which lasts as long as a process holds it."""

    def __init__(self, stack):
        script = "ip link set lo up; mount -t tmpfs shm /dev/shm; echo ready; exec cat"
        holder = stack.enter_context(
            subprocess.Popen(
                ["unshare", "--net", "--mount", "sh", "-ec", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                close_fds=True,
            )
        )
        if not holder.stdout.readline():
            pytest.skip("needs the right to make network namespaces, as root has")
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--target={self.pid}", "--net", "--mount", f"--wd={Path.cwd()}"]

    def shell(self, script, text=None):
        command = [*self.prefix, "sh", "-ec", script]
        return subprocess.run(
            command, input=text, text=True, check=True, stdout=subprocess.PIPE
        ).stdout

    def join(self, number):
        self.shell(f"ip addr add 10.213.0.{number}/24 dev lan; ip link set lan up")


@pytest.fixture
def hosts():
    if os.geteuid():
        pytest.skip("needs root, to make network namespaces")
    with ExitStack() as stack:
        switch = Host(stack)
        switch.shell("ip link add bridge type bridge mcast_snooping 0; ip link set bridge up")
        hosts = {name: Host(stack) for name in ("workstation", *PUSHED)}
        for number, (name, host) in enumerate(hosts.items(), 1):
            switch.shell(
                f"ip link add {name} type veth peer name lan netns {host.pid};"
                f"ip link set {name} master bridge up"
            )
            host.join(number)
        yield hosts | {"switch": switch}


@pytest.mark.parametrize("outage", [4, pytest.param(10, marks=pytest.mark.soak)])
def test_two_robots_keep_apart_through_packet_loss_and_a_dropped_link(hosts, ros, outage):
    def start(executable, namespace, host="workstation"):
        script = SHARE.parents[1] / "lib" / "nonverbal_hri" / executable
        arguments = ["-r", f"__ns:=/{namespace}", "--params-file", parameter_file("jackal")]
        command = [*hosts[host].prefix, sys.executable, script, "--ros-args", *arguments]
        return ros.run(command, env=ON_THE_LAB_NETWORK)

    def said(name):
        return re.findall(r"(\w+) \(confidence", listeners[name].log)

    def hear_more(count, *names):
        wanted = {name: len(said(name)) + count for name in names}
        ros.until(lambda: all(len(said(name)) >= wanted[name] for name in names))

    def silences_noticed():
        return listeners["j100_0001"].log.count("nothing is arriving")

    listeners = {name: start("force_to_phrase", name) for name in PUSHED}
    monitor = start("state_monitor", "j100_0001")
    watchdog = start("wrench_watchdog", "arm", host="j100_0001")
    speaker = start("phrase_to_force", "j100_0001", host="j100_0001")
    sender = [*hosts["workstation"].prefix, sys.executable, "-c", PUSH_AND_TALK]
    ros.run(sender, env=ON_THE_LAB_NETWORK)
    for name, direction in PUSHED.items():
        start_stand_in(ros, "jackal_jazzy", name, direction, hosts[name].prefix, ON_THE_LAB_NETWORK)
    hear_more(1, *PUSHED)
    ros.until(lambda: "understood" in speaker.log)

    for name in PUSHED:
        hosts[name].shell("nft -f -", LOSE_A_TENTH)
    before = {name: len(said(name)) for name in PUSHED}
    hear_more(3, *PUSHED)
    assert re.search(r"packets [1-9]", hosts["j100_0001"].shell("nft list ruleset"))
    assert max(len(said(name)) - before[name] for name in PUSHED) <= 4

    # It warns at most once a second.
    ros.until(lambda: time.time() - watchdog.log_file.stat().st_mtime > 1.1)
    zeros, silences = watchdog.log.count("sending zero"), silences_noticed()
    hosts["switch"].shell("ip link set j100_0001 nomaster")
    returns_at = time.monotonic() + outage
    ros.until(lambda: watchdog.log.count("sending zero") > zeros and silences_noticed() > silences)
    ros.spin(0.5)  # for a push that the drop cut short
    cut_off = said("j100_0001")
    hear_more(2, "j100_0002")
    ros.spin(returns_at - time.monotonic())
    assert said("j100_0001") == cut_off
    too_late = speaker.log.count("refused: it was sent")
    hosts["switch"].shell("ip link set j100_0001 master bridge")
    hear_more(2, *PUSHED)
    ros.until(lambda: speaker.log.count("refused: it was sent") > too_late)

    assert {name: set(said(name)) for name in PUSHED} == {n: {d} for n, d in PUSHED.items()}
    ros.until(lambda: monitor.log.split()[-1] == "stuck")
    assert [node.stop() for node in (monitor, *listeners.values())] == [0, 0, 0]
