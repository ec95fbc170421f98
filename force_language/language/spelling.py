"""Small typos. A word is mended only if it is no English word and has one plain reading."""

from collections.abc import Container, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from force_language.language.lexicon import LEXICON, Role
from nonverbal_common.errors import NonverbalError

SHORT, LONG_ADVERB = 4, 8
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
# Those of words too short for the rule, and some that are words, though nobody means them.
KNOWN_SLIPS = {
    "upp": "up",
    "uup": "up",
    "teh": "the",
    "adn": "and",
    "nad": "and",
    "froward": "forward",
    "pleas": "please",
    "smoothy": "smoothly",
}


def mended(word: str, following: str, own_adverbs: Sequence[str] = ()) -> str:
    """The word that was meant, or the word itself if none is near."""
    if word in KNOWN_SLIPS:
        return KNOWN_SLIPS[word]
    # Anywhere else "lft" is "left".
    rivals = ["lift"] if following == "up" else []
    near = _near_words(word, (*TARGETS, *own_adverbs, *rivals))
    if not near or word in english_words():
        return word
    if len({LEXICON[w].meaning if w in LEXICON else w for w in near}) > 1:
        raise NonverbalError(f"{word!r} could be {' or '.join(map(repr, near))}: type it again")
    meant = near[0]
    if sorted(meant) == sorted(word) or word.endswith("ly"):
        return meant
    # An unknown word is refused anyway, and better under its own name. A short word that starts
    # otherwise may be a name that the dictionary lacks: "Zack" is not "back".
    return word if meant in REFUSED or (len(word) <= SHORT and word[0] != meant[0]) else meant


@cache
def english_words() -> Container[str]:
    """So that "night" and "backyard" are never mended. The first call takes a tenth of a second."""
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary


def _near_words(word: str, targets: Sequence[str]) -> list[str]:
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
