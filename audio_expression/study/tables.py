"""A study's tidy tables, from its own folder or from the one that `export` wrote."""

import logging
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from audio_expression.learners import Answer
from audio_expression.learners.learner import FULL_CONFIDENCE
from audio_expression.sound import PARAMETERS, Sound
from audio_expression.study.export import export_study
from audio_expression.study.logs import is_study
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError
from nonverbal_common.tables import Column, read_table

NONE = "none"
ANSWERS, FINAL_VALUES, RECOGNITION = "answers.csv", "final_q.csv", "recognition.csv"
PARTICIPANTS, LEARNED = "participants.csv", "learned.csv"
PARTICIPANT, ORDER, INIT, STATE, VOICE, ANSWER = (
    Column(name, blank=False)
    for name in ("participant", "order", "init", "state", "voice", "answer")
)
LEVELS = [
    Column(name, type(getattr(Sound(), name)), optional=True, blank=False) for name in PARAMETERS
]
PHASES = ("before", "after")
COLUMNS = {
    ANSWERS: [PARTICIPANT, ORDER, INIT, Column("step", int)],
    FINAL_VALUES: [PARTICIPANT, ORDER, INIT, STATE, *LEVELS, Column("q", float)],
    RECOGNITION: [
        *(PARTICIPANT, ORDER, VOICE, STATE, ANSWER),
        Column("phase", blank=False, choices=PHASES),
        Column("init", optional=True, blank=False),
    ],
    PARTICIPANTS: [PARTICIPANT, ORDER, Column("status", blank=False)],
    LEARNED: [PARTICIPANT, ORDER, INIT, STATE, *LEVELS, Column("learned", optional=True)],
}
KEYS = {
    ANSWERS: ["participant", "init", "step"],
    FINAL_VALUES: ["participant", "init", "state", *PARAMETERS],
    RECOGNITION: ["participant", "phase", "voice", "state", "init"],
    PARTICIPANTS: ["participant"],
    LEARNED: ["participant", "init", "state"],
}


@dataclass(frozen=True)
class StudyTables:
    steps: pd.DataFrame
    """A row for each question of each learning run."""
    final_values: pd.DataFrame
    """Of the finished runs only."""
    recognition: pd.DataFrame
    participants: pd.DataFrame
    """Everyone who began, with their status."""
    learned: pd.DataFrame


def read_study(folder: Path) -> StudyTables:
    """A table that is missing has no rows."""
    with _tables_in(folder) as tables:
        steps, final_values, recognition, *others = (_read(tables / name) for name in COLUMNS)
    # Until someone has reached the last task, a state may not have been played yet.
    if (recognition["phase"] == "after").any():
        known = sorted({NONE, *recognition["state"].map(str.casefold)})
        if (strange := ~recognition["answer"].map(str.casefold).isin(known)).any():
            raise NonverbalError(
                f"{folder / RECOGNITION}, line {strange.idxmax()}: the answer must be one of"
                f" {', '.join(known):.300}"
            )
    asked, ended = ({*zip(t["participant"], t["init"], strict=True)} for t in (steps, final_values))
    if asked and ended - asked:
        participant, learner = min(ended - asked)
        raise NonverbalError(
            f"{folder}: the run of participant {participant!r:.60} with {learner!r:.60} is in"
            f" {FINAL_VALUES} but not in {ANSWERS}. Spell it the same in both"
        )
    return StudyTables(steps, final_values, recognition, *others)


def read_answers(folder: Path, vocabulary: Vocabulary) -> dict[str, list[Answer]]:
    """Each participant's answers in their learning runs."""
    with _tables_in(folder) as tables:
        rating = Column("confidence", float, optional=True, blank=True)
        table = read_table(tables / ANSWERS, [PARTICIPANT, *LEVELS, ANSWER, rating])
    if missing := [name for name in vocabulary.parameters if name not in table]:
        raise NonverbalError(f"{folder / ANSWERS} has no column {', '.join(missing)}")
    parameters = [name for name in PARAMETERS if name in table]
    sounds = {tuple(getattr(s, name) for name in parameters): s for s in vocabulary.sounds}
    states = {NONE: None} | {state.casefold(): state for state in vocabulary.states}
    people: dict[str, list[Answer]] = {}
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        place = f"{folder / ANSWERS}, line {line}"
        levels = tuple(row[p].lower() if isinstance(row[p], str) else row[p] for p in parameters)
        heard, confidence = row["answer"].casefold(), row.get("confidence", math.nan)
        if levels not in sounds or heard not in states:
            stranger = f"the answer {heard!r:.60}" if levels in sounds else f"the sound {levels}"
            raise NonverbalError(
                f"{place}: {stranger} is not in the vocabulary. Give yours with --vocabulary"
            )
        if confidence < 0 or confidence > FULL_CONFIDENCE:
            raise NonverbalError(f"{place}: confidence must be from 0 to 10, not {confidence:g}")
        answer = Answer(
            sounds[levels], states[heard], None if math.isnan(confidence) else confidence
        )
        people.setdefault(row["participant"], []).append(answer)
    return people


@contextmanager
def _tables_in(folder: Path) -> Iterator[Path]:
    if is_study(folder):
        with tempfile.TemporaryDirectory() as exported:
            for name, content in export_study(folder).items():
                Path(exported, name).write_bytes(content)
            yield Path(exported)
    elif any((folder / name).is_file() for name in COLUMNS):
        yield folder
    else:
        raise NonverbalError(
            f"{folder} is neither a study's folder nor a folder with {', '.join(COLUMNS)}"
        )


def _read(path: Path) -> pd.DataFrame:
    columns = COLUMNS[path.name]
    if not path.exists():
        if path.name not in (PARTICIPANTS, LEARNED):  # the published data has neither
            logging.getLogger(__name__).warning("there is no %s", path)
        return pd.DataFrame(columns=[column.name for column in columns if not column.optional])
    table = read_table(path, columns)
    for name in (column.name for column in columns if column.kind is str and column.name in table):
        # In a spreadsheet, "Stuck" and "stuck" are one state. The first spelling stands for both.
        table[name] = table[name].groupby(table[name].map(str.casefold)).transform("first")
    key = [name for name in KEYS[path.name] if name in table]
    if (repeated := table.duplicated(key)).any():
        raise NonverbalError(
            f"{path}, line {repeated.idxmax()}: an earlier line has the same {', '.join(key)}"
        )
    if (moved := table["order"] != table.groupby("participant")["order"].transform("first")).any():
        raise NonverbalError(
            f"{path}, line {moved.idxmax()}: an earlier line gives this participant another order"
        )
    return table
