import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import Vector3Stamped, Wrench, WrenchStamped
from nav_msgs.msg import Odometry
from nonverbal_hri.msg import ForceDirection
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import deserialize_message
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Empty, String
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from force_language.recordings.topics import force_topic
from force_language.ros.batch_subscription import DEPTH, BatchSubscription, time_between_ticks
from force_language.ros.messages import stamp, wrench_array
from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError
from support.data import real_data
from support.sensors import (
    BEST_EFFORT,
    OFFSET,
    RATE,
    Diagnostics,
    Sensor,
    double_tap,
    force_message,
    held_at,
    publish_static,
    push,
    pushes,
    rest,
    set_parameter,
    start_describing,
    transform,
)

SPOT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def directions(ros, phrases, count):
    ros.until(lambda: len(phrases) >= count)
    return [phrase.direction for phrase in phrases]


def test_a_push_comes_out_on_every_topic(ros):
    texts = ros.listen(String, "force_phrase/text")
    headings = ros.listen(ForceDirection, "force_direction")
    markers = ros.listen(MarkerArray, "force_markers")
    node, phrases = start_describing(ros)
    sensor = Sensor(ros, qos=BEST_EFFORT).connected()
    began = time.time()
    sensor.send(rest())
    sensor.send(push("left"), speed=1)
    sensor.send(rest())
    (said,) = ros.until(lambda: phrases)

    assert (said.direction, said.header.frame_id, said.cut_short) == ("left", "sensor", False)
    assert said.phrase == f"{said.modifier} left".strip() == ros.until(lambda: texts)[0].data
    assert said.impulse.y == pytest.approx(12 * 0.6 / 2, rel=0.1)
    assert said.peak == pytest.approx(12, rel=0.1)
    assert int(began) <= said.start.sec <= said.end.sec <= time.time()
    assert said.alternatives and said.latent and 0.5 < said.confidence <= 1
    ros.until(lambda: headings and not headings[-1].direction)
    assert {heading.direction for heading in headings[:-1]} == {"left"}
    ros.until(lambda: any(array.markers[0].text == said.phrase for array in markers))
    arrows = [array.markers[0].points[1] for array in markers if array.markers[0].points]
    assert max(arrow.y for arrow in arrows) > 0.1

    report = Diagnostics(ros, "force_to_phrase").next()
    assert (report["frame"], report["phrases"], report["samples"]) == ("sensor", "1", "300")
    assert np.array(report["bias (N)"].strip("[]").split(","), float) == pytest.approx(
        OFFSET, abs=0.1
    )
    assert said.phrase in node.log
    assert node.stop(signal.SIGTERM) == 0


def parts(messages):
    return np.array([*map(wrench_array, messages)])


def test_the_persons_wrench_twists_and_a_double_tap_that_stops(ros):
    grip = [0.0, 0.3, 0.2]
    wrenches = ros.listen(WrenchStamped, "human_wrench")
    stops = ros.listen(Empty, "stop")
    _, phrases = start_describing(ros, grip=grip, frame="base", rotation=[0.0, 0.0, 90.0])
    sensor = Sensor(ros).connected()
    ros.until(lambda: sensor.send(held_at(grip, rest(0.1))) or wrenches)

    def play(force, couple=0.0, speed=10):
        count = len(phrases)
        sensor.send(held_at(grip, rest()))
        sensor.send(held_at(grip, force, couple), speed)
        sensor.send(held_at(grip, rest()))
        return ros.until(lambda: phrases[count:])

    (said,) = play(push("forward", seconds=1), speed=1)
    assert (said.kind, said.direction) == ("push", "left")
    ros.until(lambda: parts(wrenches)[:, 1].max() > 6 and not parts(wrenches[-1:]).any())
    values = parts(wrenches)
    assert not values[0].any()
    assert (abs(values[:, :3]) < [0.5, 12.5, 0.5]).all()
    assert abs(values[:, 3:]).max() < 0.15
    assert {each.header.frame_id for each in wrenches} == {"base"}
    assert wrenches[-1].header.stamp.sec == pytest.approx(time.time(), abs=60)

    (said,) = play(push("up", 1, seconds=1), push("down", 3, seconds=1))
    assert (said.kind, said.phrase, said.direction) == ("twist", "turn right", "")
    assert not stops

    tapped = push("forward", seconds=2)
    tapped[80:112] += double_tap()
    assert play(tapped)[0].phrase == "double tap"
    ros.until(lambda: stops and phrases[-1].direction == "left")
    assert len(stops) == 1


