"""The pushes that a person is calibrated from."""

from pathlib import Path

from force_language.contacts import Contact
from force_language.models.calibration import PROMPTS
from force_language.training.dataset import Trial, load_dataset
from force_language.training.prompting.dialogue import Person, collect
from nonverbal_common.errors import NonverbalError


def prompted_trials(name: str, person: Person) -> list[Trial]:
    pushes: dict[int, Contact] = {}
    if not collect(PROMPTS, person, pushes.__setitem__):
        raise NonverbalError("calibration was stopped before its end; nothing has changed")
    return [
        Trial(str(index), name, str(PROMPTS[index]), PROMPTS[index], push.force, push.rate_hz)
        for index, push in pushes.items()
    ]


def trials_of(participant: str, folder: Path) -> list[Trial]:
    """With no participant named, the data set must hold only one."""
    trials = load_dataset(folder)
    present = sorted({trial.participant for trial in trials})
    if participant in present or (not participant and len(present) == 1):
        return [trial for trial in trials if participant in ("", trial.participant)]
    raise NonverbalError(
        f"choose one of the people in {folder} with --participant: {', '.join(present[:50])}"
    )
