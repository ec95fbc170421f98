"""Recognition against questions."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from audio_expression.study.simulation.comparison import Result


def comparison_figure(results: Sequence[Result], title: str) -> Figure:
    kinds = list(dict.fromkeys(result.listeners for result in results))
    figure = Figure(figsize=(3 * len(kinds), 3.6), layout="constrained")
    panels = figure.subplots(1, len(kinds), sharex=True, sharey=True)
    for result in results:
        panel = panels[kinds.index(result.listeners)]
        colour = "tab:blue" if result.learner.startswith("bayes") else "tab:orange"
        uninformed = result.learner.endswith("uninformed")
        panel.plot(result.curve, "--" if uninformed else "-", color=colour, label=result.learner)
        end = result.questions.mean(), result.recognition.mean()
        panel.plot(*end, "o", color=colour, markerfacecolor="white" if uninformed else colour)
    for panel, kind in zip(panels, kinds, strict=True):
        panel.set(title=f"{kind} listeners", xlabel="questions", ylim=(0, 1), xlim=(0, None))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("recognition")
    panels[0].legend(loc="lower right", fontsize="small")
    figure.suptitle(f"{title} A dot marks the mean run's end.", fontsize="medium")
    return figure
