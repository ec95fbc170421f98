"""The settings of `simulated_robot`."""

from typing import Literal

from nonverbal_common.settings import Settings, setting


class SimulatedRobotSettings(Settings):
    stamped: bool = setting(False, "Take TwistStamped, as a Jackal on Jazzy does.")
    walk: Literal["none", "figure_of_eight", "door"] = setting(
        "none", "Setting it makes the simulated hand lead the robot along that path.", live=True
    )
    hand_stiffness: float = setting(
        300.0, "Of the simulated hand.", unit="N/m", within=(10, 10_000), live=True
    )
    hand_damping: float = setting(
        30.0, "Of the simulated hand.", unit="N s/m", within=(0, 300), live=True
    )
    bag_mass: float = setting(0.0, "Of a bag on the handle.", unit="kg", within=(0, 5))
    slope: float = setting(0.0, "Of the floor.", unit="rad", within=(-0.25, 0.25), live=True)
    walls: bool = setting(True, "Whether the room has walls.")
    seed: int = setting(0, "Of the sensor's offset, drift and noise.", within=(0, 1_000_000))
