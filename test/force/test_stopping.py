"""Whatever should end a force or forbid one does, on real DDS. A button is pressed once."""

import signal
import threading
import time
from contextlib import contextmanager

import pytest
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.action import ApplyForce
from rosgraph_msgs.msg import Clock
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage

from force_language.ros.messages import stamp
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import sandbox
from nonverbal_common.ros.topics import Delivery
from support.applying import Sender
from support.estop import released_estop, start_repeating
from support.sensors import transform

ON, UNKNOWN = "the emergency stop is on", "the emergency stop is not known to be released"
RELIABLE, BEST_EFFORT = Delivery(reliable=True).profile(1), Delivery(reliable=False).profile(1)
PRESSED, RELEASED = Bool(data=True), Bool(data=False)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("sender")) as ros:
        yield Sender(ros)
    assert "Traceback" not in ros.running[0].log


@pytest.fixture
def sender(running):
    """With default settings, and no publisher on the e-stop's topic."""
    yield running
    node = running.ros.node
    for publisher in [p for p in node.publishers if p.topic_name == "/emergency_stop"]:
        node.destroy_publisher(publisher)
    running.until_reported("nobody publishes")


def button(sender, qos, kind=Bool):
    publisher = sender.ros.node.create_publisher(kind, "emergency_stop", qos)
    sender.ros.meet("phrase_to_force")
    return publisher


def until_released(sender):
    sender.reports.until(lambda report: report["emergency stop"] == "released")


@contextmanager
def repeated(send, period):
    done = threading.Event()

    def repeat():
        while not done.wait(period):
            send()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def test_with_no_estop_heard_nothing_runs_and_the_refusal_gives_the_way_out(sender):
    reason = sender.refusal()
    assert reason.startswith(f"{UNKNOWN}: nobody publishes /emergency_stop")
    assert "set estop_topic to ''" in reason
    assert sender.say("forward") == f"refused: {reason}"

    button(sender, RELIABLE, String)
    sender.until_reported("carries std_msgs/msg/String")


@pytest.mark.parametrize("qos", [LATCHED, RELIABLE, BEST_EFFORT])
def test_one_press_ends_a_push_without_a_ramp_however_short_it_is(sender, qos):
    estop = button(sender, qos)
    estop.publish(RELEASED)
    until_released(sender)
    _, outcome = sender.begin_pushing()
    estop.publish(PRESSED)
    assert sender.cut_short(outcome) == ON
    assert sender.wrenches[sender.wrenches.any(axis=1)][-1, 0] > 1
    assert sender.refusal() == ON

    estop.publish(RELEASED)
    sender.ros.meet("phrase_to_force")
    assert "nothing was asked for" in sender.refusal("again")
    _, outcome = sender.begin_pushing()
    estop.publish(PRESSED)
    time.sleep(0.002)
    estop.publish(RELEASED)
    assert sender.cut_short(outcome) == ON


def test_a_latched_press_counts_beside_a_publisher_that_does_not_latch(sender):
    other, estop = button(sender, RELIABLE), button(sender, LATCHED)
    estop.publish(PRESSED)
    sender.until_reported(ON)
    other.publish(RELEASED)
    sender.ros.spin(0.5)
    assert sender.refusal() == ON
    estop.publish(RELEASED)
    until_released(sender)


def test_a_press_from_before_the_node_started_counts_beside_a_silent_publisher(ros):
    ros.node.create_publisher(Bool, "emergency_stop", RELIABLE)
    ros.node.create_publisher(Bool, "emergency_stop", LATCHED).publish(PRESSED)
    assert Sender(ros).refusal() == ON


def test_one_button_cannot_release_another(sender):
    first = button(sender, LATCHED)
    first.publish(PRESSED)
    sender.until_reported(ON)
    second = released_estop(sender.ros)
    sender.ros.spin(0.7)
    second.publish(RELEASED)
    sender.ros.spin(0.7)
    assert sender.refusal() == ON
    first.publish(RELEASED)
    until_released(sender)

    _, outcome = sender.begin_pushing()
    sender.ros.node.destroy_publisher(first)
    sender.ros.node.destroy_publisher(second)
    assert sender.cut_short(outcome).startswith(UNKNOWN)


def test_spot_must_say_of_every_estop_that_it_is_released(sender):
    def says(*states):
        estop.publish(EStopStateArray(estop_states=[EStopState(state=s) for s in states]))

    estop = button(sender, LATCHED, EStopStateArray)
    says(2, 2)
    until_released(sender)
    _, outcome = sender.begin_pushing()
    says(2, 0)
    assert sender.cut_short(outcome).startswith(UNKNOWN)


def test_a_repeating_estop_that_is_frozen_or_killed_ends_the_push(ros):
    estop = start_repeating(ros)
    sender = Sender(ros)
    for how in (signal.SIGSTOP, signal.SIGKILL):
        until_released(sender)
        _, outcome = sender.begin_pushing()
        ros.spin(0.3)
        estop.process.send_signal(how)
        try:
            assert sender.cut_short(outcome).startswith(UNKNOWN)
            assert sender.refusal().startswith(UNKNOWN)
        finally:
            estop.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("seconds", [0.4, pytest.param(4, marks=pytest.mark.soak)])
def test_after_a_freeze_neither_the_push_nor_what_was_asked_meanwhile_runs(sender, seconds):
    ros = sender.ros
    hand = ros.node.create_publisher(WrenchStamped, "human_wrench", 1)
    released_estop(ros)
    until_released(sender)
    _, outcome = sender.begin_pushing()
    sender.node.process.send_signal(signal.SIGSTOP)
    with repeated(lambda: hand.publish(WrenchStamped()), 0.005):  # in time, it fills the queues
        ros.spin(seconds)
        old_goal = sender.client.send_goal_async(ApplyForce.Goal(text="left"))
        sender.command.publish(String(data="up"))
        ros.spin(seconds)
    sender.messages.clear()
    sender.node.process.send_signal(signal.SIGCONT)
    assert "frozen" in sender.cut_short(outcome)
    assert "frozen" in ros.result(ros.result(old_goal).get_result_async()).result.message
    sender.until_reported("ok")
    assert not sender.wrenches[1:].any()  # it may have been frozen in the act of sending one


def test_a_push_ends_when_simulated_time_or_its_transform_stops(ros):
    clock = ros.node.create_publisher(Clock, "/clock", 1)
    tf = ros.node.create_publisher(TFMessage, "/tf", 1)
    sender = Sender(ros, estop_topic="", use_sim_time=True, frame="base", command_frame="hand")
    assert "nothing has arrived on /clock" in sender.refusal()

    def ticking():
        return repeated(lambda: clock.publish(Clock(clock=stamp(time.monotonic()))), 0.01)

    def moving():
        return repeated(lambda: tf.publish(transform("base", "hand")), 0.02)

    with moving():
        with ticking():
            sender.until_reported("ok")
            _, outcome = sender.begin_pushing()
        assert sender.cut_short(outcome) == sender.refusal() == "/clock has stopped"
    with ticking():
        with moving():
            sender.until_reported("ok")
            _, outcome = sender.begin_pushing()
        assert "the transform from base to hand is" in sender.cut_short(outcome)
        assert "s old" in sender.refusal()
