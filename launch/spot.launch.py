"""A Boston Dynamics Spot."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import IncludeLaunchDescription

from launch import LaunchDescription

HERE = Path(__file__).parent


def generate_launch_description():
    return LaunchDescription(
        [
            Argument("params_file", default_value=str(HERE.parent / "config" / "spot.yaml")),
            Argument("monitor", default_value="true"),
            IncludeLaunchDescription(str(HERE / "suite.launch.py")),
        ]
    )
