import signal
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.srv import GenerateForce

from force_language import Limits, load_model
from force_language.models.calibration import PROMPTS, calibrate, save_calibration
from force_language.motion.profile import DEFAULT_LIMITS
from nonverbal_common.ros.sandbox import sandbox
from support.applying import Sender
from support.sensors import publish_static, transform
from support.trials import simulated_trials


def forces(vectors):
    return np.array([[vector.x, vector.y, vector.z] for vector in vectors])


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One node, with no language model, for the tests that leave it as they found it."""
    folder = tmp_path_factory.mktemp("robot")
    with sandbox(folder) as ros:
        robot = Sender(
            ros,
            env={"HF_HOME": str(folder), "HF_HUB_CACHE": str(folder)},
            frame="base",
            estop_topic="",
        )
        yield robot
        children = psutil.Process(robot.node.process.pid).children()
        assert robot.node.stop() == 0
    assert not psutil.wait_procs(children, timeout=60)[1]
    assert "Traceback" not in robot.node.log


@pytest.fixture
def robot(running):
    running.set(**DEFAULT_LIMITS.model_dump(), person="")
    running.clear()
    return running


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
    assert not robot.messages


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
    ros.until(lambda: len(robot.messages) > 10)
    robot.node.process.send_signal(signal.SIGSTOP)
    time.sleep(0.2)
    robot.node.process.send_signal(signal.SIGCONT)
    result = ros.result(goal.get_result_async()).result
    robot.until_zero()

    assert (result.success, result.phrase) == (True, "harshly down")
    assert result.limits_reached
    assert {message.header.frame_id for message in robot.messages} == {"base"}
    assert not robot.wrenches[0].any()
    peak = load_model().generate("harshly down", Limits(max_force=8, max_force_rate=40)).peak
    assert -robot.wrenches[:, 2].min() == pytest.approx(peak, rel=0.3)
    robot.assert_within(8, 40)
    assert 0 < robot.feedback[-1].feedback.progress <= 1


def test_a_cancelled_goal_ends_at_the_rate_limit(robot):
    robot.set(max_force_rate=10.0)
    goal, outcome = robot.begin_pushing()
    assert robot.generate("left").success
    goal.cancel_goal_async()
    assert robot.ros.result(outcome).status == GoalStatus.STATUS_CANCELED
    robot.until_zero()
    robot.assert_within(25, 10)


def test_a_signal_ends_on_zero_and_a_mistyped_limit_is_pointed_out(ros):
    robot = Sender(ros, max_forc=5, estop_topic="")
    assert "max_forc is no parameter, and is ignored: is it max_force?" in robot.node.log
    _, outcome = robot.begin_pushing()
    assert robot.node.stop(signal.SIGTERM) == 0
    robot.until_zero()
    assert ros.result(outcome).result.message == "the node is shutting down"


def test_the_watchdog_sends_zero_for_a_sender_that_was_killed(ros):
    controller = ros.listen(WrenchStamped, "wrench_reference")
    ros.start("wrench_watchdog")
    robot = Sender(ros, estop_topic="")
    ros.until(lambda: robot.apply("quickly forward") and any(m.wrench.force.x for m in controller))
    robot.begin_pushing()
    ros.until(lambda: controller[-1].wrench.force.x > 0.5)
    robot.node.stop(signal.SIGKILL)
    ros.until(lambda: controller[-1].wrench.force.x == 0)
    assert robot.wrenches[-1].any()


def test_a_goal_needs_its_transform_and_is_turned_by_it(ros):
    robot = Sender(ros, frame="base", command_frame="sensor", estop_topic="")
    assert "sensor" in robot.refusal()

    publish_static(ros, transform("base", "sensor", yaw=90))
    ros.until(lambda: robot.apply("quickly forward").success)
    impulse = robot.wrenches[:, :3].sum(axis=0)
    assert impulse / np.linalg.norm(impulse) == pytest.approx([0, -1, 0], abs=0.02)
    assert robot.messages[0].header.frame_id == "sensor"


def test_a_rare_word_holds_up_nothing_and_is_refused_offline(robot):
    ros = robot.ros
    client = ros.node.create_client(GenerateForce, "generate_force")
    ros.until(client.service_is_ready)
    rare = client.call_async(GenerateForce.Request(text="move left lugubriously"))
    children = psutil.Process(robot.node.process.pid).children
    (child,) = ros.until(lambda: [c for c in children() if "spawn_main" in "".join(c.cmdline())])
    child.suspend()
    try:
        assert robot.apply("quickly up").success
        waiting = robot.begin("move left lugubriously").get_result_async()
        assert robot.say("stop").startswith("stopped")
        assert not rare.done()
    finally:
        child.resume()
    assert not ros.result(waiting).result.success
    assert "lugubriously" in ros.result(rare).message


@pytest.mark.soak
def test_a_rare_word_becomes_a_force(ros):
    answer = Sender(ros).generate("move left lugubriously")
    assert answer.success, answer.message
    expected = load_model().generate("move left lugubriously").force
    assert forces(answer.force) == pytest.approx(expected, abs=1e-3)
