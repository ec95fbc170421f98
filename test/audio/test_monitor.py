"""The state machine, on scripted drives."""

import math
from itertools import groupby, pairwise
from types import SimpleNamespace as Fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audio_expression.states.monitor import STEP, Monitor
from audio_expression.states.monitor import GoalStatus as Goal
from audio_expression.states.settings import MonitorSettings

STILL, FORWARD, TURN = (0.0, 0.0), (0.5, 0.0), (0.0, 0.4)


def twist(forward, turn):
    return Fields(linear=Fields(x=forward, y=0.0), angular=Fields(z=turn))


class Robot:
    def __init__(self, **settings):
        self.monitor = Monitor(MonitorSettings(**settings))
        self.inputs = {source.topic: source for source in self.monitor.inputs()}
        self.now = 1000.0
        self.estopped = False
        self.steps = ["idle"]

    def send(self, topic, message):
        self.monitor.hear(self.inputs[topic], message, self.now)
        return self

    def goals(self, *statuses):
        goals = [
            Fields(goal_info=Fields(goal_id=Fields(uuid=[number] * 16)), status=status)
            for number, status in enumerate(statuses)
        ]
        return self.send("navigate_to_pose/_action/status", Fields(status_list=goals))

    def estop(self, pressed):
        self.estopped = pressed
        return self

    def run(self, seconds, told=None, moves=STILL):
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            if told is not None:
                self.send("cmd_vel", twist(*told))
            if moves is not None:
                velocity = moves(self.now) if callable(moves) else moves
                self.send("odom", Fields(twist=Fields(twist=twist(*velocity))))
            self.steps.append(self.monitor.step(self.now, estopped=self.estopped))
        return self

    @property
    def states(self):
        return " ".join(state for state, _ in groupby(self.steps))


def test_a_goal_is_driven_reached_and_left_behind():
    robot = Robot().goals(Goal.EXECUTING).run(5, FORWARD, FORWARD).goals(Goal.SUCCEEDED).run(10)
    assert robot.states == "idle progressing accomplished idle"


@pytest.mark.parametrize("old", [Goal.SUCCEEDED, Goal.ABORTED])
def test_an_old_goal_is_not_announced(old):
    robot = Robot().goals(old).run(5).goals(old, Goal.EXECUTING).run(3, FORWARD, FORWARD)
    robot.goals(old, Goal.CANCELED).run(5)
    assert robot.states == "idle progressing idle"


def test_a_replaced_or_resent_goal_is_no_failure():
    robot = Robot().goals(Goal.EXECUTING).run(3, FORWARD, FORWARD)
    robot.goals(Goal.ABORTED, Goal.EXECUTING).run(3, FORWARD, FORWARD)
    robot.goals(Goal.ABORTED, Goal.ABORTED).run(0.3)
    robot.goals(Goal.ABORTED, Goal.ABORTED, Goal.ACCEPTED).run(3, FORWARD, FORWARD)
    assert robot.states == "idle progressing"


def test_an_aborted_goal_asks_for_help_until_the_robot_is_driven_on():
    robot = Robot().goals(Goal.EXECUTING).run(5, FORWARD, FORWARD).goals(Goal.ABORTED).run(30)
    assert robot.states == "idle progressing stuck"
    assert robot.run(3, FORWARD, FORWARD).states.endswith("stuck progressing")


def test_a_blocked_drive_stays_stuck_through_nav2s_recoveries():
    spin, back_up = (0.0, 0.8), (-0.15, 0.0)
    robot = Robot().goals(Goal.EXECUTING).run(3, FORWARD, FORWARD).run(5, FORWARD)
    robot.run(2, spin, spin).run(5).run(2, back_up, back_up).run(3, FORWARD)
    assert robot.states == "idle progressing stuck"
    assert robot.run(3, FORWARD, FORWARD).states.endswith("stuck progressing")


def test_twitching_on_the_way_to_a_goal_is_no_progress_but_a_long_turn_is():
    robot = Robot().goals(Goal.EXECUTING).run(19, STILL).run(30, TURN, TURN)
    assert robot.states == "idle progressing"
    for _ in range(5):
        robot.run(5, STILL).run(0.3, TURN, TURN)
    assert robot.states == "idle progressing stuck"


def test_trotting_against_a_wall_is_stuck_and_letting_go_is_idle():
    robot = Robot().run(6, FORWARD, lambda t: (0.25 * math.sin(4 * math.pi * t), 0.0))
    assert robot.run(6).states == "idle stuck idle"


def test_standing_on_the_way_to_a_goal_is_stuck_only_after_a_long_wait():
    robot = Robot().goals(Goal.EXECUTING).run(18, STILL)
    assert robot.states == "idle progressing"
    assert robot.run(4, STILL).states == "idle progressing stuck"


@pytest.mark.parametrize(
    ("told", "moves", "states"),
    [
        (None, STILL, "idle"),
        (STILL, STILL, "idle"),
        (None, FORWARD, "idle"),
        (TURN, TURN, "idle progressing"),
        ((0.04, 0.0), (0.03, 0.0), "idle progressing"),
        (FORWARD, None, "idle"),
        (FORWARD, (math.nan, 0.0), "idle"),
        (TURN, STILL, "idle stuck"),
    ],
)
def test_only_a_base_known_not_to_follow_is_stuck(told, moves, states):
    assert Robot().run(30, told, moves).states == states


def test_the_estop_wins_at_once_and_is_not_time_spent_stuck():
    robot = Robot().goals(Goal.EXECUTING).run(0.2, FORWARD, FORWARD).estop(True).run(0.1, FORWARD)
    assert robot.states == "idle progressing estop"
    robot.run(30, FORWARD).estop(False).run(1, FORWARD).run(3, FORWARD, FORWARD)
    assert robot.states == "idle progressing estop progressing"


def test_every_lap_of_a_looped_bag_gives_the_same_states():
    robot = Robot()
    for _ in range(2):
        robot.now = 1000.0
        robot.goals(Goal.SUCCEEDED).run(1).goals(Goal.SUCCEEDED, Goal.EXECUTING).run(5, FORWARD)
    assert robot.states == "idle progressing stuck idle progressing stuck"


velocities = st.sampled_from([None, STILL, FORWARD, TURN])


@given(st.lists(st.tuples(st.floats(0.1, 4), velocities, velocities, st.sampled_from(Goal))))
def test_no_drive_makes_the_state_flicker(script):
    robot = Robot()
    for seconds, told, moves, status in script:
        robot.goals(status).run(seconds, told, moves)
    runs = [(state, len(list(steps)) * STEP) for state, steps in groupby(robot.steps)]
    assert all(seconds >= 1.4 for (state, seconds), _ in pairwise(runs) if state != "idle")
