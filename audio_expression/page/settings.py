"""The teaching page's settings."""

from nonverbal_common.settings import setting
from nonverbal_common.topic_names import Topic
from nonverbal_common.web.settings import PageSettings


class LessonPageSettings(PageSettings):
    labels: str = setting(
        "", "A YAML file with every word on the page. A missing one is written, to be translated"
    )


class TeachingPageSettings(LessonPageSettings):
    bandit: Topic = setting("sound_bandit", "The name of the sound_bandit node to teach")
