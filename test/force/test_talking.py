"""Sentences on `command`, their replies and cues, `stop`, and a person who resists."""

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Empty, Header, String

from force_language.ros.messages import wrench_message
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import sandbox
from nonverbal_common.ros.topics import Delivery
from support.applying import LONG, Sender

ROBOT_FILE = """
/**/phrase_to_force:
  ros__parameters:
    estop_topic: ""
    words: [flex=up, basta=stop]
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sender")
    (folder / "robot.yaml").write_text(ROBOT_FILE)
    with sandbox(folder) as ros:
        hand = ros.node.create_publisher(WrenchStamped, "human_wrench", 10)
        ros.node.create_publisher(String, "command", LATCHED).publish(String(data="backward"))
        sender = Sender(ros, "--params-file", str(folder / "robot.yaml"))
        sender.feel = lambda *wrench: hand.publish(wrench_message(np.array(wrench), Header()))
        yield sender
    assert "Traceback" not in sender.node.log


@pytest.fixture
def sender(running):
    running.clear()
    yield running
    running.clear()
    running.say("stop")


def until_cues(sender, *cues):
    sender.ros.until(lambda: len(sender.cues) >= len(cues))
    assert [cue.data for cue in sender.cues] == list(cues)


def test_each_sentence_gets_a_reply_a_cue_and_a_line_in_the_log(sender):
    assert sender.say("Gently flex, please.").startswith("understood: ")
    sender.ros.until(lambda: sender.wrenches[:, 2].max(initial=0) > 0.5)
    assert sender.say("what a nice robot").startswith("refused: ")
    assert sender.say("Basta!").startswith("stopped: ")
    until_cues(sender, "understood", "refused", "stopped")
    for line in ("please.' understood", "robot' refused", "please.' ended: a stop word", "!' stop"):
        sender.ros.until(lambda line=line: line in sender.node.log)


def test_a_sentence_that_was_latched_before_the_start_is_not_obeyed(sender):
    assert "'backward'" not in sender.node.log


def test_a_turn_is_a_torque_and_a_follow_up_refers_to_it(sender):
    sender.say("turn left for five seconds")
    sender.ros.until(lambda: sender.wrenches[:, 5].max(initial=0) > 0.5)
    assert "turn right" in sender.say("the other way")
    sender.ros.until(lambda: sender.wrenches[-1, 5] < -0.5)
    assert not sender.wrenches[:, :5].any()
    assert sender.generate("turn right").torque[50].z < 0


def test_a_new_request_takes_over_without_a_gap_or_a_jump(sender):
    _, outcome = sender.begin_pushing()
    sender.ros.until(lambda: sender.times[-1] > 1)
    held, count = sender.wrenches[-1, 0], len(sender.messages)
    sender.say("harder")
    assert sender.ros.result(outcome).result.message == "a newer request took over"
    sender.ros.until(lambda: sender.wrenches[-1, 0] > 1.1 * held)
    assert sender.wrenches[count:, 0].min() > 0.95 * held
    assert sender.apply("quickly backward").success
    sender.assert_within(25, 200)


@pytest.mark.parametrize("text", ["stop", "go left, no, STOP " + "and so on " * 5000])
def test_a_stop_word_ends_the_push_and_tells_everyone_as_a_sentence_or_a_goal(sender, text):
    for send in (sender.say, sender.apply):
        _, outcome = sender.begin_pushing()
        send(text)
        assert sender.cut_short(outcome) == "a stop word ended it"
        assert sender.wrenches[sender.wrenches.any(axis=1)][-1, 0] > 1  # no ramp
        sender.ros.until(lambda: sender.stops)


def test_what_was_said_before_a_stop_never_runs_after_it_and_what_follows_does(sender):
    for text in [LONG] * 30 + ["stop", "quickly up"]:
        sender.command.publish(String(data=text))
    sender.ros.until(lambda: len(sender.replies) == 32 and sender.wrenches[:, 2].any())
    sender.until_zero()
    assert sender.replies[-2].data.startswith("stopped")
    assert not sender.wrenches[sender.wrenches[:, 2] != 0, 0].any()


@pytest.mark.parametrize("reliable", [True, False])
def test_one_message_on_stop_ends_the_push(sender, reliable):
    stop = sender.ros.node.create_publisher(Empty, "stop", Delivery(reliable).profile(1))
    sender.ros.meet("phrase_to_force")
    _, outcome = sender.begin_pushing()
    stop.publish(Empty())
    assert "`stop`" in sender.cut_short(outcome)
    assert sender.ros.until(lambda: sender.cues[1:])[0].data == "stopped"


def test_a_person_who_resists_ends_it_and_one_who_helps_does_not(sender):
    sender.say(LONG)
    for wrench in [(30, 0, 0, 0, 0, 0), (-2, 0, -30, 0, 0, 0)]:
        sender.feel(*wrench)
        sender.ros.spin(0.4)
    assert len(sender.replies) == 1
    sender.feel(-40, 0, 0, 0, 0, 0)
    reply = sender.ros.until(lambda: sender.replies[1:])[0].data
    assert reply == "stopped: the person resisted with over 4 N"
    sender.until_zero()
    until_cues(sender, "understood", "stopped")


@pytest.mark.soak
def test_keep_going_ends_by_itself_after_ten_seconds(sender):
    assert sender.apply("keep going forward").success
    sender.until_zero()
    assert 9.5 < sender.times[sender.wrenches.any(axis=1)][-1] <= 10.1
