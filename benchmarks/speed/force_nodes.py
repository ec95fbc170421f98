"""The force nodes as processes of their own, beside plain rclpy subscribers."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped, Twist, WrenchStamped
from rclpy.serialization import deserialize_message, serialize_message
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from benchmarks.speed.row import Row
from force_language.contacts import Detector
from force_language.recordings.wrenches import decode_wrenches
from force_language.ros.batch_subscription import BatchSubscription
from force_language.ros.messages import stamp, vector
from force_language.samples import Samples
from force_language.simulation.streams import random_phrases, simulate_stream
from nonverbal_common.ros.sandbox import Running, Sandbox, sandbox

WRENCH = "geometry_msgs/msg/WrenchStamped"
AS_DEPLOYED = {"ROS_PYTHON_CHECK_FIELDS": "0"}
PLAIN_SUBSCRIBER = """
import rclpy, signal, sys
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage
qos = QoSProfile(depth=5000, reliability=ReliabilityPolicy.BEST_EFFORT)
rclpy.init()
node = rclpy.create_node("plain")
node.create_subscription(WrenchStamped, "wrench", lambda message: None, qos)
node.create_subscription(TFMessage, "/tf", lambda message: None, qos)
signal.signal(signal.SIGINT, signal.SIG_DFL)
if "events" in sys.argv:
    from rclpy.experimental import EventsExecutor
    executor = EventsExecutor()
    executor.add_node(node)
    executor.spin_until_future_complete(rclpy.Future(), 600)  # with no timeout it spins when idle
rclpy.spin(node)
"""
NODE_THAT_NOTES_ITS_DECISIONS = """
import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
from force_language.contacts import Detector
from nonverbal_common.ros.main import run_node
feed, decided = Detector.feed, []
def noted(*arguments):
    contacts = feed(*arguments)
    decided.extend(time.time() for _ in contacts)
    return contacts
