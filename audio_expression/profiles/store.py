"""The user's profiles. Each is a folder of numbered revisions, and none is ever overwritten."""

import re
import secrets
import shutil
import unicodedata
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import ClassVar

from audio_expression.learners import Answer, LearnerSettings
from audio_expression.locking import only_writer
from audio_expression.profiles.lesson import Journal, Lesson, Outcome
from audio_expression.profiles.profile import Profile, Summary
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

DEFAULT_NAME = "default"


class CurrentProfile(Document):
    FORMAT: ClassVar[str] = "current profile"

    name: str


class Profiles:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder("listeners")
        self._choice = self.folder / ".current.json"

    def __contains__(self, name: str) -> bool:
        return bool(self.revisions(name))

    def resolve(self, name: str) -> str:
        """The name as it is stored: "Ada" is the profile "ada", if there is one."""
        if (self.folder / checked_name(name)).exists():
            return name
        key = name_key(name)
        stored = [folder.name for folder in self.folder.glob("*") if name_key(folder.name) == key]
        return min(stored, default=unicodedata.normalize("NFC", name))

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
            return CurrentProfile.load(self._choice).name if self._choice.exists() else None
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
            CurrentProfile(name=self.resolve(name)).save(self._choice)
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
            if self.current() == self.resolve(name):
                self.choose(None)
            shutil.rmtree(self._folder_of(name))

    def unfinished(self, name: str) -> int:
        """How many answers wait in a lesson that was stopped, or cut short by a crash."""
        try:
            return len(Journal.load(self.journal_file(name)).answers)
        except NonverbalError:  # there is none, or it is damaged, which `teach` reports
            return 0

    def sounds(self, name: str, vocabulary: Vocabulary) -> dict[str, Sound]:
        """What plays for this listener in each state: its starting sound, until it is taught."""
        taught = self.load(name).sounds if name in self else {}
        return {key: taught.get(key, state.sound) for key, state in vocabulary.states.items()}

    def summary(self, name: str, vocabulary: Vocabulary) -> Summary:
        summary = Summary(self.resolve(name))
        try:
            if name in self:
                profile = self.load(name)
                summary = replace(
                    summary,
                    taught=True,
                    not_learned=profile.not_learned_of(vocabulary),
                    new_states=tuple(s for s in vocabulary.states if s not in profile.sounds),
                )
            stopped = self._stopped(name, vocabulary)
        except NonverbalError as error:
            return replace(summary, problem=str(error))
        return replace(summary, unfinished=len(stopped.answers) if stopped else 0)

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

        With `refine`, a new lesson builds on the profile's answers, if they chose among the same
        states. The lesson's last answer stores the profile and makes it current, unless nothing was
        learned. Undo takes both back.
        """
        journal = Journal(
            learner=LearnerSettings(**settings.model_dump(include=set(LearnerSettings.specs()))),
            seed=secrets.randbits(32) if seed is None else seed,
            vocabulary=vocabulary,
        )
        with ExitStack() as on_failure:
            writer = on_failure.enter_context(closing(ProfileWriter(self, self.resolve(name))))
            if refine and _same_states((profile := self.load(name)).vocabulary, vocabulary):
                earlier = _on_offer(profile.answers, vocabulary)
                journal = journal.model_copy(update={"earlier": earlier})
            if not restart and (stopped := self._stopped(name, vocabulary)):
                journal = _resumed(stopped, journal)
            fallback = {}
            with suppress(NonverbalError):  # a damaged profile can be taught anew
                fallback = self.sounds(name, vocabulary)
            lesson = Lesson(journal, writer.save, writer.close, fallback)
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

    def _stopped(self, name: str, vocabulary: Vocabulary) -> Journal | None:
        """The unfinished lesson, if there is one. One that cannot go on is an error."""
        if not (path := self.journal_file(name)).exists():
            return None
        try:
            journal = Journal.load(path)
        except NonverbalError as error:
            raise NonverbalError(f"{error}. Restart the lesson to discard that file") from None
        if _same_states(journal.vocabulary, vocabulary):
            return journal
        if journal.answers:
            raise NonverbalError(
                "the unfinished lesson chose among other states"
                f" ({', '.join(journal.vocabulary.states)}). Restart the lesson to discard it"
            )
        return None

    def _folder_of(self, name: str) -> Path:
        return self.folder / self.resolve(name)

    def _file_of(self, name: str, revision: int) -> Path:
        return self._folder_of(name) / f"{revision}.json"

    def _missing(self, name: str) -> NonverbalError:
        names = ", ".join(self.names()) or "none yet; `audio-expression teach` makes one"
        return NonverbalError(f"there is no profile {name!r}. The profiles are: {names}")


class ProfileWriter:
    """Stores a lesson's journal as it goes, and its profile at the end. It holds the lock."""

    def __init__(self, profiles: Profiles, name: str) -> None:
        self._profiles, self._name = profiles, name
        self._journal_file = profiles.journal_file(name)
        self._lock = profiles.lock(name)
        self._revisions_at_end: dict[int, int] | None = None
        self._revision: Path | None = None
        self._chosen_before: str | None = None

    def save(self, journal: Journal) -> None:
        if journal.outcome:
            self._end(journal, journal.outcome)
        elif self._revisions_at_end is not None:
            self._reopen(journal)
        else:
            journal.save(self._journal_file)

    def close(self) -> None:
        self._lock.close()

    def _end(self, journal: Journal, outcome: Outcome) -> None:
        profiles = self._profiles
        self._revision = None
        if outcome.trusted:
            with suppress(NonverbalError):  # a damaged choice is not worth going back to
                self._chosen_before = profiles.chosen()
            self._revision = profiles.add_revision(self._name, _profile_from(journal, outcome))
            try:
                profiles.use(self._name)
            except NonverbalError:  # the answer is refused, so it must leave nothing behind
                self._revision.unlink()
                raise
        self._journal_file.unlink(missing_ok=True)
        self._revisions_at_end = profiles.written_at(self._name)
        self.close()

    def _reopen(self, journal: Journal) -> None:
        """The journal is written first, so that a crash on the way loses no answer."""
        profiles, name = self._profiles, self._name
        with ExitStack() as on_failure:
            self._lock = on_failure.enter_context(profiles.lock(name))
            if profiles.written_at(name) != self._revisions_at_end or profiles.unfinished(name):
                raise NonverbalError(
                    f"the profile {name!r} has changed since the lesson ended, so its last answer"
                    " can no longer be undone"
                )
            journal.save(self._journal_file)
            on_failure.callback(self._journal_file.unlink)
            if self._revision:
                if profiles.current() == name:
                    profiles.choose(self._chosen_before)
                self._revision.unlink()
            on_failure.pop_all()
        self._revisions_at_end = None


