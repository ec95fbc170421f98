"""A study's folder, opened to be run: its script checked, and its design held to."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from audio_expression.learners import LearnerSettings
from audio_expression.page.screens import PICTURES
from audio_expression.study.logs import DESIGN_FILE, Design, is_study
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
        self.script = script = load_yaml(Script, path / SCRIPT_FILE)
        self.vocabulary: Vocabulary = load_vocabulary(self._file(script.vocabulary))
        self.performers = {robot.name: self._performer(robot) for robot in script.robots}
        for name in script.learners:  # a bad prior is found now, and not in front of a participant
            self.learner(name).make(seed=0, vocabulary=self.vocabulary)

    def learner(self, name: str) -> LearnerSettings:
        script = self.script
        return LearnerSettings(
            learner=name, prior=self._file(script.prior), ucb1_rule=script.ucb1_rule
        )

    def hold_to_design(self) -> None:
        """Store the design; or, once anyone has taken part, refuse one that differs from it."""
        design, stored_at = self._design(), self.path / DESIGN_FILE
        if not (is_study(self.path) and any(self.path.glob("participants/*.json"))):
            design.save(stored_at)
            return
        stored = Design.load(stored_at)
        # As text, because the order of states and parameters matters too.
        changed = [name for name, value in design if repr(getattr(stored, name)) != repr(value)]
        if changed:
            raise NonverbalError(
                f"{self.path / SCRIPT_FILE} has changed in {' and '.join(changed)} since the first"
                " participant, so new logs could not be compared with the old. Change it back"
                f" ({DESIGN_FILE} has the original), or copy it into a new folder"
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
        return written and str((self.path / user_path(written)).absolute())

    def _digest(self, written: str) -> str:
        """A file by its content, and anything built in by its name."""
        if not (path := Path(self._file(written))).is_file():
            return written
        return "sha256:" + hashlib.sha256(read_limited(path, MAX_FILE_BYTES)).hexdigest()
