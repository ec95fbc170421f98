"""A WrenchStamped as (6,) newtons and newton metres, and back."""

import numpy as np
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Header

from nonverbal_common.arrays import Array


def wrench_array(message: WrenchStamped) -> Array:
    force, torque = message.wrench.force, message.wrench.torque
    return np.array([force.x, force.y, force.z, torque.x, torque.y, torque.z])


def wrench_message(wrench: Array, header: Header) -> WrenchStamped:
    message = WrenchStamped(header=header)
    force, torque = message.wrench.force, message.wrench.torque
    force.x, force.y, force.z, torque.x, torque.y, torque.z = map(float, wrench)
    return message
