"""The launch files under the real `launch`. It has no wheel, so these need an installed ROS."""

import signal
import sys

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.msg import ForcePhrase, SoundStatus
from rcl_interfaces.srv import GetParameters

from force_language.simulation.streams import simulate_stream
from force_language.vocabulary import Phrase
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.tables import csv_bytes
from support.robots import ROBOTS, SHARE, start_stand_in

pytest.importorskip("launch_ros", reason="needs launch_ros, from an installed ROS")

# What `ros2 launch` does, which has no wheel either.
ROS2_LAUNCH = """
import sys, launch
from launch.actions import IncludeLaunchDescription
service = launch.LaunchService(noninteractive=True)
arguments = [tuple(word.split(":=", 1)) for word in sys.argv[2:]]
include = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(launch.LaunchDescription([include]))
sys.exit(service.run())
"""


def launch(ros, name, **arguments):
    words = [f"{key}:={value}" for key, value in arguments.items() if value != ""]
    path = SHARE / "launch" / f"{name}.launch.py"
    return ros.run([sys.executable, "-u", "-c", ROS2_LAUNCH, str(path), *words])


def assert_ends_cleanly(launched):
    assert launched.stop(signal.SIGINT) == 0
    assert "process has died" not in launched.log, launched.log


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_robot_comes_up_from_one_line(ros, robot):
    name, namespace, mobile = ROBOTS[robot]
    topic = f"/{namespace}/" if namespace else "/"
    phrases = ros.listen(ForcePhrase, f"{topic}force_phrase")
    statuses = ros.listen(SoundStatus, f"{topic}sound_bandit/status", LATCHED)
    launched = launch(ros, name, namespace=namespace)
    ros.meet(f"{topic}force_to_phrase")
    ros.until(lambda: statuses)
    start_stand_in(ros, robot, namespace)
    assert ros.until(lambda: phrases)[0].direction == "forward"
    ros.until(lambda: statuses[-1].state == "stuck" or not mobile)
    assert_ends_cleanly(launched)


def test_arguments_win_over_the_parameter_file(ros, tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("/**/sound_bandit:\n  ros__parameters: {voice: jackal, volume: 0.25}\n")
    arguments = {"voice": "spot", "profile": "007", "use_sim_time": "true", "page": "true"}
    launched = launch(ros, "suite", namespace="lab", params_file=file, force="false", **arguments)
    names = ["voice", "profile", "volume", "use_sim_time"]
    voice, profile, volume, sim = ros.call(
        GetParameters, "/lab/sound_bandit/get_parameters", names=names
    ).values
    assert (voice.string_value, profile.string_value) == ("spot", "007")
    assert (volume.double_value, sim.bool_value) == (0.25, True)
    ros.until(lambda: "teaching_page" in ros.node.get_node_names())
    assert "force_to_phrase" not in launched.log
    assert_ends_cleanly(launched)


def test_a_replay_runs_on_its_own_domain_and_ends_by_itself(ros, tmp_path):
    stream = simulate_stream([Phrase("", "left"), Phrase("", "up")])
    rows = np.column_stack([stream.t, stream.samples.force]).tolist()
    (tmp_path / "pushes.csv").write_bytes(csv_bytes(["t", "fx", "fy", "fz"], rows))
    leaked = ros.listen(WrenchStamped, "replayed_force")
    launched = launch(ros, "replay", recording=tmp_path / "pushes.csv", speed=10)
    ros.until(lambda: launched.process.poll() is not None)
    said = [line for line in launched.log.splitlines() if "(confidence" in line]
    assert [line.split(" (confidence")[0].split()[-1] for line in said] == ["left", "up"]
    assert (launched.process.returncode, leaked) == (0, [])


def test_the_admittance_launch_wires_the_watchdog_to_the_controller(ros, tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("/**/wrench_watchdog:\n  ros__parameters: {max_force: 2}\n")
    references = ros.listen(WrenchStamped, "/arm/admittance/wrench_reference")
    commands = ros.node.create_publisher(WrenchStamped, "/arm/wrench_command", 10)
    launched = launch(ros, "admittance", namespace="arm", controller="admittance", params_file=file)

    def relayed():
        command = WrenchStamped()
        command.header.stamp = ros.node.get_clock().now().to_msg()
        command.wrench.force.x = 8.0
        commands.publish(command)
        return any(reference.wrench.force.x == 2.0 for reference in references)

    ros.until(relayed)
    ros.until(lambda: references[-1].wrench.force.x == 0.0)
    assert_ends_cleanly(launched)


def test_the_guide_launch_takes_a_robots_settings_and_a_labs_changes(ros, tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("/**/guide:\n  ros__parameters: {max_speed: 0.2}\n")
    launched = launch(ros, "guide", robot="jackal_jazzy", namespace="j1", params_file=file)
    names = ["stamped", "max_speed"]
    stamped, speed = ros.call(GetParameters, "/j1/guide/get_parameters", names=names).values
    assert (stamped.bool_value, speed.double_value) == (True, 0.2)
    assert "MOVES THE ROBOT" in launched.log
    assert_ends_cleanly(launched)

    refused = launch(ros, "guide", robot="husky")
    assert refused.process.wait(60) == 1
    assert all(robot in refused.log for robot in ("jackal_humble", "jackal_jazzy", "servo", "spot"))
