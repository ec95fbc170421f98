"""Stop words. They are looked for before any grammar, so nothing else in a sentence hides one."""

import re
import unicodedata
from collections.abc import Iterable

STOP_WORDS = re.compile(
    r"""
    (?<![a-z])(
        e?s+t+o+p+(s|ed|ing|it)? | stp | stpo | sotp | h[ao]+lt+(ed|ing)? | free+ze | wai+t+
        | who+a+h? | wo+ah? | hold | hang\ on | stay | (keep|stand|be|remain)\ still | pause
        | cancel | abort | quit | cease | enough | emergency | brakes? | let\ go
        | o+w+ | ouch | hurt(s|ing)? | too\ (far|much) | (wrong|not\ that)\ (way|direction)
        | no\ (more|further) | (don.?t|do\ not)\ move(?!\ \w)
    )(?![a-z])
    | ^\W*(just\ )?(a|one)\ (moment|minute|sec|second)(\W+please)?\W*$
    | ^\W*no+(\ no+)*([,.!]|\s*$)
    | ^\W*((stock|stuck|stuff|shop|top|hot|alt)\W*)+$  # what recognisers make of a shouted one
    """,
    re.VERBOSE,
)


def is_stop(text: str, own_words: Iterable[str] = ()) -> bool:
    """A false alarm costs a moment, so "don't stop" and "the bus stop" count too."""
    plain = unicodedata.normalize("NFKC", text).lower()
    own = (r"\W+".join(map(re.escape, word.split())) for word in own_words)
    return bool(STOP_WORDS.search(plain)) or any(re.search(rf"\b{word}\b", plain) for word in own)