Detector.feed = noted
run_node("force_language.ros.force_to_phrase", "ForceToPhrase")
print(*decided)
"""


def measure(folder: Path) -> Iterator[Row]:
    for part in (cpu, cpu_with_tf, burst, readiness, latency, guiding):
        with sandbox(folder) as ros:
            yield from part(ros)


def cpu(ros: Sandbox) -> Iterator[Row]:
    node, wrench = describing(ros)
    streaming = ros.start(
        "force_to_phrase", "-r", "__ns:=/guided", env=AS_DEPLOYED, topic="/wrench"
    )
    human = BatchSubscription(ros.node, "guided/human_wrench", [WRENCH])
    nodes = [node, streaming, plain(ros), plain(ros, "events")]
    messages = serialised(stream(3, 1000))[:7000]
    ros.until(lambda: wrench.get_subscription_count() == len(nodes))
    ros.until(lambda: wrench.publish(messages[0]) or human.take())
    *ours, default, events = cpu_us(
        nodes, lambda: paced(lambda i: wrench.publish(messages[i]), len(messages), 1000)
    ) / len(messages)
    unit = "us CPU per message"
    for cost, work in zip(ours, ("", ", sending human_wrench"), strict=True):
        work = f"force_to_phrase at 1 kHz{work}"
        yield Row(work, "topic", cost, unit, default, "an empty callback", 0.5)
        yield Row(work, "topic", cost, unit, events, "an empty callback on EventsExecutor")


def guiding(ros: Sandbox) -> Iterator[Row]:
    """From a 1 kHz sensor, through force_to_phrase and guide, to cmd_vel."""
    _, wrench = describing(ros)
    ros.start("guide", env=AS_DEPLOYED, estop_topic="", frame="sensor")
    human = BatchSubscription(ros.node, "human_wrench", [WRENCH])
    velocities = BatchSubscription(ros.node, "cmd_vel", ["geometry_msgs/msg/Twist"])
    ros.meet("guide")
    ros.until(lambda: human.publishers and velocities.publishers)
    t = np.arange(0, 32, 0.001)
    push = 15 * np.clip(np.minimum((t % 4 - 2.5) / 0.2, (4 - t % 4) / 0.2), 0, 1)
    push *= 1 + 0.05 * np.sin(9 * t)
    force = np.outer(push, [1, 0, 0]) + np.random.default_rng(0).normal(3, 0.1, (len(t), 3))
    messages, sent = serialised(Samples(1e9 + t, t, force, frame="sensor")), np.zeros(len(t))

    def send(index: int) -> None:
        sent[index] = time.time()
        wrench.publish(messages[index])

    paced(send, len(t), 1000)
    passed_on, driven = human.take_batch().sent, velocities.take_batch()
    speeds = np.array([deserialize_message(each, Twist).linear.x for each in driven.payloads])
    moving = driven.sent[speeds > 0]
    onsets = sent[1:][(push[1:] >= 5) & (push[:-1] < 5)]
    starts = moving[moving.searchsorted(onsets)] - onsets
    yield Row("from 5 N to motion, the slowest of 8", "topic", starts.max(), "s", at_most=0.15)
    # A sample is in the first human_wrench whose batch was taken after it. That is at the latest
    # the one sent a millisecond after the sample, and the cmd_vel that follows carries it.
    during = sent[(t % 4 > 2.8) & (t % 4 < 3.7)]
    arrived = driven.sent[
        driven.sent.searchsorted(passed_on[passed_on.searchsorted(during + 1e-3)])
    ]
    ms = 1000 * float(np.percentile(arrived - during, 99))
    yield Row("from a sample to cmd_vel, 99th percentile", "topic", ms, "ms", at_most=20)


def readiness(ros: Sandbox) -> Iterator[Row]:
    code = "import rclpy, torch; print('imported', flush=True); import time; time.sleep(60)"
    starts = {
        "listening": lambda: ros.start("force_to_phrase", env=AS_DEPLOYED),
        "imported": lambda: ros.run([sys.executable, "-c", code]),
    }
    costs = []
    for sign, start in starts.items():
        began, running = time.perf_counter(), start()
        while sign not in running.log and running.process.poll() is None:
            time.sleep(0.005)
        memory = psutil.Process(running.process.pid).memory_info().rss
        costs.append({"s": time.perf_counter() - began, "MB": memory / 1e6})
        running.stop(signal.SIGKILL)
    for unit, ours in costs[0].items():
        baseline = costs[1][unit], "importing torch and rclpy"
        yield Row("force_to_phrase ready", "node", ours, unit, *baseline, 1.3)


def cpu_with_tf(ros: Sandbox) -> Iterator[Row]:
    node, wrench = describing(ros, frame="link0", use_sim_time=True)
    other = plain(ros, "--ros-args", "-p", "use_sim_time:=true")
    tf, clock = (
        ros.node.create_publisher(*on, 10) for on in [(TFMessage, "/tf"), (Clock, "/clock")]
    )
    ros.until(lambda: all(each.get_subscription_count() == 2 for each in (wrench, tf, clock)))
    samples = stream(2, 1000)[:4000]
    messages, links = serialised(samples), [*(f"link{n}" for n in range(6)), samples.frame]
    arm = serialize_message(
        TFMessage(
            transforms=[
                TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
                for parent, child in pairwise(links)
            ]
        )
    )

    def send(index: int) -> None:
        clock.publish(Clock(clock=stamp(samples.stamp[index])))
        if index % 2 == 0:
            tf.publish(arm)
        wrench.publish(messages[index])

    ours, baseline = cpu_us([node, other], lambda: paced(send, len(messages), 1000)) / len(messages)
    work = "the same through a six-joint /tf at 500 Hz, with /clock at 1 kHz"
    yield Row(work, "topic", ours, "us CPU per wrench", baseline, "empty callbacks", 0.5)


def burst(ros: Sandbox) -> Iterator[Row]:
    _, wrench = describing(ros)
    reports = ros.listen(DiagnosticArray, "/diagnostics")
    messages = serialised(stream(2, 10_000))[:40_000]
    paced(lambda index: wrench.publish(messages[index]), len(messages), 10_000)
    ros.spin(0.2)
    reports.clear()
    values = {entry.key: entry.value for entry in ros.until(lambda: reports)[0].status[0].values}
    lost = len(messages) - int(values["samples"])
    yield Row("force_to_phrase at 10 kHz, of 40,000 messages", "topic", lost, "dropped", at_most=0)


def latency(ros: Sandbox) -> Iterator[Row]:
    messages = serialised(stream(40, 200, gap=(1.5, 1.7)))
    (samples,), detector = decode_wrenches(messages, WRENCH, 0.0), Detector()
    deciding = [index for index in range(len(samples)) if detector.feed(samples[index : index + 1])]
    phrases = BatchSubscription(ros.node, "force_phrase", ["nonverbal_hri/msg/ForcePhrase"])
    node = ros.run([sys.executable, "-c", NODE_THAT_NOTES_ITS_DECISIONS], env=AS_DEPLOYED)
    wrench = connected_sensor(ros)
    sent, said, first = [], [], 0
    for last in deciding:
        # The last 120 ms, more than the longest poll, come at the sensor's own pace.
        for part, rate_hz in (
            (messages[first : last - 24], 10_000),
            (messages[last - 24 : last], 200),
        ):
            paced(lambda index, part=part: wrench.publish(part[index]), len(part), rate_hz)
        sent.append(time.time())
        wrench.publish(messages[last])
        said += ros.until(lambda: phrases.take_batch().sent.tolist())
        first = last + 1
    node.stop()
    decided = np.array(node.log.splitlines()[-1].split(), float)
    for start, times, target in (
        ("deciding that a contact has ended", decided, 0.5),
        ("sending the sample that decides it", sent, None),
    ):
        ms = 1000 * float(np.percentile(np.subtract(said, times), 99))
        work = f"from {start} to the phrase, 99th percentile"
        yield Row(work, "topic", ms, "ms", 10, "one period at 100 Hz", target)


def describing(ros: Sandbox, **parameters: Any) -> tuple[Running, Any]:
    node = ros.start("force_to_phrase", env=AS_DEPLOYED, **parameters)
    return node, connected_sensor(ros)


def connected_sensor(ros: Sandbox) -> Any:
    wrench = ros.node.create_publisher(WrenchStamped, "wrench", 5000)
    ros.until(wrench.get_subscription_count)
    ros.meet("force_to_phrase")
    return wrench


def plain(ros: Sandbox, *arguments: str) -> Running:
    return ros.run([sys.executable, "-c", PLAIN_SUBSCRIBER, *arguments], env=AS_DEPLOYED)


def stream(pushes: int, rate_hz: float, **options: Any) -> Samples:
    return simulate_stream(random_phrases(pushes, 0), seed=0, rate_hz=rate_hz, **options).samples


def serialised(samples: Samples) -> list[bytes]:
    message, payloads = WrenchStamped(header=Header(frame_id=samples.frame)), []
    for seconds, force in zip(samples.stamp, samples.force, strict=True):
        message.header.stamp, message.wrench.force = stamp(seconds), vector(force)
        payloads.append(serialize_message(message))
    return payloads


def paced(send: Callable[[int], None], count: int, rate_hz: float) -> None:
    began = time.perf_counter()
    for index in range(count):
        send(index)
        if (early := began + (index + 1) / rate_hz - time.perf_counter()) > 0:
            time.sleep(early)


def cpu_us(nodes: Sequence[Running], work: Callable[[], None]) -> Any:
    """Of all each process's threads, DDS's included."""

    def used() -> Any:
        return np.array([sum(psutil.Process(n.process.pid).cpu_times()[:2]) for n in nodes])

    time.sleep(0.5)  # discovery
    before = used()
    work()
    return 1e6 * (used() - before)
