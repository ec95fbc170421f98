"""`force-language train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from force_language.models.registry import DEFAULT_MODEL, MODELS, model_class, model_name
from force_language.vocabulary import MODIFIERS, NO_MODIFIER
from nonverbal_common.storage import check_output


def command(
    datasets: Annotated[
        list[Path],
        typer.Argument(help="Folders with trials.csv and forces.csv", metavar="DATASET..."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write")] = Path(
        "model.safetensors"
    ),
    model: Annotated[str, typer.Option(help=f"One of {', '.join(MODELS)}")] = DEFAULT_MODEL,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the paper's networks")] = 0,
) -> None:
    """Train a model on one or more data sets. They may hold adverbs of your own."""
    name = model_name(model)

    from force_language.models.file import SIGNATURE, write_model
    from force_language.training.dataset import load_dataset

    check_output(output, "a model file", SIGNATURE)
    folders = {folder.resolve(): folder for folder in datasets}.values()
    trials = [trial for folder in folders for trial in load_dataset(folder)]
    people = len({trial.participant for trial in trials})
    print(f"Training {name} on {len(trials)} trials of {people} people", file=sys.stderr)
    write_model(model_class(name).fit(trials, seed), output)
    new = sorted({trial.phrase.modifier for trial in trials} - {NO_MODIFIER, *MODIFIERS})
    print(f"Wrote {output}" + (f", with the new adverbs {', '.join(new)}" if new else ""))
