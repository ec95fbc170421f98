"""Small typos. A word is mended only if it is no English word and has one plain reading."""

from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from force_language.language.lexicon import LEXICON, Role
from nonverbal_common.errors import NonverbalError

# Real words within a typo of ours, such as "night" and "backyard".
# Found by running `near_words` over the SCOWL word list and the language model's vocabulary.
LOOKALIKES = frozenset(Path(__file__).with_name("lookalikes.txt").read_text().split())
LONG_ADVERB = 8
REFUSED = frozenset(text for text, term in LEXICON.items() if term.role is Role.REFUSED)

# Refused words are here so that a mistyped "don't" never becomes "down".
TARGETS = (
    *(
        text
        for text, term in LEXICON.items()
        if " " not in text
        and len(text) >= 4
        and text != "lift"
        and term.role in (Role.DIRECTION, Role.MANNER, Role.REFUSED)
    ),
    *("light", "move", "push", "please", "straight"),
)
# Too short for any other slip to be told from another word.
SHORT_SLIPS = {"upp": "up", "uup": "up", "teh": "the", "adn": "and", "nad": "and"}


def mended(word: str, following: str, own_adverbs: Sequence[str] = ()) -> str:
    """The word that was meant, or the word itself if none is near."""
    if word in LOOKALIKES or word in SHORT_SLIPS:
        return SHORT_SLIPS.get(word, word)
    # Anywhere else "lft" is "left".
    rivals = ["lift"] if following == "up" else []
    near = near_words(word, (*TARGETS, *own_adverbs, *rivals))
    if len({LEXICON[w].meaning if w in LEXICON else w for w in near}) > 1:
        raise NonverbalError(f"{word!r} could be {' or '.join(map(repr, near))}: type it again")
    # An unknown word is refused anyway, and better under its own name: "pace" is not "face".
    far_fetched = near and near[0] in REFUSED and sorted(near[0]) != sorted(word)
    return near[0] if near and (word.endswith("ly") or not far_fetched) else word


def near_words(word: str, targets: Sequence[str] = TARGETS) -> list[str]:
    """The nearest targets: two letters swapped, else one slip, else two in a long adverb."""
    found = process.extract(word, targets, scorer=OSA.distance, score_cutoff=2, limit=None)
    one_slip = sorted({target for target, slips, _ in found if slips == 1})
    swapped = [target for target in one_slip if sorted(target) == sorted(word)]
    two_slips = {
        target
        for target, _, _ in found
        if target.endswith("ly") and len(target) >= LONG_ADVERB and target[:2] == word[:2]
    }
    return swapped or one_slip or sorted(two_slips)
