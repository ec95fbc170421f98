"""A picture of a force profile."""

from matplotlib.figure import Figure

from force_language.motion.profile import ForceProfile
from force_language.vocabulary import AXIS_LABELS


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