def name_key(name: str) -> str:
    """Equal for names that differ only in case, or in how an accent or apostrophe was typed."""
    return unicodedata.normalize("NFD", name).casefold().replace("\u2019", "'")


def _profile_from(journal: Journal, outcome: Outcome) -> Profile:
    return Profile(
        sounds=outcome.sounds,
        not_learned=outcome.not_learned,
        certainty=outcome.certainty,
        doubts=outcome.doubts,
        learner=journal.learner.learner,
        taught=datetime.now(timezone.utc).replace(microsecond=0),
        vocabulary=journal.vocabulary,
        answers=journal.earlier + journal.answers,
    )


def _resumed(stopped: Journal, wanted: Journal) -> Journal:
    """The stopped lesson itself; or, if the learner or the sounds have changed, its answers."""
    vocabulary = wanted.vocabulary
    if not stopped.answers and stopped.earlier != wanted.earlier:
        return wanted
    if (stopped.learner, stopped.vocabulary.sounds) == (wanted.learner, vocabulary.sounds):
        return stopped.model_copy(update={"vocabulary": vocabulary})
    earlier, answers = (_on_offer(old, vocabulary) for old in (stopped.earlier, stopped.answers))
    return wanted.model_copy(update={"earlier": earlier, "answers": answers})


def _same_states(one: Vocabulary, other: Vocabulary) -> bool:
    return one.states.keys() == other.states.keys()


def _on_offer(answers: tuple[Answer, ...], vocabulary: Vocabulary) -> tuple[Answer, ...]:
    sounds = set(vocabulary.sounds)
    return tuple(answer for answer in answers if answer.sound in sounds)
