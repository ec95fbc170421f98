"""A picture of a force profile."""

from matplotlib.figure import Figure

from force_language.motion.profile import ForceProfile
from force_language.vocabulary import AXIS_LABELS


def profile_figure(profile: ForceProfile) -> Figure:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    values, unit = profile.force, "force (N)"
    if profile.peak_torque:
        values, unit = profile.torque, "torque (N m)"
    # A diagonal has the same force on two axes, so the lines differ in more than colour.
    for axis, label, style in zip(values.T, AXIS_LABELS, ("-", "--", ":"), strict=True):
        axes.plot(profile.t, axis, style, label=label, linewidth=2)
    axes.set(title=profile.summary, xlabel="time (s)", ylabel=unit)
    axes.legend(frameon=False)
    axes.grid(alpha=0.3)
    return figure
