import json
import sqlite3
from contextlib import closing

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import Bool, String

from audio_expression.states.drive import SETTLE
from nonverbal_common.ros.node import LATCHED
from support.bags import Entry, build, write_bag
from support.commands import output, refusal, run
from support.data import ROOT
from support.estop import released_estop
from support.navigation import STATES, navigation_bag

JACKAL = ROOT / "config" / "jackal.yaml"


def test_the_command_finds_the_robot_and_gives_its_states(tmp_path):
    bag = navigation_bag(tmp_path / "drive", "/j100_0001")
    lines = output("audio-expression", "states", bag, "--config", JACKAL, "--json").splitlines()
    changes = [json.loads(line) for line in lines]
    assert [change["state"] for change in changes] == STATES
    assert 8 < changes[2]["start"] < 9.5


def test_spots_estop_reads_from_a_humble_bag_which_has_no_type_definitions(tmp_path):
    entries = [Entry("/spot1/odometry", t, build("nav_msgs/msg/Odometry")) for t in range(1, 9)]
    entries += [Entry("/spot1/status/estop", t, build("std_msgs/msg/Bool")) for t in (1, 4)]
    bag = write_bag(tmp_path / "run", entries, "sqlite")
    with closing(sqlite3.connect(bag / "run.db3")) as database, database:
        database.execute("DROP TABLE message_definitions")
        database.execute("UPDATE topics SET type = 'spot_msgs/msg/EStopStateArray' WHERE id = 2")
        for time, state in (1, 2), (4, 1):
            stops = [EStopState(name="hardware_estop", state=2), EStopState(state=state)]
            database.execute(
                "UPDATE messages SET data = ? WHERE topic_id = 2 AND timestamp = ?",
                (serialize_message(EStopStateArray(estop_states=stops)), time * 10**9),
            )
    spot = ROOT / "config" / "spot.yaml"
    said = output("audio-expression", "states", bag / "run.db3", "--config", spot)
    assert said.split()[2::3] == ["idle", "estop"]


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
    ros.start("replay_recording", recording=bag, navigation=True, speed=5.0)
    ros.until(lambda: states[-1].data == "estop")
    assert [state.data for state in states] == STATES


def test_the_node_says_estop_only_while_one_is_pressed_and_names_a_topic_of_the_wrong_type(ros):
    ros.node.create_publisher(String, "odom", 1)
    reports = ros.listen(DiagnosticArray, "/diagnostics")
    ros.node.create_publisher(Bool, "emergency_stop", 1)
    pressed = ros.node.create_publisher(Bool, "emergency_stop", LATCHED)
    pressed.publish(Bool(data=True))
    states = ros.listen(String, "robot_state", LATCHED)
    ros.start("state_monitor")
    ros.until(lambda: states and states[-1].data == "estop")
    other = released_estop(ros)
    ros.meet("state_monitor")
    ros.spin(SETTLE + 0.75)  # longer than any state takes to give way
    assert states[-1].data == "estop"
    for button in (other, pressed):
        ros.node.destroy_publisher(button)
    ros.until(lambda: states[-1].data == "idle")
    ros.until(lambda: any("/odom carries std_msgs" in r.status[0].message for r in reports))
