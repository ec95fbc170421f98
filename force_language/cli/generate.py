"""`force-language generate`."""

import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from force_language.language.own_words import WordSettings
from force_language.motion.profile import Limits
from nonverbal_common.parameter_files import with_parameters
from nonverbal_common.pictures import check_picture, save_figure
from nonverbal_common.storage import check_output, write_atomically

COLUMNS = ["t", "fx", "fy", "fz", "tx", "ty", "tz"]
# A profile starts from rest at time zero, which tells it from a recording with the same header.
PROFILE_SIGNATURE = rb"t,fx,fy,fz(,tx,ty,tz)?\n0\.0(,0\.0)+\n"


class GenerateSettings(WordSettings, Limits):
    """Those of `phrase_to_force` that decide a sentence's force."""


def command(
    text: Annotated[list[str], typer.Argument(help='What to do: "gently forward"', metavar="TEXT")],
    settings: GenerateSettings,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the CSV here, and not to stdout")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the force: a .png, .svg or .pdf")] = None,
    rate: Annotated[float, typer.Option(help="Samples a second")] = 100,
    model: Annotated[Path | None, typer.Option(help="A model file; unset, the shipped one")] = None,
    person: Annotated[str, typer.Option(help="Push as this calibrated person would")] = "",
    config: Annotated[
        Path | None,
        typer.Option(help="A robot's file, for its words and limits"),
    ] = None,
) -> None:
    """Turn a sentence into a force, as CSV with the columns t, fx, fy and fz.

    A turn adds the columns tx, ty and tz.
    """
    settings = with_parameters(settings, config, "phrase_to_force")
    if output:
        check_output(output, "a generated force", PROFILE_SIGNATURE, model, config)
    if plot:
        check_picture(plot, model)

    from force_language.language.dialogue import Dialogue
    from force_language.models.translator import load_model
    from nonverbal_common.tables import csv_bytes

    translator = load_model(model, person)
    request = Dialogue(settings.words, translator.modifiers).read(" ".join(text))
    profile = translator.generate(request, settings, rate)
    columns = COLUMNS if profile.peak_torque else COLUMNS[:4]
    rows = np.column_stack([profile.t, profile.force, profile.torque]) + 0.0  # no negative zeros
    table = csv_bytes(columns, rows[:, : len(columns)].tolist())
    if plot:
        from force_language.motion.plot import profile_figure

        save_figure(profile_figure(profile), plot)
    if output:
        check_output(output, "a generated force", PROFILE_SIGNATURE)  # it may be the plot's path
        write_atomically(output, table)
    else:
        sys.stdout.buffer.write(table)
    print(profile.summary, file=sys.stderr)
