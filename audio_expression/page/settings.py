"""The settings of the `teaching_page` node."""

from nonverbal_common.settings import setting
from nonverbal_common.topic_names import Topic
from nonverbal_common.web.settings import PageSettings


class TeachingPageSettings(PageSettings):
    bandit: Topic = setting("sound_bandit", "The name of the sound_bandit node to teach")
