"""Pictures of forces."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from force_language.profiles import ForceProfile
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically

FORMATS = (".png", ".svg", ".pdf")
AXIS_LABELS = ("x, forward", "y, left", "z, up")


def profile_figure(profile: ForceProfile) -> Figure:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    # A diagonal has the same force on two axes, so the lines differ in more than colour.
    for force, label, style in zip(profile.force.T, AXIS_LABELS, ("-", "--", ":"), strict=True):
        axes.plot(profile.t, force, style, label=label, linewidth=2)
    axes.set(title=profile.summary, xlabel="time (s)", ylabel="force (N)")
    axes.legend(frameon=False)
    axes.grid(alpha=0.3)
    return figure


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise NonverbalError(f"cannot draw into {path}: its name must end in {', '.join(FORMATS)}")
    return path.suffix[1:].lower()


def save_figure(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=picture_format(path), dpi=150)
    write_atomically(path, picture.getvalue())