def test_a_faulty_sensor_is_named_and_gives_no_wrench(ros):
    wrenches = ros.listen(WrenchStamped, "human_wrench")
    reports = Diagnostics(ros, "force_to_phrase")
    start_describing(ros)
    sensor = Sensor(ros).connected()
    ros.until(lambda: sensor.send(rest(0.1)) or wrenches)
    sensor.send(np.vstack([rest(), push("left")[:30]]), speed=3)

    def named(cause, send):
        def until(condition):
            ros.until(lambda: send() or ros.spin(0.03) or condition())

        until(lambda: cause in reports.latest.get("message", ""))
        wrenches.clear()
        until(lambda: len(wrenches) > 20)
        assert not parts(wrenches[-5:]).any()

    named("frozen", lambda: sensor.send(rest(0.2) + push("left")[30], speed=2, noisy=False))
    named("exactly zero", lambda: sensor.send(rest(0.2) - OFFSET, speed=2, noisy=False))
    other = Sensor(ros).connected()

    def both():
        for _ in range(30):
            sensor.send(rest(0.01))
            other.send(rest(0.01) + 9)

    named("two sensors", both)


@pytest.mark.parametrize(("kind", "qos", "speed"), [(Vector3Stamped, SPOT, 10), (Wrench, 100, 1)])
def test_it_finds_the_topics_type(ros, kind, qos, speed):
    sensor = Sensor(ros, "arm/force", kind, qos)
    _, phrases = start_describing(ros, topic="arm/force")
    sensor.connected().send(pushes("up"), speed)
    assert directions(ros, phrases, 1) == ["up"]


def test_a_wrong_topic_is_named_and_the_right_one_still_heard(ros):
    reports = Diagnostics(ros, "force_to_phrase")
    Sensor(ros, "ft_data")
    node, phrases = start_describing(ros)
    expected = "nothing publishes on /wrench (other force topics: /ft_data)"
    reports.until(lambda report: report["message"] == expected)
    assert node.log.count(expected) == 1
    tare = ros.call(Trigger, "force_to_phrase/tare")
    assert (tare.success, tare.message) == (False, expected)

    wrong = ros.node.create_publisher(String, "wrench", 1)
    ros.until(lambda: "/wrench carries std_msgs/msg/String" in node.log)
    ros.node.destroy_publisher(wrong)
    Sensor(ros).connected().send(pushes("down"))
    assert directions(ros, phrases, 1) == ["down"]


@pytest.mark.parametrize("name", ["model", "person"])
def test_a_bad_model_or_profile_gets_one_message(ros, tmp_path, name):
    (tmp_path / "junk").write_text("junk")
    node = ros.start("force_to_phrase", **{name: tmp_path / "junk" if name == "model" else "junk"})
    assert node.process.wait(60) == 1
    (message,) = node.log.splitlines()
    assert message.startswith("error: ") and "junk" in message


def test_one_topic_for_two_types_is_refused(ros):
    ros.node.create_publisher(String, "odom", 1)
    with pytest.raises(NonverbalError, match=r"cannot listen for .*WrenchStamped on odom"):
        BatchSubscription(ros.node, "odom", ["geometry_msgs/msg/WrenchStamped"])


def test_tare_enable_live_parameters_and_a_warning_of_lost_samples(ros):
    node, phrases = start_describing(ros)
    sensor = Sensor(ros).connected()
    sensor.send(rest())
    assert ros.call(SetBool, "force_to_phrase/enable", data=False).success
    sensor.send(pushes("up"))
    assert ros.call(SetBool, "force_to_phrase/enable", data=True).success

    assert "nobody" in set_parameter(ros, "force_to_phrase", "person", "ghost").reason
    assert set_parameter(ros, "force_to_phrase", "threshold", 50.0).successful
    sensor.send(pushes("down"))
    assert ros.call(SetBool, "force_to_phrase/enable", data=True).success
    assert set_parameter(ros, "force_to_phrase", "threshold", 1.0).successful

    tool = np.array([0, 0, -9.0])
    sensor.send(rest(0.5) + tool)
    assert ros.call(Trigger, "force_to_phrase/tare").success
    sensor.send(pushes("right") + tool)
    assert directions(ros, phrases, 1) == ["right"]

    assert "lost in transit" not in node.log
    node.process.send_signal(signal.SIGSTOP)
    sensor.send(rest(2 * DEPTH / RATE) + tool, speed=1000)
    node.process.send_signal(signal.SIGCONT)
    ros.until(lambda: sensor.send(rest(0.1) + tool) or "lost in transit" in node.log)


def test_nan_and_a_stream_that_stops_in_mid_push(ros):
    node, phrases = start_describing(ros)
    sensor = Sensor(ros).connected()
    sensor.send(np.vstack([rest(0.2) * np.nan, pushes("left"), rest(1) * np.nan, rest()]))
    sensor.send(push("forward")[:40])
    assert directions(ros, phrases, 2) == ["left", "forward"]
    assert [phrase.cut_short for phrase in phrases] == [False, True]
    report = Diagnostics(ros, "force_to_phrase").next()
    assert report["dropped samples"] == "120"
    assert "nothing is arriving on /wrench" in report["message"]
    assert node.log.count("NaN") == 1


