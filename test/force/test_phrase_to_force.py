import signal
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import WrenchStamped
from hypothesis import given
from hypothesis import strategies as st
from nonverbal_hri.action import ApplyForce
from nonverbal_hri.srv import GenerateForce
from rclpy.action import ActionClient
from std_msgs.msg import Bool

from force_language import Limits, load_model
from force_language.models.calibration.making import PROMPTS, calibrate
from force_language.models.calibration.stored import save_calibration
from force_language.motion.playback import Playback
from force_language.motion.profile import DEFAULT_LIMITS
from force_language.ros.batch_subscription import BEST_EFFORT
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import sandbox
from support.sensors import Diagnostics, publish_static, set_parameter, transform
from support.trials import simulated_trials

LONG = "slowly forward"


class Robot:
    def __init__(self, ros, env=None, **parameters):
        self.ros, self.feedback = ros, []
        self.wrenches = ros.listen(WrenchStamped, "wrench_command", 5000)
        self._client = ActionClient(ros.node, ApplyForce, "apply_force")
        self.node = ros.start("phrase_to_force", env=env, **parameters)
        ros.until(self._client.server_is_ready)
        ros.meet("phrase_to_force")

    @property
    def forces(self):
        return forces(message.wrench.force for message in self.wrenches)

    def generate(self, text):
        return self.ros.call(GenerateForce, "generate_force", text=text)

    def set(self, **parameters):
        for name, value in parameters.items():
            assert set_parameter(self.ros, "phrase_to_force", name, value).successful

    def begin(self, text):
        sent = self._client.send_goal_async(ApplyForce.Goal(text=text), self.feedback.append)
        return self.ros.result(sent)

    def begin_pushing(self):
        self.wrenches.clear()
        goal = self.begin(LONG)
        outcome = goal.get_result_async()
        self.ros.until(lambda: self.wrenches and self.wrenches[-1].wrench.force.x > 1)
        return goal, outcome

    def apply(self, text):
        return self.ros.result(self.begin(text).get_result_async()).result

    def until_zero(self):
        self.ros.until(lambda: not self.forces[-1].any())

    def assert_within(self, max_force, max_rate):
        stamps = [message.header.stamp for message in self.wrenches]
        times = np.array([stamp.sec - stamps[0].sec + stamp.nanosec / 1e9 for stamp in stamps])
        steps = np.linalg.norm(np.diff(self.forces, axis=0), axis=1)
        assert np.linalg.norm(self.forces, axis=1).max() <= max_force
        assert (steps <= max_rate * np.minimum(np.diff(times), 0.01) + 1e-4).all()


