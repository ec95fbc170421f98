"""`force-language check`"""

from pathlib import Path
from typing import Annotated

import typer

from force_language.cli.options import Config, Namespace, Recording
from force_language.describing.settings import DescribeSettings
from nonverbal_common.parameter_files import with_parameters


def command(
    recording: Recording,
    expect: Annotated[Path, typer.Option(help="The YAML file of expected phrases.")],
    settings: DescribeSettings,
    update: Annotated[bool, typer.Option("--update", help="Write that file.")] = False,
    tolerance: Annotated[
        float | None, typer.Option(help="Seconds that a time may be off, in place of the file's.")
    ] = None,
    config: Config = None,
    namespace: Namespace = "",
) -> None:
    """Compare a recording's phrases with the expected ones, and exit with 1 if they differ."""
    settings = with_parameters(settings, config, "force_to_phrase", namespace or None)

    from force_language.testing import check_recording

    report = check_recording(recording, expect, settings, update=update, tolerance=tolerance)
    print(report)
    raise typer.Exit(0 if report.passed else 1)
