"""A running phrase_to_force, and all that it says and sends."""

import numpy as np
from geometry_msgs.msg import WrenchStamped
from nonverbal_hri.action import ApplyForce
from nonverbal_hri.srv import GenerateForce
from rclpy.action import ActionClient
from std_msgs.msg import Empty, String

from force_language.ros.messages import wrench_array
from support.sensors import Diagnostics, set_parameter

LONG = "forward for ten seconds"


class Sender:
    def __init__(self, ros, *arguments, env=None, **parameters):
        self.ros, self.feedback = ros, []
        self.messages = ros.listen(WrenchStamped, "wrench_command", 5000)
        self.replies, self.cues = ros.listen(String, "command/reply"), ros.listen(String, "cue")
        self.stops = ros.listen(Empty, "stop")
        self.reports = Diagnostics(ros, "phrase_to_force")
        self.command = ros.node.create_publisher(String, "command", 100)
        self.client = ActionClient(ros.node, ApplyForce, "apply_force")
        self.node = ros.start("phrase_to_force", *arguments, env=env, **parameters)
        ros.until(self.client.server_is_ready)
        ros.meet("phrase_to_force")

    @property
    def wrenches(self):
        return np.array([*map(wrench_array, self.messages)]).reshape(-1, 6)

    @property
    def times(self):
        stamps = [message.header.stamp for message in self.messages]
        return np.array([stamp.sec - stamps[0].sec + stamp.nanosec / 1e9 for stamp in stamps])

    def clear(self):
        self.ros.spin(0.05)  # the last zeros
        for heard in (self.messages, self.replies, self.cues, self.stops, self.feedback):
            heard.clear()

    def generate(self, text):
        return self.ros.call(GenerateForce, "generate_force", text=text)

    def set(self, **parameters):
        for name, value in parameters.items():
            assert set_parameter(self.ros, "phrase_to_force", name, value).successful

    def say(self, text):
        """The reply."""
        count = len(self.replies)
        self.command.publish(String(data=text))
        return self.ros.until(lambda: self.replies[count:])[0].data

    def begin(self, text):
        sent = self.client.send_goal_async(ApplyForce.Goal(text=text), self.feedback.append)
        return self.ros.result(sent)

    def begin_pushing(self, text=LONG):
        """The goal, and the future of its result, once it has reached 1 N."""
        self.clear()
        goal = self.begin(text)
        outcome = goal.get_result_async()
        self.ros.until(lambda: outcome.done() or np.abs(self.wrenches[-1:]).sum() > 1)
        assert not outcome.done(), outcome.result()
        return goal, outcome

    def apply(self, text):
        return self.ros.result(self.begin(text).get_result_async()).result

    def cut_short(self, outcome):
        """The reason, for a goal that must have failed and left a zero."""
        result = self.ros.result(outcome).result
        assert not result.success
        self.until_zero()
        return result.message

    def refusal(self, text="quickly left"):
        """The reason, for a goal that must send nothing."""
        self.clear()
        result = self.apply(text)
        assert not result.success and not self.messages
        return result.message

    def until_zero(self):
        self.ros.until(lambda: self.messages and not wrench_array(self.messages[-1]).any())

    def until_reported(self, words):
        return self.reports.until(lambda report: words in report["message"])

    def assert_within(self, max_force, max_rate):
        forces = self.wrenches[:, :3]
        steps = np.linalg.norm(np.diff(forces, axis=0), axis=1)
        assert np.linalg.norm(forces, axis=1).max() <= max_force
        assert (steps <= max_rate * np.minimum(np.diff(self.times), 0.01) + 1e-4).all()