def forces(vectors):
    return np.array([[vector.x, vector.y, vector.z] for vector in vectors])


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One node, with no language model, for the tests that leave it as they found it."""
    folder = tmp_path_factory.mktemp("robot")
    with sandbox(folder) as ros:
        robot = Robot(ros, {"HF_HOME": str(folder), "HF_HUB_CACHE": str(folder)}, frame="base")
        yield robot
        children = psutil.Process(robot.node.process.pid).children()
        assert robot.node.stop() == 0
    assert not any(child.is_running() for child in children)
    assert "Traceback" not in robot.node.log


@pytest.fixture
def robot(running):
    running.set(**DEFAULT_LIMITS.model_dump(), person="")
    running.wrenches.clear()
    yield running
    running.ros.spin(0.1)  # the last zeros


def test_the_service_gives_the_profile_or_the_reason_and_moves_nothing(robot):
    robot.set(max_force=5.0)
    answer = robot.generate("Please push HARSHLY to the left")
    expected = load_model().generate("harshly left", Limits(max_force=5))
    assert (answer.success, answer.phrase, answer.frame_id) == (True, "harshly left", "base")
    assert "force" in answer.limits_reached
    assert forces(answer.force) == pytest.approx(expected.force)
    assert list(answer.t) == pytest.approx(expected.t)

    for text in ["do not go left", "", "left right"]:
        with pytest.raises(ValueError) as reason:
            load_model().generate(text)
        answer, result = robot.generate(text), robot.apply(text)
        assert (answer.success, answer.message, answer.force) == (False, str(reason.value), [])
        assert (result.success, result.message) == (False, str(reason.value))
    assert not robot.wrenches


def test_a_person_who_was_calibrated_anew_is_read_anew(robot, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", robot.ros.environment["XDG_DATA_HOME"])
    trials = [replace(trial, participant="ada") for trial in simulated_trials(PROMPTS)]
    peaks = []
    for strength in (0.4, 1.0):
        pushes = [replace(trial, force=strength * trial.force) for trial in trials]
        save_calibration("ada", calibrate(load_model(), pushes))
        robot.set(person="ada")
        peaks.append(forces(robot.generate("up").force).max())
    assert peaks[1] > 1.5 * peaks[0]


def test_a_goal_streams_its_profile_within_the_limits_however_late_the_timer(robot):
    ros = robot.ros
    robot.set(max_force=8.0, max_force_rate=40.0)
    goal = robot.begin("harshly down")
    ros.until(lambda: len(robot.wrenches) > 10)
    robot.node.process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    robot.node.process.send_signal(signal.SIGCONT)
    result = ros.result(goal.get_result_async()).result
    robot.until_zero()

    assert (result.success, result.phrase) == (True, "harshly down")
    assert result.limits_reached
    assert {message.header.frame_id for message in robot.wrenches} == {"base"}
    assert not robot.forces[0].any()
    peak = load_model().generate("harshly down", Limits(max_force=8, max_force_rate=40)).peak
    assert -robot.forces[:, 2].min() == pytest.approx(peak, rel=0.3)
    robot.assert_within(8, 40)
    assert 0 < robot.feedback[-1].feedback.progress <= 1


def test_one_goal_at_a_time_until_it_is_cancelled_or_stopped(robot):
    ros = robot.ros
    estop = ros.node.create_publisher(Bool, "emergency_stop", BEST_EFFORT)
    robot.set(max_force_rate=10.0)
    goal, outcome = robot.begin_pushing()
    assert "another force" in robot.apply("left").message
    assert robot.generate("left").success
    goal.cancel_goal_async()
    assert ros.result(outcome).status == GoalStatus.STATUS_CANCELED
    robot.until_zero()
    robot.assert_within(25, 10)

    ros.until(estop.get_subscription_count)
    _, outcome = robot.begin_pushing()
    ros.until(lambda: estop.publish(Bool(data=True)) or outcome.done())
    assert outcome.result().result.message == "the emergency stop is on"
    robot.until_zero()
    assert robot.forces[robot.forces.any(axis=1)][-1, 0] > 0.5  # no ramp

    robot.wrenches[:-1] = []
    assert robot.apply("left").message == "the emergency stop is on"
    assert not robot.forces.any()
    robot.set(max_force_rate=200.0)
    ros.until(lambda: estop.publish(Bool(data=False)) or robot.apply("quickly up").success)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_on_zero_and_a_mistyped_limit_is_pointed_out(ros, how):
    robot = Robot(ros, max_forc=5, estop_topic="")
    assert "max_forc is no parameter, and is ignored: is it max_force?" in robot.node.log
    _, outcome = robot.begin_pushing()
    assert robot.node.stop(how) == 0
    robot.until_zero()
    assert ros.result(outcome).result.message == "the node is shutting down"


def test_the_watchdog_sends_zero_for_a_sender_that_was_killed(ros):
    controller = ros.listen(WrenchStamped, "wrench_reference")
    ros.start("wrench_watchdog")
    robot = Robot(ros, estop_topic="")
    ros.until(lambda: robot.apply("quickly forward") and any(m.wrench.force.x for m in controller))
    robot.begin_pushing()
    ros.until(lambda: controller[-1].wrench.force.x > 0.5)
    robot.node.stop(signal.SIGKILL)
    ros.until(lambda: controller[-1].wrench.force.x == 0)
    assert robot.forces[-1].any()


def test_a_goal_needs_a_stop_from_before_the_start_released_and_a_transform(ros):
    estop = ros.node.create_publisher(Bool, "stop", LATCHED)
    estop.publish(Bool(data=True))
    reports = Diagnostics(ros, "phrase_to_force")
    robot = Robot(ros, frame="base", command_frame="sensor", estop_topic="stop")
    assert robot.apply("left").message == "the emergency stop is on"

    estop.publish(Bool(data=False))
    reports.until(lambda report: report["message"] == "ok")
    refused = robot.apply("quickly forward")
    assert not refused.success and "sensor" in refused.message and not robot.wrenches

    publish_static(ros, transform("base", "sensor", yaw=90))
    ros.until(lambda: robot.apply("quickly forward").success)
    impulse = robot.forces.sum(axis=0)
    assert impulse / np.linalg.norm(impulse) == pytest.approx([0, -1, 0], abs=0.02)
    assert robot.wrenches[0].header.frame_id == "sensor"


def test_a_rare_word_holds_up_nothing_and_is_refused_offline(robot):
    ros = robot.ros
    client = ros.node.create_client(GenerateForce, "generate_force")
    ros.until(client.service_is_ready)
    rare = client.call_async(GenerateForce.Request(text="move left lugubriously"))
    (child,) = ros.until(psutil.Process(robot.node.process.pid).children)
    ros.until(lambda: "force_language.language.rare_words" in child.cmdline())
    child.suspend()
    assert robot.apply("quickly up").success
    assert not rare.done()
    child.resume()
    assert "lugubriously" in ros.result(rare).message


@pytest.mark.soak
def test_a_rare_word_becomes_a_force(ros):
    answer = Robot(ros).generate("move left lugubriously")
    assert answer.success, answer.message
    expected = load_model().generate("move left lugubriously").force
    assert forces(answer.force) == pytest.approx(expected, abs=1e-3)


@given(st.lists(st.floats(-1, 1) | st.floats(0, 0.02), max_size=200), st.integers(0, 200))
def test_playback_keeps_its_limits_and_ends_on_zero_whatever_the_ticks(ticks, release_at):
    limits = Limits(max_force=10, max_force_rate=30)
    playback = Playback(load_model().generate("sharply left", limits), limits, period=0.01)
    for count, elapsed in enumerate([*ticks, *[0.01] * 1000]):
        if count == release_at:
            playback.release()
        before = playback.force
        step = np.linalg.norm(playback.advance(elapsed) - before)
        assert step <= 30 * np.clip(elapsed, 0, 0.01) + 1e-9
        assert np.linalg.norm(playback.force) <= 10
        if playback.done:
            break
    assert playback.done and not playback.force.any()
