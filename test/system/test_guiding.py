"""The whole loop through the real nodes, on the simulated base. `-s` prints what was measured."""

import math
import signal
import time
from collections import namedtuple
from itertools import groupby

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Twist, Vector3, Wrench
from nav_msgs.msg import Odometry
from nonverbal_hri.msg import ForcePhrase
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Empty, String
from std_srvs.srv import SetBool

from force_language.ros.messages import seconds_of
from force_language.simulation.robot import GRIP, SENSOR_POSITION
from support.robots import SHARE, parameter_file

pytest.importorskip("mujoco")
pytestmark = pytest.mark.soak


State = namedtuple("State", "time x y speed turn_rate")


class Lab:
    """A Jackal's nodes with their shipped settings, and a link that may be slow."""

    def __init__(self, ros, delay=0.0, **robot):
        self.ros = ros
        self.push = lambda _: (0.0, 0.0)
        self.hand = None
        self.states = []
        ros.node.create_subscription(Odometry, "platform/odom/filtered", self._note_state, 1000)
        self.commands = ros.listen(Twist, "cmd_vel")
        self.phrases = ros.listen(ForcePhrase, "force_phrase")
        self.replies = ros.listen(String, "command/reply")
        self.reports = ros.listen(DiagnosticArray, "/diagnostics")
        self.stop = ros.node.create_publisher(Empty, "stop", 10)
        self._words = ros.node.create_publisher(String, "command", 10)
        self._push = ros.node.create_publisher(Wrench, "simulated_robot/push", 1)
        self._hand = ros.node.create_publisher(Point, "simulated_robot/hand", 1)
        ros.node.create_timer(0.02, self._touch)
        link = self._slow_link(delay) if delay else []

        jackal = ("--params-file", parameter_file("jackal"))
        ros.start("simulated_robot", *link, **robot)
        self.listener = ros.start("force_to_phrase", *jackal, grip=list(GRIP))
        ros.start("phrase_to_force", *jackal)
        ros.start("guide", "--params-file", str(SHARE / "config/guide/jackal_humble.yaml"))
        for node in ("simulated_robot", "force_to_phrase", "phrase_to_force", "guide"):
            ros.meet(node)
        self.until_ready()

    def status(self, node="guide"):
        own = (s for each in reversed(self.reports) for s in each.status if s.name == f"/{node}")
        return next(({entry.key: entry.value for entry in s.values} for s in own), {})

    def until_ready(self):
        self.ros.until(lambda: self.status().items() >= {("state", "ready"), ("blocked_by", "")})
        self.ros.spin(1.5)  # for the filter to learn the bias

    def track(self, since=0.0):
        return np.array([state for state in self.states if state.time >= since])

    def say(self, sentence):
        self._words.publish(String(data=sentence))

    def set(self, **values):
        parameters = [
            Parameter(name, value=value).to_parameter_msg() for name, value in values.items()
        ]
        self.ros.call(SetParameters, "simulated_robot/set_parameters", parameters=parameters)

    def walk(self, path):
        self.set(walk=path)
        self.ros.until(lambda: self.status("simulated_robot")["walking"] == "True")
        self.ros.until(lambda: self.status("simulated_robot")["walking"] == "False", timeout=150)
        self.ros.spin(2)

    def hold(self, ahead=0.0, left=0.0):
        """Put a still hand near where the grip is now, on a robot that faces along x."""
        _, x, y, *_ = self.states[-1]
        self.hand = Point(x=x + SENSOR_POSITION[0] + ahead, y=y + left)

    def _note_state(self, odometry):
        place, twist = odometry.pose.pose.position, odometry.twist.twist
        at = seconds_of(odometry.header.stamp)
        self.states.append(State(at, place.x, place.y, twist.linear.x, twist.angular.z))

    def _touch(self):
        forward, left = self.push(time.time())
        self._push.publish(Wrench(force=Vector3(x=float(forward), y=float(left))))
        if self.hand is not None:
            self._hand.publish(self.hand)

    def _slow_link(self, delay):
        node, queue = self.ros.node, []
        late = node.create_publisher(Twist, "late_cmd_vel", 10)
        node.create_subscription(Twist, "cmd_vel", lambda m: queue.append((time.time(), m)), 100)

        def deliver():
            while queue and time.time() - queue[0][0] >= delay:
                late.publish(queue.pop(0)[1])

        node.create_timer(0.005, deliver)
        return ["-r", "cmd_vel:=late_cmd_vel"]


def swaying(newtons):
    return lambda t: (newtons * (1 + 0.06 * math.sin(4 * t)), 0.0)


