"""People's answers from wherever a lab has them: studies, exported tables and profiles."""

from collections.abc import Sequence
from pathlib import Path

from audio_expression.learners import Answer
from audio_expression.profiles import Profile, Profiles
from audio_expression.study.logs import DESIGN_FILE, Design, is_study
from audio_expression.study.tables import read_answers
from audio_expression.vocabulary import STUDY_VOCABULARY, Vocabulary, load_vocabulary
from nonverbal_common.errors import NonverbalError


def read_people(
    sources: Sequence[str], vocabulary_file: str
) -> tuple[Vocabulary, list[list[Answer]]]:
    """The vocabulary and each person's answers. Without a file, the logs' own vocabulary."""
    each_once = {Path(source).resolve(): source for source in sources}.values()
    opened = {source: _open(source) for source in each_once}
    vocabulary = load_vocabulary(vocabulary_file)
    if not vocabulary_file:
        vocabulary = next(filter(None, map(_vocabulary_of, opened.values())), STUDY_VOCABULARY)
    people: list[list[Answer]] = []
    for source, log in opened.items():
        if isinstance(log, Path):
            people += read_answers(log, vocabulary).values()
        elif {*log.vocabulary.states} != {*vocabulary.states} or not (
            {answer.sound for answer in log.answers} <= {*vocabulary.sounds}
        ):
            raise NonverbalError(f"the profile {source} was taught with other states or sounds")
        elif log.answers:
            people.append(list(log.answers))
    if len(people) < 2:
        raise NonverbalError(
            f"this needs the answers of at least 2 people, and found those of {len(people)}"
        )
    return vocabulary, people


def _open(source: str) -> Path | Profile:
    path, profiles = Path(source), Profiles()
    if path.is_dir():
        return path
    if path.suffix.lower() == ".csv":
        raise NonverbalError(f"{source} is one table: give the folder that holds answers.csv")
    if path.is_file():
        return Profile.load(path)
    if source in profiles.names():
        return profiles.load(source)
    raise NonverbalError(f"there is no folder, file or profile {source}")


def _vocabulary_of(log: Path | Profile) -> Vocabulary | None:
    if isinstance(log, Profile):
        return log.vocabulary
    return Design.load(log / DESIGN_FILE).vocabulary if is_study(log) else None
