"""A lesson on disk: its journal as it goes, and its profile at the end."""

from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path

from audio_expression.profiles.files import ProfileFolder, read_current, write_current
from audio_expression.profiles.lesson import Journal, Outcome
from audio_expression.profiles.profile import Profile
from nonverbal_common.errors import NonverbalError


class ProfileWriter:
    """It holds the profile's lock until the lesson ends, or until it is closed."""

    def __init__(self, folder: ProfileFolder) -> None:
        self._folder, self._root, self._name = folder, folder.path.parent, folder.path.name
        self._lock = folder.lock()
        # What undoing the last answer needs.
        self._files_at_end: dict[Path, int] | None = None
        self._revision: Path | None = None
        self._current_before: str | None = None

    def save(self, journal: Journal) -> None:
        if journal.outcome:
            self._end(journal, journal.outcome)
        elif self._files_at_end is not None:
            self._reopen(journal)
        else:
            journal.save(self._folder.journal_file)

    def close(self) -> None:
        self._lock.close()

    def _end(self, journal: Journal, outcome: Outcome) -> None:
        self._revision = None
        if outcome.trusted:
            with suppress(NonverbalError):  # a damaged choice is not worth going back to
                self._current_before = read_current(self._root)
            self._revision = self._folder.add(_profile_from(journal, outcome))
            try:
                write_current(self._root, self._name)
            except NonverbalError:  # the answer is refused, so it must leave nothing behind
                self._revision.unlink()
                raise
        self._folder.journal_file.unlink(missing_ok=True)
        self._files_at_end = self._files()
        self.close()

    def _reopen(self, journal: Journal) -> None:
        """The journal is written first, so that a crash on the way loses no answer."""
        with ExitStack() as on_failure:
            self._lock = on_failure.enter_context(self._folder.lock())
            if self._files() != self._files_at_end:
                raise NonverbalError(
                    f"the profile {self._name!r} has changed since the lesson ended, so its last"
                    " answer can no longer be undone"
                )
            journal.save(self._folder.journal_file)
            on_failure.callback(self._folder.journal_file.unlink)
            if self._revision:
                if read_current(self._root) == self._name:
                    write_current(self._root, self._current_before)
                self._revision.unlink()
            on_failure.pop_all()
        self._files_at_end = None

    def _files(self) -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in self._folder.path.glob("*.json")}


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
