"""Each robot's stand-in against the installed nodes and the shipped parameter file."""

from pathlib import Path

import pytest
import yaml
from nonverbal_hri.msg import ForcePhrase, SoundStatus
from spot_msgs.msg import EStopState, EStopStateArray
from std_msgs.msg import String

from force_language.ros.settings import PhraseToForceSettings
from nonverbal_common.errors import NonverbalError
from nonverbal_common.launch_plan import plan, plan_node
from nonverbal_common.ros.node import LATCHED
from support.robots import ROBOTS, parameter_file, start_planned, start_stand_in


def section(robot, node):
    return yaml.safe_load(Path(parameter_file(robot)).read_text())[f"/**/{node}"]["ros__parameters"]


def bring_up(ros, robot, **options):
    """The nodes, once they have described the stand-in's push."""
    name, namespace, mobile = ROBOTS[robot]
    phrases = ros.listen(ForcePhrase, f"{namespace}/force_phrase")
    arguments = {"params_file": parameter_file(name), "monitor": str(mobile)}
    nodes = start_planned(ros, namespace=namespace, **arguments, **options)
    start_stand_in(ros, robot, namespace)
    # Slow discovery can make the node join in mid-push, and it rightly doubts that one.
    said = ros.until(lambda: [phrase for phrase in phrases if not phrase.cut_short])[0]
    frame = (f"{namespace}/" if robot == "spot" else "") + section(name, "force_to_phrase")["frame"]
    assert (said.direction, said.header.frame_id) == ("forward", frame)
    assert phrases[0].direction == "forward"
    assert said.confidence > 0.7
    return nodes.values()


@pytest.mark.parametrize("robot", ["jackal_jazzy", "spot"])
def test_a_push_forward_says_forward_and_a_blocked_drive_sounds_stuck(ros, pulse, robot):
    statuses = ros.listen(SoundStatus, f"{ROBOTS[robot][1]}/sound_bandit/status", LATCHED)
    with pulse.recording() as heard:
        nodes = bring_up(ros, robot, env=pulse.env)
        ros.until(lambda: statuses and statuses[-1].state == "stuck" and len(heard.sound))
    assert [node.stop() for node in nodes] == [0] * 4


def test_a_jackal_on_humble_is_felt_and_found_stuck_too(ros):
    states = ros.listen(String, "j100_0001/robot_state", LATCHED)
    bring_up(ros, "jackal_humble", without=["sound_bandit", "phrase_to_force"])
    ros.until(lambda: states and states[-1].data == "stuck")


def test_a_sensor_on_no_base_is_felt_and_makes_no_sound(ros, pulse):
    statuses = ros.listen(SoundStatus, "sound_bandit/status", LATCHED)
    with pulse.recording() as heard:
        nodes = bring_up(ros, "generic", env=pulse.env, without=["phrase_to_force"])
        ros.until(lambda: statuses)
        heard.catch_up()
        assert not len(heard.sound)
    assert [node.stop() for node in nodes] == [0] * 2


@pytest.mark.parametrize("robot", ["ur", "franka"])
def test_an_arm_is_felt(ros, robot):
    bring_up(ros, robot, without=["sound_bandit", "phrase_to_force"])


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
    settings = PhraseToForceSettings(**section(robot, "phrase_to_force"))
    assert (settings.estop_topic == "") == (robot in ("ur", "franka"))


def test_arguments_choose_nodes_and_reach_only_those_that_have_them():
    planned = plan({"force": "False", "page": "true", "voice": "spot", "use_sim_time": "true"})
    assert {node.executable: node.overrides for node in planned} == {
        "sound_bandit": {"use_sim_time": True, "voice": "spot"},
        "teaching_page": {"use_sim_time": True},
    }


def test_an_argument_that_was_left_out_does_not_override_the_parameter_file():
    given = {"namespace": "", "params_file": parameter_file("ur"), "use_sim_time": "false"}
    assert plan_node("guide", given).overrides == {}


@pytest.mark.parametrize("argument", [{"sound": "maybe"}, {"params_file": "nowhere.yaml"}])
def test_a_bad_argument_is_refused_by_name(argument):
    with pytest.raises(NonverbalError, match=next(iter(argument))):
        plan(argument)
