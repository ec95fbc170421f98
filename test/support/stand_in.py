"""python -m support.stand_in ROBOT NAMESPACE DIRECTION: a robot's driver, as its topics show it.

Topics, types, QoS, rates and frames are the real driver's. Someone pushes the robot in DIRECTION
every two seconds, from when its force has a listener. A mobile robot is told to drive but does not
move.
"""

import signal
import sys
import time
from dataclasses import dataclass

import numpy as np
import rclpy
from geometry_msgs.msg import (
    Quaternion,
    TransformStamped,
    Twist,
    TwistStamped,
    Vector3,
    Vector3Stamped,
    WrenchStamped,
)
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from scipy.spatial.transform import Rotation
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from force_language.vocabulary import unit_vector
from nonverbal_common.ros.node import LATCHED

PUSH_EVERY, PUSH_LASTS, PUSH_NEWTONS = 1.9, 0.6, 15.0
OFFSET = np.array([4.0, -7.0, 22.0])
WRIST = Rotation.from_euler("xyz", [170, 20, 100], degrees=True)
HALF_TURN = Rotation.from_euler("z", 180, degrees=True)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


@dataclass
class Topic:
    name: str
    kind: type
    qos: QoSProfile | int
    rate: float  # 0: once
    message: object  # a function of the force on the base


def force(kind, frame, turned=None, sign=1):
    """The sensor's message, for a sensor turned so from the base."""
    to_sensor = sign * (np.eye(3) if turned is None else turned.inv().as_matrix())
    noise = np.random.default_rng(0)

    def message(on_base):
        x, y, z = (to_sensor @ on_base + OFFSET + noise.normal(0, 0.1, 3)).tolist()
        reading = kind()
        reading.header.frame_id = frame
        if kind is Vector3Stamped:
            reading.vector = Vector3(x=x, y=y, z=z)
        else:
            reading.wrench.force = Vector3(x=x, y=y, z=z)
        return reading

    return message


def tf(name, parent, child, turned, rate=0):
    transform = TransformStamped(child_frame_id=child)
    transform.header.frame_id = parent
    transform.transform.rotation = Quaternion(
        **dict(zip("xyzw", turned.as_quat().tolist(), strict=True))
    )
    return Topic(
        name, TFMessage, 100 if rate else LATCHED, rate, lambda _: TFMessage(transforms=[transform])
    )


def constant(name, message, qos, rate):
    return Topic(name, type(message), qos, rate, lambda _: message)


def topics_of(robot, namespace):
    drive = Twist(linear=Vector3(x=0.4))
    prefix = f"{namespace}/" if namespace else ""
    released = EStopStateArray(estop_states=[EStopState(state=EStopState.STATE_NOT_ESTOPPED)])
    jackal = [
        Topic("wrench", WrenchStamped, 10, 125, force(WrenchStamped, "handle", WRIST)),
        tf("tf_static", "base_link", "handle", WRIST),
        tf("tf", "odom", "base_link", HALF_TURN, rate=50),
        constant("platform/odom/filtered", Odometry(), 10, 50),
        constant("platform/emergency_stop", Bool(), qos_profile_sensor_data, 1),
    ]
    return {
        "jackal_humble": [*jackal, constant("platform/cmd_vel_unstamped", drive, 1, 20)],
        "jackal_jazzy": [*jackal, constant("platform/cmd_vel", TwistStamped(twist=drive), 1, 20)],
        "spot": [
            Topic("status/end_effector_force", Vector3Stamped, LATCHED, 50,
                  force(Vector3Stamped, f"{prefix}hand", WRIST)),
            tf("/tf", f"{prefix}body", f"{prefix}hand", WRIST, rate=50),
            constant("odometry", Odometry(), LATCHED, 50),
            constant("status/estop", released, LATCHED, 50),
            constant("cmd_vel", drive, 1, 10),
        ],
        "ur": [
            Topic("force_torque_sensor_broadcaster/wrench", WrenchStamped, 1, 500,
                  force(WrenchStamped, "tool0_controller", HALF_TURN * WRIST)),
            tf("/tf_static", "base_link", "base", HALF_TURN),
            tf("/tf", "base", "tool0_controller", WRIST, rate=500),
        ],
        "franka": [
            Topic("franka_robot_state_broadcaster/external_wrench_in_base_frame", WrenchStamped,
                  BEST_EFFORT, 1000, force(WrenchStamped, "base", sign=-1)),
        ],
        "generic": [
            Topic("wrench", WrenchStamped, 10, 125, force(WrenchStamped, "ft_frame", WRIST)),
            tf("/tf_static", "base_link", "ft_frame", WRIST),
        ],
    }[robot]  # fmt: skip


def push(seconds):
    phase = (seconds % PUSH_EVERY - (PUSH_EVERY - PUSH_LASTS)) / PUSH_LASTS
    return PUSH_NEWTONS * np.sin(np.pi * phase) if phase > 0 else 0.0


def main(robot, namespace, direction):
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("driver", namespace=namespace)
    topics = topics_of(robot, namespace)
    publishers = [node.create_publisher(t.kind, t.name, t.qos) for t in topics]
    while not publishers[0].get_subscription_count():
        time.sleep(0.02)
    due, start, way = [0.0] * len(topics), time.time(), unit_vector(direction)
    while True:
        index = due.index(seconds := min(due))
        time.sleep(max(0.0, start + seconds - time.time()))
        message = topics[index].message(push(seconds) * way)
        for part in getattr(message, "transforms", [message]):
            if hasattr(part, "header"):
                part.header.stamp = rclpy.time.Time(seconds=start + seconds).to_msg()
        publishers[index].publish(message)
        due[index] += 1 / topics[index].rate if topics[index].rate else np.inf


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(*sys.argv[1:])
