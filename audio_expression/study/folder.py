"""A study's folder, opened to be run: its script checked, and its design held to."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audio_expression.learners import LearnerSettings
from audio_expression.page.screens import PICTURES, Item
from audio_expression.profiles import Profile, Profiles
from audio_expression.study.logs import (
    DESIGN_FILE,
    Design,
    as_version_1,
    is_study,
    participant_files,
)
from audio_expression.study.script import SCRIPT_FILE, Robot, Script
from audio_expression.synthesis import VOICES, Voice, load_voice
from audio_expression.vocabulary import Vocabulary, load_vocabulary
from nonverbal_common.documents import load_yaml
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import read_limited, user_path

PICTURE_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif")
MAX_FILE_BYTES = 100_000_000


@dataclass(frozen=True)
class Performer:
    """A robot of the script, with its files found."""

    voice: Voice
    picture: Path
    picture_shows: str


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamps: dict[Path, object] = {}
        self.script = script = load_yaml(Script, Path(self._file(SCRIPT_FILE)), as_text=True)
        profile = self._profile(script.listen_only) if script.listen_only else None
        self.vocabulary: Vocabulary = load_vocabulary(self._file(script.vocabulary))
        if profile and not script.vocabulary:
            self.vocabulary = profile.vocabulary
        self.profile_sounds = profile.sounds if profile else {}
        self.performers = {robot.name: self._performer(robot) for robot in script.robots}
        self._check_states()
        for name in script.learners:  # a bad prior is found now, and not in front of a participant
            self.learner(name).make(seed=0, vocabulary=self.vocabulary)
        self._hold_to_design()

    def has_changed(self) -> bool:
        """Whether the script, or a file that it names, has been edited since it was read."""
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def learner(self, name: str) -> LearnerSettings:
        script = self.script
        return LearnerSettings(
            learner=name,
            prior=self._file(script.prior),
            ucb1_rule=script.ucb1_rule,
            max_questions=script.max_questions,
        )

    def _hold_to_design(self) -> None:
        """Store the design; or, once anyone has taken part, refuse one that differs from it."""
        design, stored_at = self._design(), self.path / DESIGN_FILE
        if is_study(self.path) and participant_files(self.path):
            stored = Design.load(stored_at)
            if changed := [name for name, new in design if not _same(getattr(stored, name), new)]:
                raise NonverbalError(
                    f"{self.path / SCRIPT_FILE} has changed in {' and '.join(changed)} since the"
                    " first participant, so new logs could not be compared with the old. Change it"
                    f" back ({DESIGN_FILE} has the original), or copy it into a new folder"
                )
            if self.vocabulary.states != stored.vocabulary.states:
                logging.getLogger(__name__).warning(
                    "the study keeps the starting sounds that it began with, in %s", stored_at
                )
            self.vocabulary = stored.vocabulary
        self._design().save(stored_at)

    def _check_states(self) -> None:
        states = self.vocabulary.states.keys()
        if not (worded := self.script.labels.states).keys() <= states:
            raise self._other_states("labels", worded)
        if self.profile_sounds and not states <= self.profile_sounds.keys():
            raise self._other_states("listen_only", self.profile_sounds)

    def _other_states(self, part: str, named: Iterable[str]) -> NonverbalError:
        return NonverbalError(
            f"{self.path / SCRIPT_FILE}: {part} has the states {', '.join(named)}, but the"
            f" vocabulary has {', '.join(self.vocabulary.states)}"
        )

    def _design(self) -> Design:
        script = self.script
        return Design(
            learners=script.learners,
            ucb1_rule=script.ucb1_rule,
            prior=self._digest(script.prior),
            vocabulary=self.vocabulary,
            robots=tuple(
                (robot.name, self._digest(robot.voice), self._digest(robot.picture))
                for robot in script.robots
            ),
            opening_survey=script.opening_survey.items,
            closing_survey=script.closing_survey.items,
            test_both_learners=script.test_both_learners,
            max_questions=script.max_questions,
            listen_only=self.profile_sounds,
        )

    def _performer(self, robot: Robot) -> Performer:
        drawn = {path.stem: path for path in sorted(PICTURES.glob("*.svg"))}
        picture = drawn.get(robot.picture) or Path(self._file(robot.picture))
        if picture.suffix.lower() not in PICTURE_SUFFIXES or not picture.is_file():
            raise NonverbalError(
                f"no picture {robot.picture!r}: give {', '.join(drawn)}, or the path of an image"
                f" ({', '.join(PICTURE_SUFFIXES)})"
            )
        voice = load_voice(robot.voice if robot.voice in VOICES else self._file(robot.voice))
        return Performer(voice, picture, robot.picture_shows)

    def _file(self, written: str) -> str:
        """A path of the script's, which is watched for edits from now on."""
        if not written:
            return ""
        path = (self.path / user_path(written)).absolute()
        self._stamps.setdefault(path, _stamp(path))
        return str(path)

    def _profile(self, written: str) -> Profile:
        path = Path(self._file(written))
        is_file = path.is_file() or path.suffix == ".json"
        return Profile.load(path) if is_file else Profiles().load(written)

    def _digest(self, written: str) -> str:
        """A file by its content, and anything built in by its name."""
        if not (path := Path(self._file(written))).is_file():
            return written
        return "sha256:" + hashlib.sha256(read_limited(path, MAX_FILE_BYTES)).hexdigest()


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _same(stored: Any, new: Any) -> bool:
    """Whether a part of the design is unchanged. The order of states and levels matters too."""
    if isinstance(new, Vocabulary):  # its starting sounds may differ from one release to the next
        return repr((stored.parameters, stored.meanings)) == repr((new.parameters, new.meanings))
    if isinstance(new, tuple):
        return len(stored) == len(new) and all(map(_same, stored, new))
    if isinstance(new, Item):
        return _same(tuple(dict(stored).values()), tuple(dict(new).values()))
    return stored == new or (isinstance(new, str) and stored == as_version_1(new))
