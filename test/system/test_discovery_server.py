"""The nodes under a Fast DDS discovery server, which hides the topics that they do not use."""

import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.msg import ForcePhrase, SoundStatus
from rclpy.context import Context
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import Empty

from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import Sandbox
from support.applying import Sender
from support.robots import parameter_file, start_planned, start_stand_in

SERVER = "fast-discovery-server"


@pytest.fixture
def served(ros, tmp_path, monkeypatch):
    """A sandbox whose every process is a client of a server on loopback."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    ros.run([SERVER, "-i", "0", "-l", "127.0.0.1", "-p", str(port)])
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"127.0.0.1:{port}")
    domain, context = int(ros.environment["ROS_DOMAIN_ID"]), Context()
    context.init(args=[], domain_id=domain)
    (tmp_path / "clients").mkdir()
    with closing(Sandbox(tmp_path / "clients", domain, context)) as box:
        yield box
    context.try_shutdown()


@pytest.mark.skipif(not shutil.which(SERVER), reason="needs Fast DDS's tools")
def test_a_spot_is_felt_heard_and_obeyed(tmp_path):
    """In a process of its own: one that has been a server's client may find no peers afterwards."""
    options = ["-o", "python_functions=spot_scene", "--basetemp", tmp_path / "scene"]
    command = [sys.executable, "-m", "pytest", "-q", *options, __file__]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def spot_scene(served):
    """Its force and its e-stop are not of the types that the nodes try first."""
    ros, file = served, parameter_file("spot")
    phrases = ros.listen(ForcePhrase, "force_phrase")
    statuses = ros.listen(SoundStatus, "sound_bandit/status", LATCHED)
    references = ros.listen(WrenchStamped, "wrench_reference")
    stop = ros.node.create_publisher(Empty, "stop", 1)
    start_stand_in(ros, "spot", "")
    start_planned(ros, params_file=file, force="false", monitor="true")
    ros.start("force_to_phrase", "--params-file", file)
    ros.start("wrench_watchdog")
    sender = Sender(ros, "--params-file", file)

    assert ros.until(lambda: [p for p in phrases if not p.cut_short])[0].direction == "forward"
    ros.until(lambda: statuses and statuses[-1].state == "stuck")
    assert not ros.node.count_publishers("odometry")  # so the server does hide topics

    sender.until_reported("ok")
    assert sender.say("forward for ten seconds").startswith("understood")
    ros.until(lambda: references[-1].wrench.force.x > 1)
    stop.publish(Empty())
    assert "`stop`" in ros.until(lambda: sender.replies[1:])[0].data

    pressed = EStopStateArray(estop_states=[EStopState(state=EStopState.STATE_ESTOPPED)])
    ros.node.create_publisher(EStopStateArray, "status/estop", LATCHED).publish(pressed)
    sender.until_reported("the emergency stop is on")
    assert sender.refusal() == "the emergency stop is on"
    ros.until(lambda: statuses[-1].state == "estop")
