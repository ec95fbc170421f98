"""Everything that decides which phrases a recording gives."""

from force_language.contacts.settings import ContactSettings
from force_language.recordings import RecordingSettings
from force_language.recordings.frames import FrameSettings
from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import TopicOrNone


class ModelSettings(Settings):
    model: str = setting("", "A model file from `force-language train`; empty for the shipped one.")
    person: str = setting("", "A profile from `force-language calibrate`, if any.", live=True)


class OwnMotionSettings(Settings):
    command_topic: TopicOrNone = setting(
        "wrench_command", "While a force is commanded here, contacts get no phrase. May be empty."
    )
    odometry_topic: TopicOrNone = setting(
        "odom",
        "A mobile base's odometry, so that its braking is not taken for a push. May be empty.",
    )


class DescribeSettings(
    OwnMotionSettings, ContactSettings, FrameSettings, ModelSettings, RecordingSettings
):
    pass
