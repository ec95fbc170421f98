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
    sources: Sequence[str], vocabulary_file: str = ""
) -> tuple[Vocabulary, list[list[Answer]]]:
    """The vocabulary and each person's answers. With no sources, those of every stored profile.

    Without a file, the vocabulary is the first that the logs name.
    """
    profiles = Profiles()
    logs = dict(_open(source, profiles) for source in sources)
    if not sources:
        logs = {name: profiles.load(name) for name in profiles.names()}
    # A pooled profile holds no answers of its own.
    logs = {key: log for key, log in logs.items() if isinstance(log, Path) or log.answers}
    vocabulary = load_vocabulary(vocabulary_file)
    if not vocabulary_file:
        vocabulary = next(filter(None, map(_vocabulary_of, logs.values())), STUDY_VOCABULARY)
    people: list[list[Answer]] = []
    for source, log in logs.items():
        if isinstance(log, Path):
            people += read_answers(log, vocabulary).values()
        elif {*log.vocabulary.states} == {*vocabulary.states} and all(
            answer.sound in vocabulary.sound_numbers for answer in log.answers
        ):
            people.append(list(log.answers))
        else:
            raise NonverbalError(f"the profile {source} was taught with other states or sounds")
    if len(people) < 2:
        raise NonverbalError(
            f"this needs the answers of at least 2 people, and found those of {len(people)}"
        )
    return vocabulary, people


def _open(source: str, profiles: Profiles) -> tuple[object, Path | Profile]:
    """The log, under a key that is the same however the source was spelt."""
    path = Path(source)
    if path.is_dir():
        return path.resolve(), path
    if path.suffix.lower() == ".csv":
        raise NonverbalError(f"{source} is one table: give the folder that holds answers.csv")
    if path.is_file():
        return path.resolve(), Profile.load(path)
    if path.name == source and source in profiles:
        return profiles.resolve(source), profiles.load(source)
    raise NonverbalError(f"there is no folder, file or profile {source}")


def _vocabulary_of(log: Path | Profile) -> Vocabulary | None:
    if isinstance(log, Profile):
        return log.vocabulary
    return Design.load(log / DESIGN_FILE).vocabulary if is_study(log) else None
