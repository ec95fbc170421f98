"""Everything that decides which phrases a stream gives."""

from pydantic import field_validator

from force_language.contacts.settings import ContactSettings
from force_language.recordings import RecordingSettings
from force_language.recordings.frames import FrameSettings
from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import TopicOrNone

MAX_GRIP = 3.0


class ModelSettings(Settings):
    model: str = setting("", "A model file from `force-language train`; empty for the shipped one.")
    person: str = setting("", "A profile from `force-language calibrate`, if any.", live=True)


class PipelineSettings(ContactSettings, FrameSettings):
    grip: tuple[float, ...] = setting(
        (),
        "Where the hand holds, as x, y and z in the sensor's axes. It helps tell twists from"
        " pushes, and torque is then about it. `force-language orient` measures it.",
        unit="m",
    )
    odometry_topic: TopicOrNone = setting(
        "odom",
        "A mobile base's odometry, so that its braking is not taken for a push. May be empty.",
    )
    odometry_world_axes: bool = setting(
        False, "The odometry's twist is along the world's axes, as Spot's is, not the base's."
    )
    command_topic: TopicOrNone = setting(
        "wrench_command", "The commanded forces that `describe` shows. May be empty."
    )

    @field_validator("grip")
    @classmethod
    def _a_point_within_reach(cls, grip: tuple[float, ...]) -> tuple[float, ...]:
        if len(grip) not in (0, 3) or any(abs(metres) > MAX_GRIP for metres in grip):
            raise ValueError(f"give x, y and z in metres, up to {MAX_GRIP:g}, such as 0,0,0.2")
        return grip


class DescribeSettings(PipelineSettings, ModelSettings, RecordingSettings):
    pass
