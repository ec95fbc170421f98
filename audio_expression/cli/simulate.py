"""`audio-expression simulate`"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Table

from audio_expression.learners import LEARNERS, LearnerSettings
from audio_expression.vocabulary import load_vocabulary
from nonverbal_common.pictures import check_picture, save_figure
from nonverbal_common.settings import Settings, setting

LEGEND = "Each bayes is set against UCB1 of the same start, with 95% intervals from six people up."


class SimulationSettings(Settings):
    vocabulary: str = setting("", "A vocabulary's YAML; empty for the logs' own, or the study's")
    runs: int = setting(10, "Runs for each real person", within=(1, 1000))
    listeners: int = setting(30, "Synthetic listeners, where no logs are given", within=(2, 10_000))
    seed: int = setting(0, "Another seed gives other runs", within=(0, 999_999))
    ucb1_rule: Literal["paper", "study"] = setting(
        "paper", LearnerSettings.specs()["ucb1_rule"].description
    )


def command(
    settings: SimulationSettings,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            help="Real answers: study folders, folders of exported tables, or profiles."
            "  [default: synthetic listeners]"
        ),
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw recognition against questions.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One object a line.")] = False,
) -> None:
    """Compare the learners on simulated listeners."""
    from audio_expression.study.simulation.comparison import (
        compare,
        real_people,
        summarise,
        synthetic_people,
    )

    if plot:
        from audio_expression.study.simulation.plot import comparison_figure

        check_picture(plot)
    if sources:
        from audio_expression.study.listener_logs import read_people

        people, runs = real_people(*read_people(sources, settings.vocabulary)), settings.runs
        title = f"Simulated from the answers of {len(people)} people, each left out of the prior."
    else:
        people, runs = synthetic_people(load_vocabulary(settings.vocabulary), settings.listeners), 1
        title = f"Simulated with {len(people)} synthetic listeners."

    comparison = compare(people, runs, settings.seed, settings.ucb1_rule)
    stderr = Console(stderr=True)
    total = len(people[0].listeners) * len(LEARNERS)
    quiet = not stderr.is_terminal
    results = list(
        track(comparison, "simulating", total, console=stderr, transient=True, disable=quiet)
    )
    if as_json:
        print("\n".join(map(json.dumps, summarise(results))))
    else:
        print(title, LEGEND, sep="\n")
        Console(width=110, highlight=False, markup=False).print(_table(summarise(results)))
    if plot:
        save_figure(comparison_figure(results, title), plot)


def _table(rows: Iterable[dict[str, Any]]) -> Table:
    headings = (
        "listeners",
        "learner",
        "questions",
        "share",
        "recognition",
        "points gained",
        "stated",
    )
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        share = gain = ""
        if "baseline" in row:
            share = _in_hundredths(row, "question_share", "{:.0f}%")
            gain = _in_hundredths(row, "recognition_gain", "{:+.1f}")
        questions, recognition = f"{row['questions']:.1f}", f"{row['recognition']:.3f}"
        stated = f"{row['certainty']:.3f}" if row["certainty"] else ""
        table.add_row(row["listeners"], row["learner"], questions, share, recognition, gain, stated)
    return table


def _in_hundredths(row: dict[str, Any], name: str, form: str) -> str:
    value, *ends = (form.format(100 * x) for x in [row[name], *(row[f"{name}_interval"] or ())])
    return f"{value} [{', '.join(ends)}]" if ends else value
