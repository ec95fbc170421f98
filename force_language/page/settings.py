"""The settings of `force_console`. This imports without the `page` extra."""

from nonverbal_common.settings import setting
from nonverbal_common.web.settings import PageSettings


class ConsoleSettings(PageSettings):
    port: int = setting(8711, "The port to listen on; 0 takes a free one.", within=(0, 65535))
