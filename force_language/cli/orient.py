"""`force-language orient`"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from force_language.cli.options import Namespace
from force_language.ros.settings import ListeningSettings
from nonverbal_common.errors import NonverbalError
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

    Where tf gives the rotation, only the sign is found. With torque, the grip is measured too.
    """
    from force_language.recordings.frames.orientation import find_sign, measure_grip, orient
    from force_language.ros.live_person import live_person
    from force_language.training.prompting import whole_push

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
        person.tell("Hold the robot where people will, and in the same place each time.")
        pushes = [whole_push(f"Push {words}.", person) for words in requests]
        to_sensor = person.to_sensor_axes()
    impulses = [push.impulse for push in pushes]
    found: dict[str, Any] = {"sign": find_sign(*impulses)} if through_tf else orient(*impulses)
    found["sign"] *= settings.sign  # the pushes were read with the old one
    try:
        if (grip := measure_grip(pushes)) is not None:
            found["grip"] = tuple(((to_sensor @ grip).round(3) + 0.0).tolist())
    except NonverbalError as error:
        print(f"The grip was not measured: {error}.", file=sys.stderr)
    for name, value in found.items():
        print(f"{name}: {list(value) if isinstance(value, tuple) else value}")
    if config is None:
        print("Add --config FILE to write this into a parameter file.")
    else:
        set_parameters(config, "force_to_phrase", namespace, found)
        print(f"Written to {config}. Restart force_to_phrase to use it.")
    if not through_tf and not up:
        print("If up and down now come out swapped, run this again with --up.")
