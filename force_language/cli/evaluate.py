"""`force-language evaluate`: the paper's benchmark."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from force_language.models.registry import MODELS, model_name
from force_language.training.evaluation.protocols import PROTOCOLS

DEFAULT_WORKERS = min(os.cpu_count() or 1, 8)


def command(
    dataset: Annotated[Path, typer.Argument(help="A folder with trials.csv and forces.csv")],
    model: Annotated[
        list[str] | None,
        typer.Option(help=f"One of {', '.join(MODELS)}. Repeat for several; all if unset"),
    ] = None,
    protocol: Annotated[
        list[str] | None,
        typer.Option(help=f"One of {', '.join(PROTOCOLS)}. Repeat for several; all if unset"),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for tables, heatmaps and folds")
    ] = Path("evaluation"),
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="How many folds run at once")
    ] = DEFAULT_WORKERS,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line")] = False,
) -> None:
    """Train and score models on the folds of a data set.

    All of it takes hours on a CPU. After an interruption, the same command goes on from the folds
    that were finished.
    """
    models = list(dict.fromkeys(map(model_name, model or MODELS)))
    protocols = list(dict.fromkeys(protocol or PROTOCOLS))

    from rich.console import Console
    from rich.progress import track

    from force_language.training.dataset import load_dataset
    from force_language.training.evaluation import report
    from force_language.training.evaluation.run import plan, run
    from nonverbal_common.pictures import check_picture
    from nonverbal_common.storage import check_output, write_atomically

    check_output(output / "results.md", "an evaluation's report", rb"## (Random splits|Held-out )")
    check_output(output / "results.csv", "an evaluation's table", rb"model,protocol,folds,")
    check_picture(output / "heatmaps.png")
    jobs = plan(load_dataset(dataset), models, protocols, output / "folds")
    done = sum(job.stored() is not None for job in jobs)
    print(f"{len(jobs)} folds, of which {done} are in {output} already", file=sys.stderr)
    results, console = [], Console(stderr=True)
    for result in track(run(jobs, workers), "Folds", len(jobs), console=console, transient=True):
        results.append(result)
        if not console.is_terminal and len(results) > done:
            print(f"{len(results)}/{len(jobs)} {result.model} {result.protocol}", file=sys.stderr)

    summaries = report.summarise(results)
    print(report.json_lines(summaries) if as_json else report.markdown(summaries), end="")
    write_atomically(output / "results.md", report.markdown(summaries).encode())
    write_atomically(output / "results.csv", report.csv(summaries))
    write_atomically(output / "heatmaps.png", report.heatmaps_png(summaries))
    print(f"Wrote results.md, results.csv and heatmaps.png in {output}", file=sys.stderr)
