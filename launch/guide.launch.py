"""Let a push or a phrase drive the robot. This one MOVES THE ROBOT.

Run it beside a robot's launch file, and never beside admittance.launch.py: `guide` stays blocked
while that one's watchdog runs.
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import LogInfo, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import user_path

SHIPPED = {file.stem: file for file in (Path(__file__).parents[1] / "config/guide").glob("*.yaml")}
ROBOTS = ", ".join(sorted(SHIPPED))


def start_guide(context):
    robot, own = (context.launch_configurations[name] for name in ("robot", "params_file"))
    if robot not in SHIPPED:
        raise NonverbalError(f"robot must be one of {ROBOTS}, not {robot!r}")
    if own and not user_path(own).is_file():  # launch_ros would only warn
        raise NonverbalError(f"params_file: there is no file {own}")
    files = [SHIPPED[robot], user_path(own)] if own else [SHIPPED[robot]]
    guide = Node(
        package="nonverbal_hri",
        executable="guide",
        name="guide",
        namespace=LaunchConfiguration("namespace"),
        parameters=[*map(str, files), {"use_sim_time": LaunchConfiguration("use_sim_time")}],
        output="screen",
    )
    return [LogInfo(msg="guide MOVES THE ROBOT: keep the e-stop within reach."), guide]


def generate_launch_description():
    return LaunchDescription(
        [
            Argument("robot", description=f"The robot that this MOVES: one of {ROBOTS}."),
            Argument("namespace", default_value="", description="The robot's namespace."),
            Argument("params_file", default_value="", description="Your changes to its settings."),
            Argument("use_sim_time", default_value="false", description="Follow /clock."),
            OpaqueFunction(function=start_guide),
        ]
    )
