"""The files of a data set, and their columns."""

from pathlib import Path

from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import Column

MARK = "dataset.json"
TRIALS = "trials.csv"
FORCES = "forces.csv"

TRIAL_COLUMNS = (
    Column("trial_id", blank=False),
    Column("participant", blank=False),
    Column("phrase"),
    Column("modifier"),
    Column("direction", blank=False),
)
FORCE_COLUMNS = (
    Column("trial_id", blank=False),
    Column("t", float, unit="s"),
    Column("fx", float, unit="N"),
    Column("fy", float, unit="N"),
    Column("fz", float, unit="N"),
)


class Mark(Document):
    FORMAT = "nonverbal_hri data set"


def check_version(folder: Path) -> None:
    """A set with no mark is of version 1."""
    if (folder / MARK).exists():
        Mark.load(folder / MARK)


def forces_file(folder: Path) -> Path:
    plain, packed = folder / FORCES, folder / f"{FORCES}.gz"
    if plain.exists() and packed.exists():
        raise NonverbalError(f"{folder} has both {plain.name} and {packed.name}: remove one")
    return packed if packed.exists() else plain
