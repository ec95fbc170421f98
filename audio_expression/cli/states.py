"""`audio-expression states`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from audio_expression.states.settings import MonitorSettings
from nonverbal_common.errors import NonverbalError
from nonverbal_common.expectations import check_events
from nonverbal_common.parameter_files import with_parameters


def command(
    recording: Annotated[Path, typer.Argument(help="A bag of navigation, in any format.")],
    settings: MonitorSettings,
    config: Annotated[Path | None, typer.Option(help="The robot's parameter file.")] = None,
    namespace: Annotated[str, typer.Option(help="The robot's, if the bag has several.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    expect: Annotated[
        Path | None, typer.Option(help="Compare with this YAML file; exit with 1 if they differ.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Write that file.")] = False,
) -> None:
    """Run a recording of navigation through the state monitor."""
    if update and not expect:
        raise NonverbalError("--update needs --expect, the file to write")
    from audio_expression.states.recording import states_in

    settings = with_parameters(settings, config, "state_monitor", namespace or None)
    changes = states_in(recording, settings, namespace)
    if expect:
        report = check_events(changes, expect, "states", update=update)
        print(report)
        raise typer.Exit(0 if report.passed else 1)
    for change in changes:
        fields = {"start": round(change.start, 2), "state": change.label}
        print(json.dumps(fields) if as_json else f"{change.start:9.1f} s  {change.label}")
