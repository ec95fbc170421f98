"""Stand-in robots, and the installed nodes started for them as the launch files start them."""

import sys
from pathlib import Path

from ament_index_python import get_package_share_path

from nonverbal_common.launch_plan import plan
from support.data import ROOT

SHARE = get_package_share_path("nonverbal_hri")
# Each stand-in's launch file and parameter file, a namespace, and whether it is mobile.
ROBOTS = {
    "jackal_humble": ("jackal", "j100_0001", True),
    "jackal_jazzy": ("jackal", "j100_0002", True),
    "spot": ("spot", "spot1", True),
    "ur": ("ur", "", False),
    "franka": ("franka", "NS_1", False),
    "generic": ("generic", "", False),
}


def start_stand_in(ros, robot, namespace, direction="forward", prefix=(), env=None):
    command = [*prefix, sys.executable, "-m", "support.stand_in", robot, namespace, direction]
    return ros.run(command, env={"PYTHONPATH": str(ROOT / "test"), **(env or {})})


def start_planned(ros, env=None, without=(), **arguments):
    return {
        node.executable: ros.start(
            node.executable,
            *("-r", f"__ns:=/{node.namespace}"),
            *(word for file in node.parameter_files for word in ("--params-file", file)),
            env=env,
            **node.overrides,
        )
        for node in plan(arguments)
        if node.executable not in without
    }


def parameter_file(name):
    return str(Path(SHARE, "config", f"{name}.yaml"))
