"""A robot's parameter file, as the commands read it."""

from pathlib import Path

from nonverbal_common.parameter_files import with_parameters
from nonverbal_common.settings import S

NODE = "force_to_phrase"


def with_config(settings: S, path: Path | None) -> S:
    return with_parameters(settings, path, NODE)
