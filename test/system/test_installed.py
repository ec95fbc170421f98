"""What `colcon test` runs: the installed nodes do their main job. It needs no test extras."""

from nonverbal_hri.msg import ForcePhrase, Question
from nonverbal_hri.srv import GenerateForce, StartLearning

from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import sandbox
from nonverbal_common.tables import csv_bytes


def test_a_phrase_becomes_a_force_which_becomes_the_phrase_again(tmp_path):
    with sandbox(tmp_path) as ros:
        phrases = ros.listen(ForcePhrase, "force_phrase")
        ros.start("force_to_phrase")
        ros.start("phrase_to_force")
        profile = ros.call(GenerateForce, "generate_force", text="quickly to the left")
        rest = [(0.0, 0.0, 0.0)] * 200
        forces = rest + [(force.x, force.y, force.z) for force in profile.force] + rest
        (tmp_path / "push.csv").write_bytes(csv_bytes(["fx", "fy", "fz"], forces))
        ros.meet("force_to_phrase")
        ros.start("replay_recording", recording=tmp_path / "push.csv", rate=100.0, speed=4.0)
        assert ros.until(lambda: phrases)[0].direction == "left"


def test_the_sound_node_asks_a_question(tmp_path):
    with sandbox(tmp_path) as ros:
        questions = ros.listen(Question, "sound_bandit/question", LATCHED)
        ros.start("sound_bandit", output="files", folder=tmp_path / "sounds")
        assert ros.call(StartLearning, "sound_bandit/start_learning").success
        ros.until(lambda: questions and questions[-1].id and any(tmp_path.glob("sounds/*.wav")))
