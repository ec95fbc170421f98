"""The simulated base obeys physics, and its node looks like a Jackal's driver."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped, Vector3, Wrench, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from force_language.simulation.hand import Hand, Walk, through_the_door
from force_language.simulation.robot import GRIP, PERIOD, SimulatedRobot


def run(robot, seconds, speed=0.0, turn_rate=0.0):
    readings = []
    for _ in range(round(seconds / PERIOD)):
        robot.drive(speed, turn_rate)
        readings.append(robot.step())
    return np.array(readings)


def test_the_sensor_reads_a_push_and_its_moment_on_an_offset():
    robot = SimulatedRobot()
    rest = run(robot, 1)
    robot.push[:] = [20, -5, 0, 0, 0, 2]
    change = run(robot, 2)[100:].mean(axis=0) - rest.mean(axis=0)
    assert change[:3] == pytest.approx([20, -5, 0], abs=0.1)
    assert change[3:] == pytest.approx(np.cross(GRIP, [20, -5, 0]) + np.array([0, 0, 2]), abs=0.02)
    assert np.linalg.norm(rest.mean(axis=0)) > 5
    assert rest[:, :3].std(axis=0) == pytest.approx([0.1] * 3, rel=0.3)


@pytest.mark.parametrize("command", [(0.5, 0), (-0.2, 0), (0, 0.8), (0.3, -0.4)])
def test_it_drives_as_told_and_stops_when_commands_do(command):
    robot = SimulatedRobot()
    run(robot, 1.5, *command)
    assert robot.velocity == pytest.approx(command, abs=0.06)
    for _ in range(100):
        robot.step()
    assert robot.velocity == pytest.approx((0, 0), abs=0.005)


def test_the_sensor_feels_the_handles_inertia():
    robot = SimulatedRobot()
    rest = run(robot, 1).mean(axis=0)
    impulse = (run(robot, 1, speed=0.5) - rest).sum(axis=0) * PERIOD
    assert impulse[0] == pytest.approx(-0.6 * 0.5, abs=0.06)


def test_it_brakes_and_stands_under_the_hardest_pull_of_a_hand():
    robot = SimulatedRobot(walls=False)
    robot.push[0] = Hand.max_force
    for speed in np.linspace(0, 0.5, 100):
        run(robot, PERIOD, speed)
    start = robot.pose[0]
    for speed in np.linspace(0.5, 0, 33):
        run(robot, PERIOD, speed)
    run(robot, 2)
    assert robot.pose[0] - start == pytest.approx(0.085, abs=0.015)


def test_a_wall_stops_it():
    robot = SimulatedRobot()
    run(robot, 15, speed=0.3)
    assert 2.2 < robot.pose[0] < 2.55


def test_a_bag_weighs_and_swings_and_a_slope_leans():
    empty, loaded = SimulatedRobot(), SimulatedRobot(bag_mass=2)
    rest = run(empty, 1).mean(axis=0)
    assert run(loaded, 1).mean(axis=0)[2] - rest[2] == pytest.approx(-2 * 9.81, abs=0.1)
    loaded.swing_bag(2, 0)
    assert run(loaded, 3)[:, 0].std() > 3
    empty.set_slope(0.1)
    leaning = run(empty, 2)[100:].mean(axis=0) - rest
    assert leaning[0] == pytest.approx(-0.6 * 9.81 * math.sin(0.1), abs=0.1)


def test_a_walker_waits_for_a_robot_that_stands():
    robot = SimulatedRobot()
    robot.lead(Walk(through_the_door(robot.grip), Hand(robot.grip)))
    run(robot, 8)
    assert 30 < robot.hand.force(robot.grip, np.zeros(2))[0] <= 45.01
    assert np.linalg.norm(robot.hand.target - robot.grip) < 0.3


@pytest.mark.parametrize("stamped", [False, True])
def test_the_node_drives_reports_and_obeys_its_emergency_stop(ros, stamped):
    odometry = ros.listen(Odometry, "platform/odom/filtered")
    wrenches = ros.listen(WrenchStamped, "wrench")
    estops = ros.listen(Bool, "platform/emergency_stop", qos_profile_sensor_data)
    twist = Twist(linear=Vector3(x=0.3))
    command = TwistStamped(twist=twist) if stamped else twist
    driver = ros.node.create_publisher(type(command), "cmd_vel", 1)
    pusher = ros.node.create_publisher(Wrench, "simulated_robot/push", 1)
    ros.start("simulated_robot", stamped=stamped, walls=False)
    ros.meet("simulated_robot")
    rest = ros.until(lambda: odometry and estops and wrenches)[0].wrench.force.y

    pusher.publish(Wrench(force=Vector3(x=math.nan)))
    ros.node.create_timer(0.05, lambda: driver.publish(command))
    ros.until(lambda: odometry[-1].twist.twist.linear.x > 0.28)
    assert ros.call(SetBool, "simulated_robot/estop", data=True).success
    ros.until(lambda: estops[-1].data and abs(odometry[-1].twist.twist.linear.x) < 0.01)

    pusher.publish(Wrench(force=Vector3(y=15.0)))
    ros.until(lambda: any(message.wrench.force.y > rest + 14 for message in wrenches))
    ros.until(lambda: abs(wrenches[-1].wrench.force.y - rest) < 1)
    assert {message.header.frame_id for message in wrenches} == {"handle"}
