"""What the launch files are made of."""

from typing import Any

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from nonverbal_common.launch_plan import ARGUMENTS, Planned, plan

CONFIG = get_package_share_path("nonverbal_hri") / "config"


def suite(**defaults: object) -> LaunchDescription:
    """The nodes that the launch arguments ask for."""

    def start_nodes(context: LaunchContext) -> list[Node]:
        return [node_action(node) for node in plan(context.launch_configurations)]

    arguments = declare(*ARGUMENTS, **defaults)
    return LaunchDescription([*arguments, OpaqueFunction(function=start_nodes)])


def declare(*names: str, **defaults: object) -> list[DeclareLaunchArgument]:
    """Some of `ARGUMENTS`, with other defaults where they are given."""
    return [
        DeclareLaunchArgument(name, default_value=str(defaults.get(name, usual)), description=text)
        for name, (usual, text) in ARGUMENTS.items()
        if name in names
    ]


def node_action(node: Planned, **options: Any) -> Node:
    # Typed, so that a profile named 007 stays text.
    overrides = {
        name: ParameterValue(value, value_type=type(value))
        for name, value in node.overrides.items()
    }
    return Node(
        package="nonverbal_hri",
        executable=node.executable,
        name=node.executable,
        namespace=node.namespace,
        parameters=[*node.parameter_files, overrides],
        output="screen",
        **options,
    )
