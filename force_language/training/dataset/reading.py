"""Reading a data set."""

from pathlib import Path

from force_language.models.trial import Trial
from force_language.training.dataset.checks import checked_phrase, evenly_spaced
from force_language.training.dataset.layout import (
    FORCE_COLUMNS,
    FORCES,
    TRIAL_COLUMNS,
    TRIALS,
    check_version,
    forces_file,
)
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import read_table

MAX_TRIALS = 100_000


def load_dataset(folder: Path | str) -> list[Trial]:
    """The trials in the order of `trials.csv`. There is at least one."""
    folder = Path(folder)
    if not (folder / TRIALS).is_file():
        raise NonverbalError(f"{folder} is not a data set: a folder with {TRIALS} and {FORCES}")
    if not (trials := read_trials(folder)):
        raise NonverbalError(f"{folder / TRIALS} lists no trials")
    return trials


def read_trials(folder: Path) -> list[Trial]:
    """Forces that no trial lists are ignored: an interrupted recording leaves them."""
    check_version(folder)
    listed = read_table(folder / TRIALS, TRIAL_COLUMNS)
    if len(listed) > MAX_TRIALS:
        raise NonverbalError(f"{folder / TRIALS} has more than the limit of {MAX_TRIALS:,} trials")
    if listed.empty:
        return []
    forces = read_table(forces_file(folder), FORCE_COLUMNS)
    rows_of = forces.groupby("trial_id", sort=False).indices
    times, force = forces["t"].to_numpy(), forces[["fx", "fy", "fz"]].to_numpy()
    trials: dict[str, Trial] = {}
    columns = listed[[column.name for column in TRIAL_COLUMNS]]
    for line, trial_id, participant, text, modifier, direction in columns.itertuples():
        try:
            if trial_id in trials:
                raise NonverbalError("it is listed twice")
            if (rows := rows_of.get(trial_id)) is None:
                raise NonverbalError(f"it has no rows in {forces_file(folder).name}")
            phrase = checked_phrase(modifier, direction)
            samples = evenly_spaced(times[rows], force[rows])
        except NonverbalError as error:
            raise NonverbalError(
                f"{folder / TRIALS}, line {line}, trial {trial_id!r:.60}: {error}"
            ) from None
        trials[trial_id] = Trial(trial_id, participant, text, phrase, *samples)
    return list(trials.values())
