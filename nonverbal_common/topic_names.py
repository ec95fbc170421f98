"""Settings that name a topic. They are checked here, because rclpy's own error is a traceback."""

import re
from typing import Annotated

from pydantic import AfterValidator

MAX_LENGTH = 200  # DDS allows 247, with the namespace


def _checked(name: str) -> str:
    if not re.fullmatch(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ValueError("a topic's name is words of letters, digits and '_', between slashes")
    if len(name) > MAX_LENGTH:
        raise ValueError(f"a topic's name has at most {MAX_LENGTH} characters")
    return name


Topic = Annotated[str, AfterValidator(_checked)]
TopicOrNone = Annotated[str, AfterValidator(lambda name: name and _checked(name))]
