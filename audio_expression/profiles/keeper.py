"""Stores a lesson for a profile: its journal as it goes, and its result at the end."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING

from audio_expression.profiles.lesson import Journal, Outcome
from audio_expression.profiles.profile import Profile
from nonverbal_common.errors import NonverbalError

if TYPE_CHECKING:
    from audio_expression.profiles.store import Profiles


class Keeper:
    """It holds the profile's lock while the lesson runs."""

    def __init__(self, profiles: Profiles, name: str) -> None:
        self._profiles, self._name = profiles, name
        self._journal_file = profiles.journal_file(name)
        self._lock = profiles.lock(name)
        self._left_behind: dict[int, int] | None = None
        """Once the lesson has ended, the profile's revisions and when each was written."""
        self._revision: Path | None = None
        self._chosen_before: str | None = None

    def keep(self, journal: Journal) -> None:
        if journal.outcome:
            self._end(journal, journal.outcome)
        elif self._left_behind is not None:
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
        self._left_behind = profiles.written_at(self._name)
        self.close()

    def _reopen(self, journal: Journal) -> None:
        """The journal is written first, so that a crash on the way loses no answer."""
        profiles, name = self._profiles, self._name
        with ExitStack() as on_failure:
            self._lock = on_failure.enter_context(profiles.lock(name))
            if profiles.written_at(name) != self._left_behind or profiles.unfinished(name):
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
        self._left_behind = None


def _profile_from(journal: Journal, outcome: Outcome) -> Profile:
    return Profile(
        sounds=outcome.sounds,
        certainty=outcome.certainty,
        doubts=outcome.doubts,
        learner=journal.learner.learner,
        taught=datetime.now(timezone.utc).replace(microsecond=0),
        vocabulary=journal.vocabulary,
        answers=journal.earlier + journal.answers,
    )
