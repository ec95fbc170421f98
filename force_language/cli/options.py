"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Recording = Annotated[
    Path, typer.Argument(help="A ROS 1 bag, a rosbag2 folder, a .mcap or .db3 file, or a table.")
]
Config = Annotated[
    Path | None,
    typer.Option(help="A robot's parameter file, for force_to_phrase's settings. Flags win."),
]
Namespace = Annotated[str, typer.Option(help="The robot's ROS namespace.", show_default=False)]
