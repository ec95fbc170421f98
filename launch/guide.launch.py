"""Let a push or a phrase drive the robot. This one MOVES THE ROBOT.

Run it beside a robot's launch file, and never beside admittance.launch.py: `guide` stays blocked
while that one's watchdog runs.
"""

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction

from launch import LaunchDescription
from nonverbal_common.launch_plan import COMMON_ARGUMENTS, plan_node
from nonverbal_common.ros.launching import CONFIG, declare, node_action

SHIPPED = {file.stem: file for file in sorted(CONFIG.glob("guide/*.yaml"))}


def start_guide(context):
    given = context.launch_configurations
    guide = plan_node("guide", given)
    guide.parameter_files.insert(0, str(SHIPPED[given["robot"]]))  # the lab's own file wins
    return [LogInfo(msg="guide MOVES THE ROBOT: keep the e-stop within reach."), node_action(guide)]


def generate_launch_description():
    robot = DeclareLaunchArgument("robot", description="The robot to MOVE.", choices=list(SHIPPED))
    return LaunchDescription(
        [robot, *declare(*COMMON_ARGUMENTS), OpaqueFunction(function=start_guide)]
    )
