"""`audio-expression export`"""

from pathlib import Path
from typing import Annotated

import typer

from nonverbal_common.storage import check_output, write_atomically


def command(
    study: Annotated[Path, typer.Argument(help="The folder of a study, which may be running.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The folder for the tables.  [default: STUDY/export]"),
    ] = None,
) -> None:
    """Write a study's logs as tidy CSV tables."""
    from audio_expression.study.export import export_study

    folder = output or study / "export"
    tables = {folder / name: content for name, content in export_study(study).items()}
    for path in tables:
        check_output(path, "a study's exported table", rb"participant,order,")
    for path, content in tables.items():
        write_atomically(path, content)
        print(path)
