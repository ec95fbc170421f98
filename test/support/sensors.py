"""Force sensors on a DDS domain, and what the force nodes answer."""

import threading
import time
from collections import deque

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped, Vector3Stamped, Wrench, WrenchStamped
from nonverbal_hri.msg import ForcePhrase
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from force_language.ros.messages import stamp, vector
from force_language.vocabulary import unit_vector

RATE = 100
OFFSET = np.array([12.0, -7.0, 30.0])
TORQUE_OFFSET = np.array([0.4, -0.9, 0.2])
NOISE = np.repeat([0.05, 0.003], 3)
BEST_EFFORT = QoSProfile(depth=5000, reliability=ReliabilityPolicy.BEST_EFFORT)


def push(direction, peak=12.0, seconds=0.6):
    return np.outer(peak * np.hanning(int(seconds * RATE)), unit_vector(direction))


def rest(seconds=1.2):
    return np.zeros((int(seconds * RATE), 3))


def pushes(*directions):
    return np.vstack([rest(), *(part for words in directions for part in (push(words), rest()))])


def double_tap(direction="down", peak=15.0):
    tap = push(direction, peak, 0.07)
    return np.vstack([tap, rest(0.18), tap])


def held_at(grip, force, couple=0.0):
    """The wrench on the sensor, from a hand at this point."""
    return np.hstack([force, np.cross(grip, force) + couple])


def force_message(kind, force, seconds, frame="sensor"):
    if kind is Wrench:
        return Wrench(force=vector(force))
    message = kind()
    message.header.stamp, message.header.frame_id = stamp(seconds), frame
    if kind is Vector3Stamped:
        message.vector = vector(force)
    else:
        message.wrench.force = vector(force[:3])
        if len(force) == 6:
            message.wrench.torque = vector(force[3:])
    return message


class Sensor:
    """Sends forces on top of an offset and noise, stamped at 100 Hz however fast they go out."""

    def __init__(self, ros, topic="wrench", kind=WrenchStamped, qos=5000, frame="sensor"):
        self.publisher = ros.node.create_publisher(kind, topic, qos)
        self._ros, self._kind, self._frame = ros, kind, frame
        self._rng, self._time = np.random.default_rng(0), 1.7e9

    def connected(self, node="force_to_phrase"):
        self._ros.until(self.publisher.get_subscription_count)
        self._ros.meet(node)
        return self

    def send(self, forces, speed=10, noisy=True):
        """Each row is a force, or a force and a torque."""
        due = time.monotonic()
        width = np.shape(forces)[1]
        noise = self._rng.normal(0, NOISE[:width], np.shape(forces))
        for force in forces + np.append(OFFSET, TORQUE_OFFSET)[:width] + noisy * noise:
            self._time += 1 / RATE
            message = force_message(self._kind, force, self._time, self._frame)
            self.publisher.publish(serialize_message(message))
            due += 1 / RATE / speed
            if self._kind is Wrench:  # with no stamps, catching up would squeeze a push to a knock
                due = max(due, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0))


class LiveSensor(Sensor):
    """Runs on a thread, at rest until it is given a force."""

    def __init__(self, *arguments, width=3, **options):
        super().__init__(*arguments, **options)
        self._width = width

    def __enter__(self):
        self._queue, self._running = deque(), True
        self._thread = threading.Thread(target=self._run)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()

    def feel(self, forces):
        self._queue.append(np.pad(forces, [(0, len(rest())), (0, 0)]))

    def _run(self):
        while self._running:
            self.send(self._queue.popleft() if self._queue else np.zeros((10, self._width)))


def transform(parent, child, yaw=0.0, pitch=0.0):
    link = TransformStamped(child_frame_id=child)
    link.header.frame_id, link.header.stamp = parent, stamp(time.time())
    turn = link.transform.rotation
    quaternion = Rotation.from_euler("yz", [pitch, yaw], degrees=True).as_quat()
    turn.x, turn.y, turn.z, turn.w = quaternion.tolist()
    return TFMessage(transforms=[link])


def publish_static(ros, message, topic="/tf_static"):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = ros.node.create_publisher(TFMessage, topic, latched)
    publisher.publish(message)
    return publisher


def set_parameter(ros, node, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    (result,) = ros.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results
    return result


class Diagnostics:
    def __init__(self, ros, node):
        self._ros, self._node = ros, node
        self._reports = ros.listen(DiagnosticArray, "/diagnostics")

    @property
    def latest(self):
        """The node's last report, as its values and its "message". Empty before the first."""
        for report in reversed(self._reports):
            if (status := report.status[0]).name.endswith(self._node):
                values = {entry.key: entry.value for entry in status.values}
                return values | {"message": status.message}
        return {}

    def next(self):
        self._reports.clear()
        return self._ros.until(lambda: self.latest)

    def until(self, condition):
        return self._ros.until(lambda: condition(report := self.next()) and report)


def start_describing(ros, *arguments, namespace="", **parameters):
    """A running force_to_phrase, and the list that its phrases arrive in."""
    phrases = ros.listen(ForcePhrase, f"{namespace}/force_phrase")
    node = ros.start("force_to_phrase", "-r", f"__ns:={namespace or '/'}", *arguments, **parameters)
    ros.meet(f"{namespace}/force_to_phrase")
    ros.until(lambda: ros.node.count_publishers(f"{namespace}/force_phrase"))
    return node, phrases
