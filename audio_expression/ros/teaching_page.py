"""The teaching page as a node: the lesson and its sound are `sound_bandit`'s."""

from audio_expression.page.app import page_server
from audio_expression.page.settings import TeachingPageSettings
from audio_expression.page.teaching import Teaching
from audio_expression.ros.robot_pupil import RobotPupil
from nonverbal_common.ros.node import Health, SuiteNode


class TeachingPage(SuiteNode[TeachingPageSettings]):
    def __init__(self) -> None:
        super().__init__("teaching_page", TeachingPageSettings)
        self._pupil = RobotPupil(self, self.settings.bandit)
        self._server = page_server(Teaching(self._pupil, self._pupil.play), self.settings)
        self._server.start()
        self.get_logger().info(f"The teaching page is at {' or '.join(self._server.links)}")

    def health(self) -> Health:
        absent = f"{self.resolve_topic_name(self.settings.bandit)} cannot be reached"
        return Health("" if self._pupil.situation() else absent, {"address": self._server.address})

    def close(self) -> None:
        self._server.stop()
