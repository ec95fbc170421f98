"""Whether the first rest level is rest at all.

A stream may begin, or be tared, at the crest of a push or while somebody leans on the sensor. The
true rest then looks like a touch, and the next push like its end. So until a contact has come back
to it, a level counts only for as long as it has been held.
"""

from math import hypot

from force_language.contacts.rest import BLOCK, LONGEST_SEARCH, TARED, Rest
from force_language.contacts.stillness import STILL
from force_language.contacts.touch import Touch
from force_language.contacts.trace import Level, steps

LONGEST_CREST = steps(1.9)
"""No push stays level for longer, though a press may."""
LEAST_TREMOR = 0.05
"""Newtons by which a hand is less steady than the sensor alone."""


def is_ready(rest: Rest, step: int) -> bool:
    """Whether a push from now on gets its phrase, though its start is traced back by a block.

    A sensor that wanders may take long to hold any level, and nobody is kept waiting for that.
    """
    return rest.held >= STILL + BLOCK or step >= LONGEST_SEARCH


def may_be_lean(rest: Rest) -> bool:
    return rest.young and not rest.proven and hypot(*rest.level) > TARED


def may_be_crest(rest: Rest) -> bool:
    return may_be_lean(rest) and rest.held < LONGEST_CREST


def may_be_release(rest: Rest, touch: Touch) -> bool:
    """Whether the touch is as likely to be somebody letting go."""
    return may_be_lean(rest) and (rest.held < STILL or touch.held > 0)


def may_be_unloading(rest: Rest, touch: Touch, level: Level) -> bool:
    """Whether a step to this level may be a load taken off, or a sensor waking up."""
    size = hypot(*rest.level)
    return may_be_release(rest, touch) or (not rest.proven and (hypot(*level) < size or not size))


def is_outranked(rest: Rest, level: Level, noise: float, again: bool) -> bool:
    """Whether a level that holds still, perhaps `again` after a push, is the likelier rest."""
    if may_be_crest(rest) and (rest.held < STILL or again or rest.was(level)):
        return True
    return may_be_lean(rest) and rest.noise > 2 * noise + LEAST_TREMOR


def quiet_to_prove(rest: Rest, touch: Touch) -> int:
    """The steps for which the force must stay back at rest, to show that this is no crest."""
    if may_be_crest(rest):
        return min(touch.held, LONGEST_CREST) if touch.held > rest.held else STILL - rest.held
    return STILL if may_be_lean(rest) and touch.held >= LONGEST_CREST else 0


def is_undecided(rest: Rest, touch: Touch, quiet: int) -> bool:
    """Whether a stream that stops `quiet` steps after a touch leaves it open which was the push."""
    if not may_be_crest(rest):
        return False
    if touch.held:
        return quiet < quiet_to_prove(rest, touch)
    return rest.held + quiet < (STILL if quiet > 2 else max(STILL, touch.loud))
