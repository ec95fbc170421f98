"""The real data, split into what the shipped filter is trained and tuned on, and the rest."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from force_language.models.trial import Trial
from force_language.training.dataset import load_dataset
from nonverbal_common.arrays import Array

HELD_OUT_PEOPLE = {"6", "7"}
HELD_OUT_EVERY = 3
"""Runs whose number is a multiple of this are held out."""
LAST_TURNING_RUN = 25
UNTOUCHED = slice(150, -250)
"""Rows of a run: before these the gripper takes up its load, and after them a person pulls."""


@dataclass(frozen=True)
class Split:
    trials: list[Trial]
    moving: list[Array]
    """Whole runs of the arm, (n, 6)."""
    turning: list[Array]
    """Likewise, those in which the wrist turns."""


def load(folder: Path, *, held_out: bool) -> Split:
    trials = load_dataset(folder / "pushes")
    table = pd.read_csv(folder / "moving_arm" / "wrenches.csv.gz", index_col=["run", "t"])
    numbers = [n for n in table.index.unique("run") if (n % HELD_OUT_EVERY == 0) == held_out]
    return Split(
        [trial for trial in trials if (trial.participant in HELD_OUT_PEOPLE) == held_out],
        [table.loc[n].to_numpy() for n in numbers if n > LAST_TURNING_RUN],
        [table.loc[n].to_numpy() for n in numbers if n <= LAST_TURNING_RUN],
    )
