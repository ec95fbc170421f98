"""A running `sound_bandit`, as its clients see it."""

from diagnostic_msgs.msg import DiagnosticArray
from nonverbal_hri.msg import Question, SoundStatus
from nonverbal_hri.srv import Feedback, StartLearning
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String

from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import sandbox
from support.audio import TAKES, private_pulse, reports_a_gap, watching_the_machine
from support.listening import loops

MEANING_OF_BEND = {"down": "stuck", "up": "accomplished", "flat": "progressing"}
QUICK = """
states:
  stuck: {meaning: It needs help, sound: {bpm: 300, bpl: 4, bend: down}, play: repeat}
  accomplished: {meaning: It is done, sound: {bpm: 300, bpl: 2, bend: up}, play: once}
  progressing: {meaning: It works, sound: {bpm: 300, bpl: 1, bend: flat}, play: 2}
parameters: {bpm: 300, bpl: [1, 2, 4], bend: [down, flat, up]}
"""
"""Loops of 1.6 s, to keep the tests short."""


def vocabulary_file(folder, vocabulary=QUICK):
    (folder / "states.yaml").write_text(vocabulary)
    return folder / "states.yaml"


def retaken_if_the_machine_stalls(test):
    """For a test of exactly what is heard: `test(ros, pulse, folder)`.

    A failed take is made again only if the node reported a gap and the whole machine stalled.
    """

    def takes(tmp_path, monkeypatch):
        for take in range(1, TAKES + 1):
            folder, failure = tmp_path / f"take {take}", None
            folder.mkdir()
            monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
            with private_pulse() as pulse, sandbox(folder) as ros, watching_the_machine() as stalls:
                try:
                    test(ros, pulse, folder)
                except (AssertionError, KeyError) as error:  # KeyError: beeps that no sound has
                    failure = error
            said = "".join(running.log for running in ros.running)
            assert "Traceback" not in said, said
            if not failure:
                return
            if take == TAKES or not (stalls and reports_a_gap(said)):
                raise failure

    return takes


def heard(ros, recording, count):
    """The first loops, once that many are over."""

    def are_over():
        begun = len(loops(recording.samples))
        return begun > count or (begun == count and recording.ends_in_silence(0.3))

    ros.until(are_over)
    return loops(recording.samples)[:count]


class SoundNode:
    def __init__(self, ros, *, env=None, name="sound_bandit", **parameters):
        """Each life of a node needs its own `name`, as DDS takes 20 s to forget a killed one."""
        self.ros, self.name = ros, name
        self.running = ros.start("sound_bandit", "-r", f"__node:={name}", env=env, **parameters)
        # A subscription made before the node is known can wait 3 s for a latched message.
        ros.until(lambda: ros.node.count_publishers(f"{name}/status"))
        self.questions = ros.listen(Question, f"{name}/question", LATCHED)
        self.statuses = ros.listen(SoundStatus, f"{name}/status", LATCHED)
        ros.until(lambda: self.statuses and self.questions)
        self._states = None

    @property
    def status(self):
        return self.statuses[-1]

    def until(self, **fields):
        """Until the status has those values."""
        self.ros.until(lambda: all(getattr(self.status, k) == v for k, v in fields.items()))

    def say(self, state):
        """Publish a state, latched."""
        self._states = self._states or self.ros.node.create_publisher(
            String, "robot_state", LATCHED
        )
        self._states.publish(String(data=state))

    def call(self, kind, service, **fields):
        return self.ros.call(kind, f"{self.name}/{service}", **fields)

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "set_parameters", parameters=parameters).results[0]

    def diagnostics(self):
        """The next report's message and values."""
        reports = self.ros.listen(DiagnosticArray, "/diagnostics")
        (status,) = self.ros.until(lambda: reports)[0].status
        return status.message, {pair.key: pair.value for pair in status.values}

    def question(self, after=None):
        """The open question, once there is one other than `after`."""
        self.ros.until(lambda: self.questions[-1].id not in ("", after and after.id))
        return self.questions[-1]

    def answer(self, question, meanings=MEANING_OF_BEND, **fields):
        given = {"state": meanings[question.sound.bend], "confidence": 9.0}
        return self.call(Feedback, "feedback", **{"question_id": question.id} | given | fields)

    def teach(self, meanings=MEANING_OF_BEND, **request):
        """Give a whole lesson, as someone who goes by the bend alone. Returns the last question."""
        assert self.call(StartLearning, "start_learning", **request).success
        self.until(learning=True)
        question = self.question()
        while not (response := self.answer(question, meanings)).done:
            assert response.success, response.message
            question = self.question(after=question)
        self.until(learning=False, outcome=SoundStatus.LEARNED)
        self.ros.until(lambda: not self.questions[-1].id)
        return question

    def bends(self):
        return {
            s.bend: state for state, s in zip(self.status.states, self.status.sounds, strict=True)
        }
