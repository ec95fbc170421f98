"""The console, from an HTTP request to the topic, and the simulator against real time."""

import json
import re
import time
from collections.abc import Iterator
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from std_msgs.msg import Empty, String

from benchmarks.speed.row import Row, median_ms
from force_language.simulation.robot import PERIOD, SimulatedRobot
from nonverbal_common.ros.sandbox import sandbox


def measure(folder: Path) -> Iterator[Row]:
    robot, start = SimulatedRobot(), time.process_time()
    for _ in range(round(10 / PERIOD)):
        robot.drive(0.2, 0.5)
        robot.step()
    spent = 1000 * (time.process_time() - start)
    yield Row("simulating 10 s of driving", "Python", spent, "ms", 10_000, "real time", 0.5)

    with sandbox(folder) as ros:
        stops, sentences = ros.listen(Empty, "stop"), ros.listen(String, "command")
        console = ros.start("force_console", port=0)
        ros.meet("force_console")
        server = HTTPConnection(ros.until(lambda: re.search(r"//([\d.:]+)", console.log))[1])

        def post(path: str, heard: list | None = None, **content: str) -> None:
            count = len(heard or ())
            body = json.dumps({"tab": "benchmark", **content})
            server.request("POST", f"/api/{path}", body, {"Content-Type": "application/json"})
            server.getresponse().read()
            ros.until(lambda: heard is None or len(heard) > count)

        for work, request in (
            ("console: Stop, to the message on `stop`", partial(post, "stop", stops)),
            ("console: a sentence, to `command`", partial(post, "say", sentences, text="x" * 500)),
            ("console: the view, with a full log", partial(post, "view")),
        ):
            yield Row(work, "page", median_ms(request, 41), "ms", at_most=20)
