"""Typed or recognised text as words: case, punctuation, hesitations and small typos."""

import re
import unicodedata
from collections.abc import Collection, Container
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from force_language.language.lexicon import DIRECTIONS, REASONS
from nonverbal_common.errors import NonverbalError

MAX_TEXT_LENGTH = 300
# A comma is a short pause. A full stop also stands for a hesitation, after which people correct
# themselves: "forward, uh, left" is no diagonal.
PUNCTUATION = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "`": "'", "&": " and ", "+": " and "}
    | dict.fromkeys('-_/"\u201c\u201d\u2010', " ")
    | dict.fromkeys(";:!\n\u2013\u2014", ". ")
)
HESITATIONS = re.compile("u+[mh]+|erm?|[aeo]h|h?m+")
LONG_ADVERB = 8
# Too short for the rule below, or in the dictionary though nobody means them.
COMMON_TYPOS = {"upp": "up", "teh": "the", "adn": "and", "froward": "forward"}
# A refused word is a candidate too, so that a mistyped "dont" never becomes "down".
CANDIDATES = frozenset(
    " ".join([*DIRECTIONS.values(), *REASONS.values(), "right move push please straight"]).split()
)


def split_words(text: str) -> list[str]:
    """Lower-case words, numbers and punctuation marks."""
    # One character can unfold into 18, so the limit is on the unfolded text.
    text = unicodedata.normalize("NFKC", text[: MAX_TEXT_LENGTH + 1])
    if len(text) > MAX_TEXT_LENGTH:
        raise NonverbalError(f"the text is longer than the limit of {MAX_TEXT_LENGTH} characters")
    if re.search(r"(^|\s)-\w", text):
        raise NonverbalError("a minus sign may or may not reverse a direction: name the one meant")
    plain = text.lower().translate(PUNCTUATION)
    plain = re.sub(r"([a-z])\1{2,}", r"\1", plain)  # "sloooowly"
    words = re.findall(r"\d*\.?\d+|[^\W\d]+(?:'\w+)*|[^\s']", plain)
    return ["." if HESITATIONS.fullmatch(word) else word for word in words]


def corrected(word: str, vocabulary: Collection[str]) -> str:
    """The direction or adverb that was meant, if the word is not English and only one is near."""
    if word in vocabulary or word in COMMON_TYPOS or len(word) < 4:
        return COMMON_TYPOS.get(word, word)
    candidates = [*CANDIDATES, *(known for known in vocabulary if known.endswith("ly"))]
    found = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=2, limit=None)
    # A short word that starts otherwise may be a name that the dictionary lacks: "Zack".
    near = {known: typos for known, typos, _ in found if known[0] == word[0] and len(known) > 3}
    one_typo = {known for known in near if near[known] == 1}
    swapped = {known for known in one_typo if sorted(known) == sorted(word)}
    adverbs = {known for known in near if known.endswith("ly") and len(known) >= LONG_ADVERB}
    # "Foward" is as near to "forward" as "fowards" is to "forwards".
    best = {known.removesuffix("s") for known in swapped or one_typo or adverbs}
    return best.pop() if len(best) == 1 and word not in english_words() else word


@cache
def english_words() -> Container[str]:
    """So that "night" and "backyard" are never corrected. The first call takes 0.1 s."""
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary
