"""`force-language generate`."""

import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from force_language.motion.profile import Limits
from nonverbal_common.pictures import check_picture, save_figure
from nonverbal_common.storage import check_output, write_atomically

# A profile starts from rest at time zero, which tells it from a recording with the same header.
PROFILE_SIGNATURE = rb"t,fx,fy,fz(,tx,ty,tz)?\n0\.0(,0\.0)+\n"


def command(
    text: Annotated[list[str], typer.Argument(help='What to do: "gently forward"', metavar="TEXT")],
    limits: Limits,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the CSV here, and not to stdout")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the force: a .png, .svg or .pdf")] = None,
    rate: Annotated[float, typer.Option(help="Samples a second")] = 100,
    model: Annotated[Path | None, typer.Option(help="A model file; unset, the shipped one")] = None,
    person: Annotated[str, typer.Option(help="Push as this calibrated person would")] = "",
) -> None:
    """Turn a phrase into a force, as CSV with the columns t, fx, fy and fz."""
    if output:
        check_output(output, "a generated force", PROFILE_SIGNATURE, model)
    if plot:
        check_picture(plot, model)

    from force_language.models.translator import load_model
    from nonverbal_common.tables import csv_bytes

    profile = load_model(model, person).generate(" ".join(text), limits, rate)
    rows = np.column_stack([profile.t, profile.force + 0.0])  # no negative zeros
    table = csv_bytes(["t", "fx", "fy", "fz"], rows.tolist())
    if plot:
        from force_language.motion.plot import profile_figure

        save_figure(profile_figure(profile), plot)
    if output:
        check_output(output, "a generated force", PROFILE_SIGNATURE)  # it may be the plot's path
        write_atomically(output, table)
    else:
        sys.stdout.buffer.write(table)
    print(profile.summary, file=sys.stderr)
