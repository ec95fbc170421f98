"""Which way is forward."""

from pydantic import field_validator

from nonverbal_common.settings import Settings, setting


class FrameSettings(Settings):
    frame: str = setting(
        "", "The frame that words refer to, such as the robot's base. Empty: the sensor's own"
    )
    sensor_frame: str = setting(
        "", "The frame that the forces are in, where their frame id is empty or wrong"
    )
    rotation: tuple[float, ...] = setting(
        (),
        "Roll, pitch and yaw of the sensor in the frame of the words, used in place of tf",
        unit="degrees",
    )
    sign: int = setting(1, "-1 for a sensor that reads a person's push negated, otherwise 1")
    tool_mass: float = setting(
        0.0,
        "The mass beyond the sensor, whose weight is taken off as the wrist turns. Needs a frame."
        " Leave it 0 if the driver already takes it off",
        unit="kg",
        within=(0, 500),
    )
    gravity: tuple[float, ...] = setting(
        (0.0, 0.0, -1.0), "The way that gravity pulls in the frame, for a base on a wall or ceiling"
    )

    @field_validator("rotation")
    @classmethod
    def _three_angles(cls, angles: tuple[float, ...]) -> tuple[float, ...]:
        if len(angles) not in (0, 3):
            raise ValueError("give roll, pitch and yaw in degrees, such as 0,0,90")
        return angles

    @field_validator("sign")
    @classmethod
    def _plus_or_minus_one(cls, sign: int) -> int:
        if abs(sign) != 1:
            raise ValueError("give 1 or -1")
        return sign

    @field_validator("gravity")
    @classmethod
    def _a_direction(cls, gravity: tuple[float, ...]) -> tuple[float, ...]:
        if len(gravity) != 3 or not any(gravity):
            raise ValueError("give a direction as x, y and z, such as 0,0,-1")
        return gravity
