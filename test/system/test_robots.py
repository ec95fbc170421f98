"""Each robot's stand-in against the installed nodes and the shipped parameter file."""

from pathlib import Path

import pytest
import yaml
from nonverbal_hri.msg import ForcePhrase, SoundStatus
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import String

from nonverbal_common.errors import NonverbalError
from nonverbal_common.launch_plan import plan
from nonverbal_common.ros.node import LATCHED
from support.robots import ROBOTS, parameter_file, start_planned, start_stand_in


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_push_forward_says_forward_and_a_blocked_drive_sounds_stuck(ros, pulse, robot):
    name, namespace, mobile = ROBOTS[robot]
    topic = f"/{namespace}/" if namespace else "/"
    phrases = ros.listen(ForcePhrase, f"{topic}force_phrase")
    statuses = ros.listen(SoundStatus, f"{topic}sound_bandit/status", LATCHED)
    with pulse.recording() as heard:
        arguments = {"params_file": parameter_file(name), "monitor": str(mobile)}
        nodes = start_planned(ros, pulse.env, namespace=namespace, **arguments)
        ros.meet(f"{topic}force_to_phrase")
        ros.until(lambda: statuses)
        start_stand_in(ros, robot, namespace)
        # Slow discovery can make the node join in mid-push, and it rightly doubts that one.
        said = ros.until(lambda: [phrase for phrase in phrases if not phrase.cut_short])[0]
        if mobile:
            ros.until(lambda: statuses[-1].state == "stuck" and len(heard.sound))
        assert bool(len(heard.sound)) == mobile

    with open(parameter_file(name)) as file:  # noqa: PTH123
        frame = yaml.safe_load(file)["/**/force_to_phrase"]["ros__parameters"]["frame"]
    prefix = f"{namespace}/" if robot == "spot" else ""
    assert (said.direction, said.header.frame_id) == ("forward", prefix + frame)
    assert phrases[0].direction == "forward"
    assert said.confidence > 0.7
    assert [node.stop() for node in nodes.values()] == [0] * len(nodes)


def test_spots_latched_estop_is_a_state_of_its_own(ros):
    stops = [EStopState(state=EStopState.STATE_NOT_ESTOPPED), EStopState(state=1)]
    publisher = ros.node.create_publisher(EStopStateArray, "status/estop", LATCHED)
    publisher.publish(EStopStateArray(estop_states=stops))
    states = ros.listen(String, "robot_state", LATCHED)
    ros.start("state_monitor", "--params-file", parameter_file("spot"))
    ros.until(lambda: states and states[-1].data == "estop")
    publisher.publish(EStopStateArray(estop_states=stops[:1]))
    ros.until(lambda: states[-1].data == "idle")


@pytest.mark.parametrize("robot", ["ur", "franka", "jackal", "spot", "generic"])
def test_only_the_arms_files_go_without_an_estop(robot):
    sections = yaml.safe_load(Path(parameter_file(robot)).read_text())
    estop = sections["/**/phrase_to_force"]["ros__parameters"]["estop_topic"]
    assert (estop == "") == (robot in ("ur", "franka"))


def test_arguments_choose_nodes_and_reach_only_those_that_have_them():
    planned = plan({"force": "False", "page": "true", "voice": "spot", "use_sim_time": "true"})
    assert {node.executable: node.overrides for node in planned} == {
        "sound_bandit": {"use_sim_time": True, "voice": "spot"},
        "teaching_page": {"use_sim_time": True},
    }


@pytest.mark.parametrize("argument", [{"sound": "maybe"}, {"params_file": "nowhere.yaml"}])
def test_a_bad_argument_is_refused_by_name(argument):
    with pytest.raises(NonverbalError, match=next(iter(argument))):
        plan(argument)
