"""Which phrases a participant is asked for."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle, islice

from force_language.vocabulary import NO_MODIFIER, Phrase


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
