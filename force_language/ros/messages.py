"""Numbers as ROS messages, and back. A field given anything but a Python float is sent as garbage.

A wrench is (6,): the force in newtons, then the torque in newton metres.
"""

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Vector3, WrenchStamped
from numpy.typing import ArrayLike
from std_msgs.msg import Header

from nonverbal_common.arrays import Array

LATEST_STAMP = 2**31 - 1


def stamp(seconds: float) -> Time:
    """A time that ROS cannot hold becomes zero, which means none."""
    if not 0 < seconds < LATEST_STAMP:
        return Time()
    return Time(sec=int(seconds), nanosec=min(round(seconds % 1 * 1e9), 999_999_999))


def seconds_of(time: Time) -> float:
    return float(time.sec + time.nanosec / 1e9)


def age_of(header: Header, now: float) -> float:
    """A message with no stamp counts as new."""
    stamped = seconds_of(header.stamp)
    return now - stamped if stamped else 0.0


def vector(values: ArrayLike) -> Vector3:
    x, y, z = np.asarray(values, float).tolist()
    return Vector3(x=x, y=y, z=z)


def wrench_array(message: WrenchStamped) -> Array:
    force, torque = message.wrench.force, message.wrench.torque
    return np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])


def wrench_message(wrench: Array, header: Header) -> WrenchStamped:
    message = WrenchStamped(header=header)
    force, torque = message.wrench.force, message.wrench.torque
    force.x, force.y, force.z, torque.x, torque.y, torque.z = map(float, wrench)
    return message
