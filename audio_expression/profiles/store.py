"""The user's profiles, by name."""

import secrets
import shutil
import unicodedata
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from audio_expression.learners import Answer, LearnerSettings
from audio_expression.profiles.files import ProfileFolder, read_current, write_current
from audio_expression.profiles.lesson import Journal, Lesson
from audio_expression.profiles.profile import POOLED, POOLED_REFUSAL, Profile, Summary
from audio_expression.profiles.writer import ProfileWriter
from audio_expression.sound import Sound
from audio_expression.vocabulary import Vocabulary
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name, data_folder

DEFAULT_NAME = "default"


class Profiles:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder("listeners")

    def __contains__(self, name: str) -> bool:
        return bool(self.revisions(name))

    def resolve(self, name: str) -> str:
        """The name as it is stored: "Ada" is the profile "ada", if there is one."""
        if (self.folder / checked_name(name)).exists():
            return name
        key = name_key(name)
        stored = [folder.name for folder in self.folder.glob("*") if name_key(folder.name) == key]
        return min(stored, default=unicodedata.normalize("NFC", name))

    def folder_of(self, name: str) -> ProfileFolder:
        return ProfileFolder(self.folder / self.resolve(name))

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
        return list(self.folder_of(name).revisions())

    def written_at(self, name: str) -> dict[int, int]:
        """When each revision was written. Numbers alone can recur, after an undo or a delete."""
        times = {}
        for revision, file in self.folder_of(name).revisions().items():
            with suppress(FileNotFoundError):
                times[revision] = file.stat().st_mtime_ns
        return times

    def load(self, name: str, revision: int | None = None) -> Profile:
        if not (files := self.folder_of(name).revisions()):
            raise self._missing(name)
        if revision is not None and revision not in files:
            raise NonverbalError(
                f"{name!r} has no revision {revision}. It has: {', '.join(map(str, files))}"
            )
        return Profile.load(files[revision or max(files)])

    def current(self) -> str:
        """The name that the next start uses. It need not have been taught yet."""
        return read_current(self.folder) or DEFAULT_NAME

    def use(self, name: str) -> None:
        self.load(name)
        write_current(self.folder, self.resolve(name))

    def add(self, name: str, profile: Profile) -> None:
        """Store a profile as the newest revision of `name`."""
        folder = self.folder_of(name)
        with folder.lock():
            folder.add(profile)

    def delete(self, name: str) -> None:
        """Remove every revision, and any unfinished lesson."""
        folder = self.folder_of(name)
        if not folder.revisions() and not folder.journal_file.exists():
            raise self._missing(name)
        with folder.lock():
            if self.current() == folder.path.name:
                write_current(self.folder, None)
            shutil.rmtree(folder.path)

    def unfinished(self, name: str) -> int:
        """How many answers wait in a lesson that was stopped, or cut short by a crash."""
        try:
            return len(Journal.load(self.folder_of(name).journal_file).answers)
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
                summary = Summary(
                    summary.name,
                    taught=True,
                    not_learned=profile.not_learned_of(vocabulary),
                    new_states=tuple(s for s in vocabulary.states if s not in profile.sounds),
                    problem=POOLED_REFUSAL if profile.learner == POOLED else "",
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
        with ExitStack() as on_failure:
            writer = on_failure.enter_context(closing(ProfileWriter(self.folder_of(name))))
            profile = self.load(name) if refine else self._readable(name)
            if profile and profile.learner == POOLED:
                raise NonverbalError(POOLED_REFUSAL)
            earlier: tuple[Answer, ...] = ()
            if profile and refine and _same_states(profile.vocabulary, vocabulary):
                earlier = _on_offer(profile.answers, vocabulary)
            journal = Journal(
                learner=LearnerSettings(**settings.model_dump(include={*LearnerSettings.specs()})),
                seed=secrets.randbits(32) if seed is None else seed,
                vocabulary=vocabulary,
                earlier=earlier,
            )
            if not restart and (stopped := self._stopped(name, vocabulary)):
                journal = _resumed(stopped, journal)
            lesson = Lesson(journal, writer.save, writer.close, profile.sounds if profile else {})
            on_failure.pop_all()
        return lesson

    def _readable(self, name: str) -> Profile | None:
        """A damaged profile counts as none, so that it can be taught anew."""
        try:
            return self.load(name)
        except NonverbalError:
            return None

    def _stopped(self, name: str, vocabulary: Vocabulary) -> Journal | None:
        """The unfinished lesson, if there is one. One that cannot go on is an error."""
        if not (path := self.folder_of(name).journal_file).exists():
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

    def _missing(self, name: str) -> NonverbalError:
        names = ", ".join(self.names()) or "none yet; `audio-expression teach` makes one"
        return NonverbalError(f"there is no profile {name!r}. The profiles are: {names}")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, or in how an accent or apostrophe was typed."""
    return unicodedata.normalize("NFD", name).casefold().replace("\u2019", "'")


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
