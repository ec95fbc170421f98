"""`make play`: the simulated robot, the real nodes and the console, on their own DDS domain."""

import argparse
import re
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from nonverbal_hri.msg import SoundStatus

from force_language.page.settings import ConsoleSettings
from force_language.simulation.robot import GRIP
from nonverbal_common.ros.node import LATCHED
from nonverbal_common.ros.sandbox import Running, Sandbox, sandbox

CONFIG = Path(__file__).parents[1] / "config"
NAMESPACE = "/simulation"


def start_nodes(ros: Sandbox, port: int) -> dict[str, Running]:
    """With the Jackal's own settings."""
    arguments = ["-r", f"__ns:={NAMESPACE}"]
    for file in (CONFIG / "jackal.yaml", CONFIG / "guide" / "jackal_humble.yaml"):
        arguments += ["--params-file", str(file)]
    nodes = {
        "force_console": {"port": port},
        "simulated_robot": {},
        "force_to_phrase": {"grip": list(GRIP)},
        "phrase_to_force": {},
        "guide": {},
        "state_monitor": {},
        "sound_bandit": {},
    }
    return {name: ros.start(name, *arguments, **settings) for name, settings in nodes.items()}


def check_running(nodes: dict[str, Running]) -> None:
    for name, node in nodes.items():
        if node.process.poll() is not None:
            sys.exit(f"{name} has ended:\n{node.log[-2000:].strip()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=ConsoleSettings().port)
    port = parser.parse_args().port
    with tempfile.TemporaryDirectory() as folder, sandbox(Path(folder)) as ros:
        sounds = ros.listen(SoundStatus, f"{NAMESPACE}/sound_bandit/status", LATCHED)
        nodes = start_nodes(ros, port)
        console = nodes["force_console"]
        link = ros.until(lambda: check_running(nodes) or re.search(r"http://\S+", console.log))
        if not ros.until(lambda: check_running(nodes) or sounds)[-1].audible:
            print("There is no audio device, so the robot will be silent.")
        print(f"Open {link[0]} and lead the robot. Ctrl-C ends it.")
        while True:
            ros.spin(0.5)
            check_running(nodes)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
