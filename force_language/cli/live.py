"""Options of the commands that listen to a live topic."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None,
    typer.Option(help="A robot's parameter file, for force_to_phrase's settings. Flags win."),
]
Namespace = Annotated[str, typer.Option(help="The robot's ROS namespace.", show_default=False)]
