"""Wire `apply_force` to a ros2_control admittance controller. This one MOVES THE ROBOT.

Run it on the controller's computer, beside a robot's launch file. The controller holds its last
wrench for ever, so the wire is a watchdog, which sends zero when the commands stop coming.
"""

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchDescription
from nonverbal_common.launch_plan import COMMON_ARGUMENTS, plan_node
from nonverbal_common.ros.launching import declare, node_action


def start_watchdog(context):
    given = context.launch_configurations
    wire = ("wrench_reference", f"{given['controller']}/wrench_reference")
    return [node_action(plan_node("wrench_watchdog", given), remappings=[wire], respawn=True)]


def generate_launch_description():
    controller = DeclareLaunchArgument(
        "controller", description="The controller's name: admittance_controller, say."
    )
    return LaunchDescription(
        [controller, *declare(*COMMON_ARGUMENTS), OpaqueFunction(function=start_watchdog)]
    )
