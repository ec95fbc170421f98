"""Where a page is served. It imports without the `page` extra."""

from nonverbal_common.settings import Settings, setting


class PageSettings(Settings):
    host: str = setting(
        "127.0.0.1",
        "The address to listen on. 0.0.0.0 opens the page to the lab's network, behind a token",
    )
    port: int = setting(8710, "The port to listen on; 0 takes a free one", within=(0, 65535))
