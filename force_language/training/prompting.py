"""Asking a person for pushes: what to ask for, and the dialogue that collects them."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from force_language.contacts import Contact
from force_language.models.calibration import PROMPTS
from force_language.models.trial import Trial
from force_language.training.dataset import (
    append_trial,
    checked_modifier,
    checked_phrase,
    load_dataset,
    recorded_trials,
)
from force_language.vocabulary import NO_MODIFIER, Phrase, nearest_direction, unit_vector
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import checked_name
from nonverbal_common.tables.reading import as_read

KEYS = "Type r to redo the last push, s to skip a phrase or q to quit, then Enter."
MOST_DEGREES_OFF = 70


@dataclass(frozen=True)
class Person:
    tell: Callable[[str], None]
    listen: Callable[[], Contact | str]
    """Waits for the next push, or the next line typed."""
    at_keyboard: bool = False
    to_sensor_axes: Callable[[], Array] = lambda: np.eye(3)
    """The rotation from the pushes' frame to the sensor's, as tf has it now."""


def collect(
    phrases: Sequence[Phrase], person: Person, keep: Callable[[int, Contact], None]
) -> bool:
    """Ask for a push for each phrase. `keep` gets its index, and the same index again on a redo.

    A push is acknowledged only after `keep` has returned. Until its redo is in, it stays kept.
    Returns whether the person went on to the end.
    """
    person.tell(KEYS)
    waiting, kept = list(range(len(phrases))), list[int]()
    while waiting or (kept and person.at_keyboard):
        if waiting:
            person.tell(f"[{waiting[0] + 1}/{len(phrases)}] Push: {phrases[waiting[0]]}")
        else:
            person.tell("That was the last. Press Enter to finish, or type r to redo it.")
        answer = person.listen()
        if answer == "r" and kept:
            waiting.insert(0, kept.pop())
        elif answer == "q" or (answer == "" and not waiting):
            break
        elif answer == "s" and waiting:
            waiting.pop(0)
        elif isinstance(answer, str):
            person.tell("  There is nothing to redo." if answer == "r" else f"  {KEYS}")
        elif waiting and _accept(answer, phrases[waiting[0]], person):
            keep(waiting[0], answer)
            kept.append(waiting.pop(0))
            person.tell(
                f"  Kept: {answer.peak:.1f} N at most, for {answer.end - answer.start:.1f} s."
            )
    return not waiting


def whole_push(request: str, person: Person) -> Contact:
    """One push, in whatever direction."""
    while True:
        person.tell(request)
        answer = person.listen()
        if answer == "q":
            raise NonverbalError("stopped; nothing has changed")
        if not isinstance(answer, str) and _accept(answer, None, person):
            return answer


def _accept(contact: Contact, phrase: Phrase | None, person: Person) -> bool:
    if contact.cut_short:
        person.tell("  The sensor fell silent during that push. Once more.")
        return False
    least = math.cos(math.radians(MOST_DEGREES_OFF)) * np.linalg.norm(contact.impulse)
    if phrase is not None and contact.impulse @ unit_vector(phrase.direction) <= least:
        person.tell(
            f"  That went {nearest_direction(contact.impulse)}. Once more; if it did go"
            f" {phrase.direction}, quit and run `force-language orient`."
        )
        return False
    return True


def plan(
    participant: str, adverbs: Sequence[str], directions: Sequence[str], per_adverb: int
) -> list[Phrase]:
    """Each direction alone, and each adverb in some of the directions, in a shuffled order.

    An adverb's directions depend only on it and the participant, so a later session with more
    adverbs, or more of each, asks only for what is new.
    """
    phrases = [Phrase(NO_MODIFIER, direction) for direction in directions]
    for adverb in adverbs:
        order = random.Random(f"{participant} {adverb}").sample(sorted(directions), len(directions))
        phrases += [Phrase(adverb, direction) for direction in islice(cycle(order), per_adverb)]
    random.Random(participant).shuffle(phrases)
    return phrases


def still_to_record(planned: Iterable[Phrase], recorded: Iterable[Phrase]) -> list[Phrase]:
    spare = Counter(recorded)
    missing = []
    for phrase in planned:
        spare[phrase] -= 1
        if spare[phrase] < 0:
            missing.append(phrase)
    return missing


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
        participant = as_read(checked_name(participant))
        self._folder, self._participant = folder, participant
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
            torque=contact.torque if contact.torque is not None and contact.torque.any() else None,
            replacing=self._stored.get(index, ""),
        ).trial_id


def prompted_trials(name: str, person: Person) -> list[Trial]:
    pushes: dict[int, Contact] = {}
    if not collect(PROMPTS, person, pushes.__setitem__):
        raise NonverbalError("calibration was stopped before its end; nothing has changed")
    return [
        Trial(str(index), name, str(PROMPTS[index]), PROMPTS[index], push.force, push.rate_hz)
        for index, push in pushes.items()
    ]


def trials_of(participant: str, folder: Path) -> list[Trial]:
    """With no participant named, the data set must hold only one."""
    trials, participant = load_dataset(folder), as_read(participant)
    present = sorted({trial.participant for trial in trials})
    if participant in present or (not participant and len(present) == 1):
        return [trial for trial in trials if participant in ("", trial.participant)]
    raise NonverbalError(
        f"choose one of the people in {folder} with --participant: {', '.join(present[:50])}"
    )
