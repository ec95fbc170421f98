"""The force nodes' settings. This imports no ROS, so that commands can offer them as flags."""

from force_language.describing.settings import ModelSettings, PipelineSettings
from nonverbal_common.settings import Settings, setting
from nonverbal_common.topic_names import Topic


class TransformSettings(Settings):
    tf_topic: Topic = setting("/tf", "Where moving transforms are published.")
    tf_static_topic: Topic = setting("/tf_static", "Where fixed transforms are published.")


class ListeningSettings(TransformSettings, PipelineSettings):
    topic: Topic = setting("wrench", "The force topic: WrenchStamped, Wrench or Vector3Stamped.")


class ForceToPhraseSettings(ModelSettings, ListeningSettings):
    """What to listen to, and all that decides its phrases."""
