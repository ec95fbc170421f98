"""Prompt after prompt, with redo, skip and quit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from force_language.contacts import Contact
from force_language.vocabulary import Phrase, nearest_direction, unit_vector
from nonverbal_common.errors import NonverbalError

KEYS = "Type r to redo the last push, s to skip a phrase or q to quit, then Enter."
MOST_DEGREES_OFF = 70


@dataclass(frozen=True)
class Person:
    tell: Callable[[str], None]
    listen: Callable[[], Contact | str]
    """Waits for the next push, or the next line typed."""
    at_keyboard: bool = False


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
