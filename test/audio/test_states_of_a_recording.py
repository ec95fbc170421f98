import json

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String

from nonverbal_common.ros.node import LATCHED
from support.commands import output, refusal, run
from support.data import ROOT
from support.navigation import STATES, navigation_bag

JACKAL = ROOT / "config" / "jackal.yaml"


def test_the_command_finds_the_robot_and_gives_its_states(tmp_path):
    bag = navigation_bag(tmp_path / "drive", "/j100_0001")
    lines = output("audio-expression", "states", bag, "--config", JACKAL, "--json").splitlines()
    changes = [json.loads(line) for line in lines]
    assert [change["state"] for change in changes] == STATES
    assert 8 < changes[2]["start"] < 9.5


def test_states_are_checked_against_a_file(tmp_path):
    bag = navigation_bag(tmp_path / "drive", "")
    check = ("audio-expression", "states", bag, "--config", JACKAL, "--expect", tmp_path / "e.yaml")
    output(*check, "--update")
    assert "as expected" in output(*check)
    patient = run(*check, "--stuck-after", 10)
    assert patient.returncode == 1
    assert "expected 'stuck'" in patient.stdout


def test_an_unclear_bag_is_refused_with_what_it_holds(tmp_path):
    states = ("audio-expression", "states", navigation_bag(tmp_path / "drive", "/a", "/b"))
    assert "one of /a, /b" in refusal(*states, "--config", JACKAL)
    assert "/a/platform/cmd_vel" in refusal(*states, "--namespace", "c")
    mistaken = ("--namespace", "a", "--odometry-topic", "platform/cmd_vel", "--estop-topic", "")
    assert "not nav_msgs/msg/Odometry" in refusal(*states, *mistaken)


def test_the_node_gives_the_same_states_under_simulated_time(ros, tmp_path):
    bag = navigation_bag(tmp_path / "drive", "/j100_0001")
    states = ros.listen(String, "/j100_0001/robot_state", LATCHED)
    where = ("-r", "__ns:=/j100_0001", "--params-file", str(JACKAL))
    ros.start("state_monitor", *where, use_sim_time=True)
    ros.until(lambda: states)
    ros.start("replay_recording", recording=bag, navigation=True, speed=2.0)
    ros.until(lambda: states[-1].data == "estop")
    assert [state.data for state in states] == STATES


def test_the_node_names_a_topic_of_the_wrong_type(ros):
    ros.node.create_publisher(String, "odom", 1)
    reports = ros.listen(DiagnosticArray, "/diagnostics")
    ros.start("state_monitor")
    ros.until(lambda: any("/odom carries std_msgs" in r.status[0].message for r in reports))
