"""The force nodes' settings. This imports no ROS, so that commands can offer them as flags."""

from pydantic import model_validator

from force_language.describing.settings import ModelSettings, PipelineSettings
from force_language.language.own_words import WordSettings
from force_language.motion.profile import Limits
from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import Topic, TopicOrNone


class TransformSettings(Settings):
    tf_topic: Topic = setting("/tf", "Where moving transforms are published.")
    tf_static_topic: Topic = setting("/tf_static", "Where fixed transforms are published.")


class ListeningSettings(TransformSettings, PipelineSettings):
    topic: Topic = setting("wrench", "The force topic: WrenchStamped, Wrench or Vector3Stamped.")


class ForceToPhraseSettings(ModelSettings, ListeningSettings):
    """What to listen to, and all that decides its phrases."""


class PhraseToForceSettings(WordSettings, TransformSettings, Limits, ModelSettings):
    frame: str = setting("", "The frame that words refer to.")
    command_frame: str = setting("", "The frame to send wrenches in, through tf. Empty: `frame`.")
    rate: float = setting(100.0, "How often a wrench is sent.", unit="Hz", within=(40, 1000))
    estop_topic: TopicOrNone = setting(
        "emergency_stop", "The e-stop's topic. Empty runs without one."
    )
    resist_force: float = setting(
        4.0,
        "A push back this hard ends the request. Raise it for firm guidance.",
        unit="N",
        within=(0.5, 1000),
        live=True,
    )

    @model_validator(mode="after")
    def _has_a_frame_to_turn_from(self) -> "PhraseToForceSettings":
        if self.command_frame and not self.frame:
            raise ValueError("command_frame needs frame, the one that words refer to")
        return self
