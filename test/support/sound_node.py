"""A running `sound_bandit`, as its clients see it."""

from diagnostic_msgs.msg import DiagnosticArray
from nonverbal_hri.msg import Question, SoundStatus
from nonverbal_hri.srv import Feedback, StartLearning
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String

from nonverbal_common.ros.node import LATCHED

MEANING_OF_BEND = {"down": "stuck", "up": "accomplished", "flat": "progressing"}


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
        heard = {"state": meanings[question.sound.bend], "confidence": 9.0}
        return self.call(Feedback, "feedback", **{"question_id": question.id} | heard | fields)

    def teach(self, meanings=MEANING_OF_BEND, **request):
        """Give a whole lesson, as someone who goes by the bend alone."""
        assert self.call(StartLearning, "start_learning", **request).success
        question = self.question()
        while not (response := self.answer(question, meanings)).done:
            assert response.success, response.message
            question = self.question(after=question)
        self.until(learning=False, outcome=SoundStatus.LEARNED)

    def bends(self):
        return {
            s.bend: state for state, s in zip(self.status.states, self.status.sounds, strict=True)
        }
