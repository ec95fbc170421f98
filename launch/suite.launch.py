"""Start the suite, or some of it. Each robot's launch file is this one with its parameter file."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from nonverbal_common.launch_plan import ARGUMENTS, plan


def start_nodes(context):
    return [
        Node(
            package="nonverbal_hri",
            executable=node.executable,
            name=node.executable,
            namespace=node.namespace,
            # Typed, so that a profile named 007 stays text.
            parameters=[
                *node.parameter_files,
                {
                    name: ParameterValue(value, value_type=type(value))
                    for name, value in node.overrides.items()
                },
            ],
            output="screen",
        )
        for node in plan(context.launch_configurations)
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start_nodes)])
