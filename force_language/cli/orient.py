"""`force-language orient`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from force_language.cli.live import Namespace
from force_language.ros.settings import ListeningSettings
from nonverbal_common.parameter_files import set_parameters, with_parameters


def command(
    settings: ListeningSettings,
    config: Annotated[
        Path | None,
        typer.Option(help="The robot's parameter file: read, then written. It is made if need be."),
    ] = None,
    namespace: Namespace = "",
    without_tf: Annotated[
        bool, typer.Option("--without-tf", help="Find a fixed rotation although a frame is set.")
    ] = False,
    up: Annotated[
        bool, typer.Option("--up", help="Ask for a push up too, to check a fixed rotation's sign.")
    ] = False,
) -> None:
    """Find the sensor's sign and rotation from a push forward and a push to the left.

    Where tf gives the rotation, only the sign is found.
    """
    from force_language.recordings.frames.orientation import find_sign, orient
    from force_language.ros.live_person import live_person
    from force_language.training.prompting.dialogue import whole_push

    settings = with_parameters(settings, config, "force_to_phrase", namespace, editing=True)
    through_tf = bool(settings.frame) and not settings.rotation and not without_tf
    requests = ["forward, the way that the robot faces", "left, to the robot's own left"]
    if through_tf:
        print(
            f"tf turns the pushes into {settings.frame}; if it cannot, add --without-tf.",
            file=sys.stderr,
        )
    else:
        settings = settings.changed(frame="", rotation=(), tool_mass=0)
        requests += ["up"] * up
    with live_person(settings, namespace) as person:
        impulses = [whole_push(f"Push {words}.", person).impulse for words in requests]
    found = {"sign": find_sign(*impulses)} if through_tf else orient(*impulses)
    found["sign"] *= settings.sign  # the pushes were read with the old one
    for name, value in found.items():
        print(f"{name}: {list(value) if isinstance(value, tuple) else value}")
    if config is None:
        print("Add --config FILE to write this into a parameter file.")
    else:
        set_parameters(config, "force_to_phrase", namespace, found)
        print(f"Written to {config}. Restart force_to_phrase to use it.")
    if not through_tf and not up:
        print("If up and down now come out swapped, run this again with --up.")
