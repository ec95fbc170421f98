"""Replay a recording through the nodes under simulated time, and end when it does.

A bag may hold velocity commands, so all of it runs on a domain of its own, on this machine only.
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import (
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
    UnsetEnvironmentVariable,
)
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from nonverbal_common.ros.isolation import LOOPBACK_ONLY, WAYS_OUT

HERE = Path(__file__).parent
PLAYER_ARGUMENTS = {"recording": str, "topic": str, "rate": float, "speed": float, "loop": bool}


def replay(context):
    given = context.launch_configurations
    parameters = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, kind in PLAYER_ARGUMENTS.items()
    }
    player = Node(
        package="nonverbal_hri",
        executable="replay_recording",
        parameters=[parameters, {"navigation": True, "force_as": "/replayed_force"}],
        output="screen",
        on_exit=Shutdown(),
    )
    nodes = IncludeLaunchDescription(
        str(HERE / f"{given['robot'] or 'suite'}.launch.py"),
        launch_arguments=[("use_sim_time", "true"), ("topic", "/replayed_force")],
    )
    return [player, nodes]  # the player first, while `topic` is still the recording's


def generate_launch_description():
    return LaunchDescription(
        [
            Argument("recording", description="A bag or a CSV file."),
            Argument("robot", default_value="", description="jackal, spot, ur, franka or generic."),
            Argument("topic", default_value="", description="Its force topic, if it has several."),
            Argument("rate", default_value="0.0", description="Hz, for a CSV file with no times."),
            Argument("speed", default_value="1.0", description="Times real time."),
            Argument("loop", default_value="false", description="Replay until stopped."),
            Argument(
                "domain", default_value="97", description="A ROS_DOMAIN_ID that no robot has."
            ),
            SetEnvironmentVariable("ROS_DOMAIN_ID", LaunchConfiguration("domain")),
            *(SetEnvironmentVariable(name, value) for name, value in LOOPBACK_ONLY.items()),
            *(UnsetEnvironmentVariable(name) for name in WAYS_OUT),
            OpaqueFunction(function=replay),
        ]
    )
