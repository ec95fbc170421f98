"""MuJoCo, the pipeline and the guide together, in simulated time."""

import math

import numpy as np
import pytest

pytest.importorskip("mujoco")

from force_language.simulation.closed_loop import ClosedLoop
from force_language.simulation.hand import PATHS, Hand, Walk
from force_language.simulation.robot import PERIOD, SimulatedRobot


def test_the_hand_leads_it_through_the_door_and_it_stops_when_let_go():
    loop = ClosedLoop(robot := SimulatedRobot(), delay=0.05)
    path = PATHS["door"](robot.grip)
    robot.lead(Walk(path, Hand(robot.grip)))
    rows = loop.run(17)
    assert math.dist(robot.grip, path[-1]) < 0.15
    assert rows[:, 0].min() == 0 == rows[-1, 0]
    assert loop.said
    assert all("forward" in utterance.description.direction for utterance in loop.said)


def test_it_stops_within_twenty_centimetres_of_letting_go_at_full_speed():
    loop = ClosedLoop(SimulatedRobot(walls=False), delay=0.05)
    *_, (speed, _, x, _) = loop.run(2, lambda t: 40 * min(t / 0.3, 1) + 2 * math.sin(4 * t))
    rows = loop.run(2)
    assert speed == pytest.approx(0.5, abs=0.001)
    assert 0 < rows[-1, 2] - x < 0.2
    assert rows[-1, 2] == pytest.approx(rows[round(0.6 / PERIOD), 2], abs=0.002)


@pytest.mark.parametrize(
    ("stiffness", "delay", "settles_in"),
    [
        (100, 0.05, 4),
        (1000, 0.05, 4),
        (5000, 0.05, 8),
        (1000, 0.3, 18),
    ],
)
def test_a_hand_that_holds_still_is_not_shaken_for_long(stiffness, delay, settles_in):
    loop = ClosedLoop(robot := SimulatedRobot(walls=False), delay)
    robot.hand = Hand(robot.grip + np.array([0.15, 0.05]), stiffness, damping=30)
    assert loop.run(settles_in)[:, 0].max() > 0.05
    assert np.abs(loop.run(3)[:, :2]).max() < 0.04


@pytest.mark.parametrize(("degrees", "knock"), [(8, 0), (0, 2), (-8, 2)])
def test_a_swinging_bag_or_a_slope_moves_it_less_than_half_a_metre(degrees, knock):
    loop = ClosedLoop(robot := SimulatedRobot(walls=False, bag_mass=3))
    robot.set_slope(math.radians(degrees))
    robot.swing_bag(knock, knock / 2)
    rows = loop.run(15)
    assert np.hypot(*rows[:, 2:].T).max() < 0.5
    assert np.abs(rows[-100:, 0].mean()) < 0.01
