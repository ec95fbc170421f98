"""Wire `apply_force` to a ros2_control admittance controller. This one MOVES THE ROBOT.

Run it on the controller's computer, beside a robot's launch file. The controller holds its last
wrench for ever, so the wire is a watchdog, which sends zero when the commands stop coming.
"""

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription
from nonverbal_common.launch_plan import parameter_files


def start_watchdog(context):
    watchdog = Node(
        package="nonverbal_hri",
        executable="wrench_watchdog",
        namespace=LaunchConfiguration("namespace"),
        remappings=[("wrench_reference", [LaunchConfiguration("controller"), "/wrench_reference"])],
        parameters=[
            *parameter_files(context.launch_configurations["params_file"]),
            {"use_sim_time": LaunchConfiguration("use_sim_time")},
        ],
        respawn=True,
        output="screen",
    )
    return [watchdog]


def generate_launch_description():
    return LaunchDescription(
        [
            Argument(
                "controller", description="The controller's name: admittance_controller, say."
            ),
            Argument("namespace", default_value="", description="The robot's namespace."),
            Argument("use_sim_time", default_value="false", description="Follow /clock."),
            Argument("params_file", default_value="", description="A file with its limits."),
            OpaqueFunction(function=start_watchdog),
        ]
    )
