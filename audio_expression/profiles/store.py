"""The user's profiles. Each is a folder of numbered revisions, and none is ever overwritten."""

import re
import secrets
import shutil
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from audio_expression.learners import Answer, LearnerSettings
from audio_expression.locking import only_writer
from audio_expression.profiles.keeper import Keeper
from audio_expression.profiles.lesson import Journal, Lesson
from audio_expression.profiles.profile import Profile
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

DEFAULT_NAME = "default"


class Choice(Document):
    FORMAT: ClassVar[str] = "current profile"

    name: str


class Profiles:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder("listeners")
        self._choice = self.folder / ".current.json"

    def __contains__(self, name: str) -> bool:
        return bool(self.revisions(name))

    def names(self) -> list[str]:
        """A folder that cannot be a profile's, such as a file manager's copy, is passed over."""
        names = []
        for folder in sorted(self.folder.glob("*")):
            with suppress(NonverbalError):
                if folder.name in self:
                    names.append(folder.name)
        return names

    def revisions(self, name: str) -> list[int]:
        """Oldest first. The last is the one in use."""
        stems = (path.stem for path in self._folder_of(name).glob("*.json"))
        return sorted(int(stem) for stem in stems if re.fullmatch("[1-9][0-9]*", stem))

    def written_at(self, name: str) -> dict[int, int]:
        """When each revision was written. Numbers alone can recur, after an undo or a delete."""
        times = {}
        for revision in self.revisions(name):
            with suppress(FileNotFoundError):
                times[revision] = self._file_of(name, revision).stat().st_mtime_ns
        return times

    def load(self, name: str, revision: int | None = None) -> Profile:
        if not (revisions := self.revisions(name)):
            raise self._missing(name)
        if revision is not None and revision not in revisions:
            raise NonverbalError(
                f"{name!r} has no revision {revision}. It has: {', '.join(map(str, revisions))}"
            )
        return Profile.load(self._file_of(name, revision or revisions[-1]))

    def current(self) -> str:
        """The name that the next start uses. It need not have been taught yet."""
        return self.chosen() or DEFAULT_NAME

    def chosen(self) -> str | None:
        try:
            return Choice.load(self._choice).name if self._choice.exists() else None
        except NonverbalError as error:
            raise NonverbalError(
                f"{error}. Choose anew with `audio-expression profiles use`"
            ) from None

    def use(self, name: str) -> None:
        self.load(name)
        self.choose(name)

    def choose(self, name: str | None) -> None:
        """With None, or a profile that is gone, the next start uses the default."""
        if name and name in self:
            Choice(name=name).save(self._choice)
        else:
            self._choice.unlink(missing_ok=True)

    def add(self, name: str, profile: Profile) -> None:
        """Store a profile as the newest revision of `name`."""
        with self.lock(name):
            self.add_revision(name, profile)

    def delete(self, name: str) -> None:
        """Remove every revision, and any unfinished lesson."""
        if name not in self and not self.journal_file(name).exists():
            raise self._missing(name)
        with self.lock(name):
            if self.current() == name:
                self.choose(None)
            shutil.rmtree(self._folder_of(name))

    def unfinished(self, name: str) -> int:
        """How many answers wait in a lesson that was stopped, or cut short by a crash."""
        try:
            return len(self._stopped(name).answers)
        except NonverbalError:  # there is none, or it is damaged, which `teach` reports
            return 0

    def teach(
        self,
        name: str,
        vocabulary: Vocabulary,
        settings: LearnerSettings,
        *,
        refine: bool = False,
        restart: bool = False,
        seed: int | None = None,
    ) -> Lesson:
        """Resume the unfinished lesson for `name`; with none, or with `restart`, begin one.

        With `refine`, a new lesson builds on the profile's answers. The lesson's last answer stores
        the profile and makes it current, unless the answers look random. Undo takes both back.
        """
        journal = Journal(
            learner=LearnerSettings(**settings.model_dump(include=set(LearnerSettings.specs()))),
            seed=secrets.randbits(32) if seed is None else seed,
            vocabulary=vocabulary,
        )
        with ExitStack() as on_failure:
            keeper = on_failure.enter_context(closing(Keeper(self, name)))
            if refine:
                profile = self.load(name)
                earlier = _usable(profile.answers, profile.vocabulary, vocabulary)
                journal = journal.model_copy(update={"earlier": earlier})
            if not restart and self.journal_file(name).exists():
                journal = _resumed(self._stopped(name), journal)
            lesson = Lesson(journal, keeper.keep, keeper.close)
            on_failure.pop_all()
        return lesson

    def lock(self, name: str) -> ExitStack:
        return only_writer(self._folder_of(name), f"the profile {name!r} is being taught elsewhere")

    def add_revision(self, name: str, profile: Profile) -> Path:
        """As `add`, for a caller that holds the lock."""
        path = self._file_of(name, max(self.revisions(name), default=0) + 1)
        profile.save(path)
        return path

    def journal_file(self, name: str) -> Path:
        return self._folder_of(name) / "lesson.json"

    def _stopped(self, name: str) -> Journal:
        try:
            return Journal.load(self.journal_file(name))
        except NonverbalError as error:
            raise NonverbalError(f"{error}. Restart the lesson to discard that file") from None

    def _folder_of(self, name: str) -> Path:
        return self.folder / checked_name(name)

    def _file_of(self, name: str, revision: int) -> Path:
        return self._folder_of(name) / f"{revision}.json"

    def _missing(self, name: str) -> NonverbalError:
        names = ", ".join(self.names()) or "none yet; `audio-expression teach` makes one"
        return NonverbalError(f"there is no profile {name!r}. The profiles are: {names}")


def _resumed(stopped: Journal, wanted: Journal) -> Journal:
    """The stopped lesson itself; or, if the learner or vocabulary has changed, its answers."""
    if not stopped.answers and stopped.earlier != wanted.earlier:
        return wanted
    if (stopped.learner, stopped.vocabulary) == (wanted.learner, wanted.vocabulary):
        return stopped
    usable = partial(_usable, given_for=stopped.vocabulary, vocabulary=wanted.vocabulary)
    return wanted.model_copy(
        update={"earlier": usable(stopped.earlier), "answers": usable(stopped.answers)}
    )


def _usable(
    answers: tuple[Answer, ...], given_for: Vocabulary, vocabulary: Vocabulary
) -> tuple[Answer, ...]:
    if answers and set(given_for.states) != set(vocabulary.states):
        raise NonverbalError(
            f"the earlier answers chose among other states ({', '.join(given_for.states)}), so a"
            " lesson cannot go on from them: restart it, without refining"
        )
    offered = set(vocabulary.sounds)
    return tuple(answer for answer in answers if answer.sound in offered)
