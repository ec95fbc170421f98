"""`audio-expression analyze`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import check_output, write_atomically

REPORT_SIGNATURE = rb"<!doctype html>.*<title>Study report"


def command(
    study: Annotated[Path, typer.Argument(help="A study's folder, or one of exported tables.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The report, with its plots.")
    ] = Path("study-report.html"),
) -> None:
    """Answer a study's questions in one report."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise NonverbalError(f"cannot write the report to {output}: its name must end in .html")
    check_output(output, "a study's report", REPORT_SIGNATURE)

    from audio_expression.study.tables import read_study

    tables = read_study(study)

    from audio_expression.study.analysis.hypotheses import analyse
    from audio_expression.study.analysis.report import as_html, as_text

    sections = analyse(tables)
    print(as_text(sections))
    page = as_html(f"Study report: {study.resolve().name}", sections)
    write_atomically(output, page.encode(errors="replace"))
    print(f"The report with its plots is {output}", file=sys.stderr)
