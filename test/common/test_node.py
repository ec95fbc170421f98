"""What every node gets from its base, shown on a small node in a process of its own."""

import signal
import sys
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger

from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import Health, SuiteNode
from nonverbal_common.settings import Settings, setting


class ExampleSettings(Settings):
    gain: float = setting(1.0, "How much.", unit="N", within=(0, 10), live=True)
    words: tuple[str, ...] = setting((), "Which words.")


class Example(SuiteNode):
    def __init__(self):
        super().__init__("example", ExampleSettings)
        self.serve(Trigger, "gain", self.tell_gain)
        self.create_subscription(String, "number", lambda text: print(1 / int(text.data)), 10)

    def tell_gain(self, request, response):
        if not self.settings.gain:
            raise NonverbalError("no gain")
        return str(self.settings.gain)

    def health(self):
        return Health(values={"words": len(self.settings.words)})

    def close(self):
        print("closed while open:", self.context.ok())


def start(ros, *parameters):
    code = "from nonverbal_common.ros.main import run_node; run_node('test_node', 'Example')"
    arguments = [word for parameter in parameters for word in ("-p", parameter)]
    return ros.run(
        [sys.executable, "-u", "-c", code, "--ros-args", *arguments],
        env={"PYTHONPATH": str(Path(__file__).parent)},
    )


def set_parameter(ros, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return ros.call(SetParameters, "example/set_parameters", parameters=parameters).results[0]


def test_parameters_are_described_checked_and_live(ros):
    reports = ros.listen(DiagnosticArray, "/diagnostics")
    start(ros, "gain:=2", "words:=[a, b]")
    assert ros.call(Trigger, "gain").message == "2.0"
    (gain,) = ros.call(
        DescribeParameters, "example/describe_parameters", names=["gain"]
    ).descriptors
    assert gain.description == "How much. (0 to 10 N)"

    for name, value in [("gain", 11.0), ("gain", 11), ("gain", "loud"), ("words", ["c"])]:
        result = set_parameter(ros, name, value)
        assert not result.successful
        assert name in result.reason
    assert ros.call(Trigger, "gain").message == "2.0"

    assert set_parameter(ros, "gain", 0.0).successful
    refused = ros.call(Trigger, "gain")
    assert (refused.success, refused.message) == (False, "no gain")
    assert ros.until(lambda: reports)[0].status[0].values[0].value == "2"


@pytest.mark.parametrize("value", ["11.0", "11", "loud"])
def test_a_bad_value_at_start_gets_one_message(ros, value):
    node = start(ros, f"gain:={value}")
    assert node.process.wait(60) == 1
    (message,) = node.log.splitlines()
    assert message.startswith("error: gain")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_closes_the_node_before_its_context(ros, how):
    node = start(ros)
    ros.call(Trigger, "gain")
    assert node.stop(how) == 0
    assert node.log == "closed while open: True\n"


def test_a_callback_that_raises_is_logged_and_survived(ros):
    node = start(ros)
    publisher = ros.node.create_publisher(String, "number", 10)
    ros.until(lambda: publisher.publish(String(data="0")) or "ZeroDivisionError" in node.log)
    ros.until(lambda: publisher.publish(String(data="4")) or "0.25" in node.log)
    assert node.stop() == 0
    ros.running.remove(node)  # its traceback was asked for