def test_a_push_drives_it_and_a_hand_that_holds_it_back_ends_a_word(ros):
    lab = Lab(ros, walls=False)
    lab.push = swaying(20)
    ros.until(lambda: lab.states[-1].speed > 0.2)
    lab.push = swaying(0)
    assert ros.until(lambda: lab.phrases)[0].direction == "forward"
    lab.until_ready()
    assert min(command.linear.x for command in lab.commands) == 0

    lab.say("gently forward")
    ros.until(lambda: lab.replies)
    lab.say("keep going")
    start = lab.states[-1].x
    ros.until(lambda: lab.states[-1].x > start + 0.1)
    lab.hold()
    held_at = time.time()
    ros.until(lambda: "resist" in lab.replies[-1].data)
    print(f"\nheld back: the word ended in {time.time() - held_at:.1f} s")
    lab.hand = None
    ros.until(lambda: lab.commands[-1] == Twist())


def test_each_stop_from_full_speed_is_short(ros):
    lab = Lab(ros, walls=False)
    leading = swaying(38)

    def double_tap():
        first = time.time()
        taps = lambda t: any(0 <= t - first - at < 0.05 for at in (0.05, 0.3))  # noqa: E731
        lab.push = lambda t: (leading(t)[0], 20.0 * taps(t))
        ros.spin(0.35)

    stops = {
        "letting go": lambda: setattr(lab, "push", swaying(0)),
        "a message on stop": lambda: lab.stop.publish(Empty()),
        "a stop word": lambda: lab.say("whoa, stop"),
        "a double tap": double_tap,
        "stale input": lambda: lab.listener.process.send_signal(signal.SIGSTOP),
        "the e-stop": lambda: ros.call(SetBool, "simulated_robot/estop", data=True),
    }
    ros.call(SetBool, "simulated_robot/estop", data=False)
    measured = {}
    for name, stop in stops.items():
        lab.push = leading
        ros.until(lambda: lab.states[-1].speed > 0.49)
        stop()
        stopped_at = time.time()
        ros.spin(2)
        track = lab.track(stopped_at - 0.01)
        took = track[np.abs(track[:, 3]) > 0.01][:, 0].max(initial=stopped_at) - stopped_at
        measured[name] = (took, np.linalg.norm(track[:, 1:3] - track[0, 1:3], axis=1).max())
        print("\n{}: {:.2f} s, {:.3f} m".format(name, *measured[name]), end="")
        lab.push = swaying(0)
        lab.listener.process.send_signal(signal.SIGCONT)
        ros.call(SetBool, "simulated_robot/estop", data=False)
        lab.until_ready()
    assert all(took <= 0.6 and distance <= 0.2 for took, distance in measured.values())
    assert min(command.linear.x for command in lab.commands) == 0


@pytest.mark.parametrize(("path", "end"), [("figure_of_eight", (0, 0)), ("door", (3.6, 0.9))])
def test_the_hand_leads_it_along_a_path(ros, path, end):
    lab = Lab(ros)
    lab.walk(path)
    track = lab.track()
    missed = math.dist(track[-1, 1:3], end)
    print(f"\n{path}: ended {missed:.2f} m off;", [phrase.phrase for phrase in lab.phrases])
    assert missed < 0.25
    if path == "figure_of_eight":
        assert track[:, 2].max() > 1.6 > -1.6 > track[:, 2].min()
    # At a bend the hand also pulls sideways, with up to 30 N, which may get its own phrase.
    assert "forward" in lab.phrases[0].direction
    assert not any("backward" in phrase.direction for phrase in lab.phrases)


def test_the_phrases_match_the_strokes(ros):
    lab = Lab(ros, walls=False)
    strokes = {"forward": (15, 0), "left": (0, 15), "backward": (-15, 0), "right": (0, -15)}
    for force in strokes.values():
        lab.push = lambda t, force=force: np.multiply(force, swaying(1)(t)[0])
        ros.spin(3)
    lab.push = swaying(0)
    ros.until(lambda: len(lab.phrases) >= len(strokes))
    ros.spin(2)
    assert [phrase.direction for phrase in lab.phrases] == list(strokes)
    turns = [np.sign(turn) for turn in lab.track()[:, 4] if abs(turn) > 0.2]
    assert [sense for sense, _ in groupby(turns)] == [1, -1]


@pytest.mark.parametrize(
    ("stiffness", "delay", "settles_in"),
    [(100, 0.05, 5), (1000, 0.05, 5), (5000, 0.05, 10), (1000, 0.3, 19)],
)
def test_a_hand_that_holds_still_is_not_shaken_for_long(ros, stiffness, delay, settles_in):
    lab = Lab(ros, delay, walls=False, hand_stiffness=stiffness)
    lab.hold(ahead=0.15, left=0.05)
    held_at = time.time()
    ros.spin(settles_in + 3)
    track = lab.track(held_at)
    shaking = track[np.abs(track[:, 3:] * [1, 0.5]).max(axis=1) > 0.03]
    settled = shaking[-1, 0] - held_at
    print(f"\n{stiffness} N/m, {delay} s late: still after {settled:.1f} s;", lab.status())
    assert settled < settles_in
