"""`force-language import`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    archive: Annotated[Path, typer.Argument(help="A zip or tar file, or a folder, of .pkl files")],
    dataset: Annotated[Path, typer.Argument(help="The folder for the new data set")],
) -> None:
    """Convert the trial archive of Tejwani et al. to a data set.

    Only plain data and arrays are read from the pickles: no code in them runs.
    """
    from force_language.training.archive import read_archive
    from force_language.training.dataset import save_dataset

    trials = read_archive(archive)
    save_dataset(dataset, trials)
    people = len({trial.participant for trial in trials})
    print(f"Wrote {len(trials)} trials of {people} people to {dataset}")