def test_words_refer_to_the_chosen_frame_and_are_never_guessed(ros):
    node, phrases = start_describing(
        ros, namespace="/j100", frame="base", tf_topic="tf", tf_static_topic="tf_static"
    )
    wrist = ros.node.create_publisher(TFMessage, "j100/tf", 100)
    sensor = Sensor(ros, "j100/wrench", frame="j100/hand").connected("j100/force_to_phrase")
    ros.until(lambda: sensor.send(pushes("up")) or "transform" in node.log)
    assert "/j100/wrench" in node.log and "base" in node.log

    fixed = publish_static(ros, transform("wrist", "j100/hand", yaw=45), "j100/tf_static")
    ros.until(lambda: wrist.get_subscription_count() and fixed.get_subscription_count())
    assert fixed.wait_for_all_acked(Duration(seconds=60))
    for part in np.array_split(pushes("forward"), 30):
        wrist.publish(transform("j100/base", "wrist", yaw=45))
        wrist.publish(transform("j100/base", "heel", yaw=10))
        wrist.publish(TFMessage())
        sensor.send(part)
    assert directions(ros, phrases, 1) == ["left"]
    assert phrases[0].header.frame_id == "j100/base"


def test_a_person_is_heard_during_a_commanded_force_but_braking_is_not(ros):
    commands = ros.node.create_publisher(WrenchStamped, "wrench_command", 10)
    odometry = ros.node.create_publisher(Odometry, "odom", 100)
    _, phrases = start_describing(ros, odometry_topic="odom")
    sensor = Sensor(ros).connected()
    ros.until(lambda: odometry.get_subscription_count())
    sensor.send(rest())
    for force in push("up"):
        commands.publish(force_message(WrenchStamped, -force, time.time()))
        sensor.send([force])
    sensor.send(rest(), speed=2)

    braking = np.vstack([rest(0.5), push("forward"), rest(0.8)])
    moving = Odometry()
    for force, speed in zip(braking, 1.0 - np.cumsum(braking[:, 0]) / braking.sum(), strict=True):
        moving.twist.twist.linear.x = float(speed)
        odometry.publish(moving)
        sensor.send([force], speed=1)
    sensor.send(pushes("left"))
    assert directions(ros, phrases, 2) == ["up", "left"]


def test_a_paused_simulation_does_not_cut_a_push_and_unstamped_forces_follow_it(ros):
    clock = ros.node.create_publisher(Clock, "/clock", 100)
    sensor = Sensor(ros, kind=Wrench, qos=BEST_EFFORT)
    _, phrases = start_describing(ros, use_sim_time=True)
    sensor.connected()
    ros.until(clock.get_subscription_count)
    for step, force in enumerate(pushes("backward")):
        clock.publish(Clock(clock=stamp(100 + step / 100)))
        sensor.send([force])
        if step == 150:
            ros.spin(2)
    (said,) = ros.until(lambda: phrases)
    assert (said.direction, said.cut_short, said.start.sec) == ("backward", False, 101)
    assert said.impulse.x == pytest.approx(-3.6, rel=0.1)


@pytest.mark.parametrize(
    ("ticks", "expected"),
    [
        pytest.param({0: 100, 1: 101, 9: 109}, [100.5, 105], id="lost ticks"),
        pytest.param({0: 100, 1: 101}, [100.5, 102], id="a pause"),
        pytest.param({0: 100, 1: 101, 9: 0}, [100.5, 101], id="a loop"),
        pytest.param({1: 101}, [101, 101], id="one tick"),
    ],
)
def test_simulated_time_between_ticks(ticks, expected):
    ticks_sent, times = np.array(list(ticks.items()), float).T
    assert time_between_ticks(np.array([0.5, 5.0]), ticks_sent, times) == pytest.approx(expected)


def test_a_full_queue_keeps_the_newest_and_counts_the_rest(ros):
    subscription = BatchSubscription(ros.node, "numbers", ["std_msgs/msg/String"])
    publisher = ros.node.create_publisher(String, "numbers", 10)
    ros.until(lambda: publisher.publish(String()) or subscription.take_batch().payloads)
    subscription.match()
    for number in range(DEPTH + 7):
        publisher.publish(String(data=str(number)))
    ros.spin(0.05)  # an executor must leave them alone
    batch = subscription.take_batch()
    assert (len(batch.payloads), subscription.lost) == (DEPTH, 7)
    assert str(DEPTH + 6).encode() in batch.payloads[-1]
    assert batch.fills_queue_in == pytest.approx(batch.sent[-1] - batch.sent[0], rel=0.01)


@pytest.mark.soak
def test_a_replay_at_full_speed_and_without_a_clock_loses_no_phrase(ros):
    bag = Bag(real_data("recordings/iiwa_stamps_jitter.bag"))
    payloads = [bag.cdr(message) for message in bag.messages([force_topic(bag, "")])]
    _, phrases = start_describing(ros)
    sensor = Sensor(ros, qos=10).connected()
    for payload in payloads:
        sensor.publisher.publish(deserialize_message(payload, WrenchStamped))
    assert " ".join(directions(ros, phrases, 8)) == "up up up down down up up up"
