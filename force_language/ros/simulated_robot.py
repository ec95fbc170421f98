"""The simulated base in real time, behind the topics of a Jackal's driver."""

import math
import time
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import (
    Point,
    Pose,
    Quaternion,
    TransformStamped,
    Twist,
    TwistStamped,
    Wrench,
    WrenchStamped,
)
from nav_msgs.msg import Odometry
from numpy.typing import ArrayLike
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, Header
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from force_language.ros.messages import stamp, vector, wrench_array, wrench_message
from force_language.simulation.hand import PATHS, Hand, Walk
from force_language.simulation.robot import PERIOD, SENSOR_FRAME, SENSOR_POSITION, SimulatedRobot
from force_language.simulation.settings import SimulatedRobotSettings
from nonverbal_common.arrays import Array
from nonverbal_common.ros.node import LATCHED, Health, SuiteNode

TOUCH_TIMEOUT = 0.3  # s, so that a hand lets go when whoever moved it is gone
MAX_CATCH_UP = 0.25  # s; of a longer stall the rest is skipped
MAX_PUSH = 200.0  # N or N m
ESTOP_PERIOD = 0.2  # s


class SimulatedRobotNode(SuiteNode[SimulatedRobotSettings]):
    def __init__(self) -> None:
        super().__init__("simulated_robot", SimulatedRobotSettings)
        settings = self.settings
        self._robot = SimulatedRobot(
            settings.seed, walls=settings.walls, bag_mass=settings.bag_mass, slope=settings.slope
        )
        self._dragged_at = self._pushed_at = -math.inf
        self._stepped_to = time.monotonic()
        self._steps = 0

        kind = TwistStamped if settings.stamped else Twist
        self.create_subscription(kind, "cmd_vel", self._drive, 1)
        self.create_subscription(Point, "~/hand", self._drag, 1)
        self.create_subscription(Wrench, "~/push", self._push, 1)
        self.serve(SetBool, "~/estop", self._press_estop)
        self._wrench = self.create_publisher(WrenchStamped, "wrench", 100)
        self._odometry = self.create_publisher(Odometry, "platform/odom/filtered", 10)
        mux = "platform/cmd_vel" if settings.stamped else "platform/cmd_vel_unstamped"
        self._mux = self.create_publisher(kind, mux, 1)
        self._estop = self.create_publisher(
            Bool, "platform/emergency_stop", qos_profile_sensor_data
        )
        self._grip = self.create_publisher(Pose, "~/grip", 1)
        self._tf = self.create_publisher(TFMessage, "tf", 10)
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(
            _transform(Header(frame_id="base_link"), SENSOR_FRAME, SENSOR_POSITION, Quaternion())
        )
        self._start_walk(settings)
        self.every(PERIOD, self._catch_up)
        self.every(ESTOP_PERIOD, self._publish_estop)

    def health(self) -> Health:
        robot = self._robot
        return Health("", {"walking": robot.walk is not None, "emergency stop": robot.estopped})

    def reconfigure(self, settings: SimulatedRobotSettings) -> None:
        self._robot.set_slope(settings.slope)
        if settings.walk != self.settings.walk or settings == self.settings:
            self._start_walk(settings)

    def _start_walk(self, settings: SimulatedRobotSettings) -> None:
        robot = self._robot
        robot.let_go()
        if settings.walk in PATHS:
            robot.lead(Walk(PATHS[settings.walk](robot.grip), _hand(robot.grip, settings)))

    def _drive(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        if math.isfinite(twist.linear.x + twist.angular.z) and not self._robot.estopped:
            self._robot.drive(twist.linear.x, twist.angular.z)
            self._mux.publish(message)

    def _drag(self, target: Point) -> None:
        if math.hypot(target.x, target.y) < 1e6:  # NaN is not
            self._robot.let_go()
            self._robot.hand = _hand(np.array([target.x, target.y]), self.settings)
            self._dragged_at = self._robot.time

    def _push(self, wrench: Wrench) -> None:
        push = wrench_array(WrenchStamped(wrench=wrench))
        if np.abs(push).max() <= MAX_PUSH:
            self._robot.push, self._pushed_at = push, self._robot.time

    def _press_estop(self, request: Any, _: Any) -> None:
        self._robot.estopped = request.data
        self._publish_estop()

    def _publish_estop(self) -> None:
        self._estop.publish(Bool(data=self._robot.estopped))

    def _catch_up(self) -> None:
        robot, now, clock = self._robot, time.monotonic(), self.now()
        self._stepped_to = max(self._stepped_to, now - MAX_CATCH_UP)
        # Rounded, so that a timer's jitter does not bunch the samples.
        for _ in range(round((now - self._stepped_to) / PERIOD)):
            self._stepped_to += PERIOD
            if robot.walk is None and robot.time - self._dragged_at > TOUCH_TIMEOUT:
                robot.let_go()
            if robot.time - self._pushed_at > TOUCH_TIMEOUT:
                robot.push[:] = 0
            self._step(stamp(clock - now + self._stepped_to))

    def _step(self, at: Time) -> None:
        reading = self._robot.step()
        self._wrench.publish(wrench_message(reading, Header(stamp=at, frame_id=SENSOR_FRAME)))
        self._steps += 1
        if self._steps % 2 == 0:
            self._publish_odometry(Header(stamp=at, frame_id="odom"))

    def _publish_odometry(self, header: Header) -> None:
        x, y, yaw = self._robot.pose.tolist()
        heading = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
        odometry = Odometry(header=header, child_frame_id="base_link")
        odometry.pose.pose = Pose(position=Point(x=x, y=y), orientation=heading)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self._robot.velocity
        self._odometry.publish(odometry)
        self._tf.publish(_transform(header, "base_link", (x, y, 0.0), heading))
        x, y = self._robot.grip.tolist()
        self._grip.publish(Pose(position=Point(x=x, y=y), orientation=heading))


def _hand(target: Array, settings: SimulatedRobotSettings) -> Hand:
    return Hand(target, settings.hand_stiffness, settings.hand_damping)


def _transform(header: Header, child: str, position: ArrayLike, rotation: Quaternion) -> TFMessage:
    message = TransformStamped(header=header, child_frame_id=child)
    message.transform.translation, message.transform.rotation = vector(position), rotation
    return TFMessage(transforms=[message])
