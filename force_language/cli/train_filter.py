"""`force-language train-filter`."""

from pathlib import Path
from typing import Annotated

import typer

from force_language.contacts.weights import SIGNATURE, load_weights, write_weights
from force_language.recordings.settings import RecordingSettings
from nonverbal_common.storage import check_output


def command(
    settings: RecordingSettings,
    datasets: Annotated[
        list[Path] | None,
        typer.Argument(help="Data sets of pushes, to add to simulated ones", metavar="DATASET"),
    ] = None,
    untouched: Annotated[
        list[Path] | None,
        typer.Option(help="A bag or table of the robot at work, with nobody touching; repeatable"),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write")] = Path(
        "filter.safetensors"
    ),
    rounds: Annotated[int, typer.Option(min=1, help="Each is an hour of simulated scenes")] = 300,
    start: Annotated[
        str, typer.Option(help="The filter to go on from: a file, `shipped` or `scratch`")
    ] = "shipped",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the scenes")] = 0,
) -> None:
    """Retrain the contact filter, with your own pushes and your robot's own motion."""
    datasets, untouched = datasets or [], untouched or []
    check_output(output, "a filter file", SIGNATURE, *untouched, start)
    weights = None if start == "scratch" else load_weights("" if start == "shipped" else start)

    from force_language.training import filter as training
    from force_language.training.dataset import load_dataset

    pushes = [training.push_of(trial) for folder in datasets for trial in load_dataset(folder)]
    backgrounds = [run for path in untouched for run in training.read_background(path, settings)]
    rate = training.LEARNING_RATE if weights is None else training.FINE_TUNING_RATE
    steps = training.train(
        pushes, backgrounds, rounds, start=weights, learning_rate=rate, seed=seed
    )
    for done, (weights, loss) in enumerate(steps, 1):
        if done % training.ROUNDS_PER_CYCLE == 0 or done == rounds:
            write_weights(weights, output)
            typer.echo(f"round {done} of {rounds}: loss {loss:.2f}", err=True)
    print(f"Wrote {output}. Use it with --filter, or the `filter` parameter")
