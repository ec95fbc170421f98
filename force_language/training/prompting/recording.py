"""One participant's session of recording into a data set."""

from collections.abc import Sequence
from pathlib import Path

from force_language.contacts import Contact
from force_language.training.dataset import append_trial, recorded_trials
from force_language.training.dataset.checks import checked_modifier, checked_phrase
from force_language.training.prompting.dialogue import Person, collect
from force_language.training.prompting.plan import plan, still_to_record
from force_language.vocabulary import NO_MODIFIER
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name


class Recording:
    """Whatever is wrong with the words or the folder is refused before anyone pushes."""

    def __init__(
        self,
        folder: Path,
        participant: str,
        adverbs: Sequence[str],
        directions: Sequence[str],
        per_adverb: int,
    ) -> None:
        self._folder, self._participant = folder, checked_name(participant)
        if not directions:
            raise NonverbalError("name at least one direction")
        if folder.exists() and not folder.is_dir():
            raise NonverbalError(f"{folder} is a file; a data set is a folder")
        planned = plan(
            participant,
            sorted({checked_modifier(adverb) for adverb in adverbs} - {NO_MODIFIER}),
            sorted({checked_phrase(NO_MODIFIER, words).direction for words in directions}),
            per_adverb,
        )
        self.earlier = [t.phrase for t in recorded_trials(folder) if t.participant == participant]
        self.missing = still_to_record(planned, self.earlier)
        self._stored: dict[int, str] = {}

    def run(self, person: Person) -> None:
        collect(self.missing, person, self._store)

    @property
    def summary(self) -> str:
        count, left = len(self.earlier) + len(self._stored), len(self.missing) - len(self._stored)
        rest = f"Run this again for the other {left}." if left else "That is all of them."
        return f"Pushes by participant {self._participant} in {self._folder}: {count}. {rest}"

    def _store(self, index: int, contact: Contact) -> None:
        self._stored[index] = append_trial(
            self._folder,
            self._participant,
            self.missing[index],
            contact.force,
            contact.rate_hz,
            replacing=self._stored.get(index),
        ).trial_id
