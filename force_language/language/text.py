"""Free text as a phrase. The result drives a robot, so whatever is in doubt is refused."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from force_language.language.adverbs import FAMILIES, FAMILY_OF, OPPOSED
from force_language.language.lexicon import IMPLIED, LEXICON, TAKE_AN_OBJECT, Role, Term
from force_language.language.terms import terms_of
from force_language.vocabulary import AXES, DIRECTIONS, NO_MODIFIER, Phrase
from nonverbal_common.errors import NonverbalError

# Alone, these are as often a remark ("okay, right", "mysteriously left") as a request.
TWO_FACED = ("left", "right", "behind")


def parse_phrase(text: str, known: Sequence[str] = ()) -> Phrase:
    """What the text asks for. `known` adds a model's own adverbs. No language model is loaded."""
    terms = _with_straight_settled(terms_of(text, tuple(known)))
    _check_neighbours(terms)
    direction = _direction(terms)
    _check_is_a_request(terms, known)
    _check_is_one_push(terms)
    return Phrase(_modifier(terms), direction)


def _having(role: Role, terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if term.role is role]


def _with_straight_settled(terms: list[Term]) -> list[Term]:
    """In "straight up" it only adds stress; in "go straight" it is the direction."""
    if LEXICON["straight"] not in terms:
        return terms
    if not _having(Role.DIRECTION, terms):
        return [LEXICON["forward"] if term.text == "straight" else term for term in terms]
    after = terms[terms.index(LEXICON["straight"]) + 1 :]
    if not after or after[0].role not in (Role.DIRECTION, Role.TOWARDS):
        raise NonverbalError("'straight' may or may not mean forward here: say 'forward'")
    return terms


def _check_neighbours(terms: list[Term]) -> None:
    edge = Term("", Role.PAUSE)
    for before, term in pairwise([edge, *terms, edge]):
        if term.role is Role.OBJECT and not (
            before.role is Role.VERB or before.text in TAKE_AN_OBJECT
        ):
            raise NonverbalError(f"{term.text!r} follows no verb like 'move': this is no request")
        if before.role is Role.DEGREE and not (
            term.role in (Role.DEGREE, Role.MANNER) or term.text in ("more", "further", "farther")
        ):
            raise NonverbalError(f"{before.text!r} needs an adverb after it, as in 'very gently'")
        if before.role in (Role.TOWARDS, Role.AND) and term is edge:
            raise NonverbalError(f"the text breaks off after {before.text!r}")
        if term.text == "lift" and before.role in (
            Role.VERB,
            Role.TOWARDS,
            Role.AND,
            Role.DIRECTION,
        ):
            raise NonverbalError("'lift' may be a slip for 'left' here: say 'up' or 'left'")
        if term.text in ("back up", "back it up") and (
            _having(Role.VERB, terms) or len(_having(Role.DIRECTION, terms)) > 1
        ):
            raise NonverbalError(
                "'back up' can be read in several ways here: say 'backward', 'up' or 'back and up'"
            )


def _direction(terms: list[Term]) -> str:
    axes = sorted({term.meaning for term in _having(Role.DIRECTION, terms)})
    if not axes:
        raise NonverbalError(f"the text names no direction: give one or two of {', '.join(AXES)}")
    for a, b in combinations(axes, 2):
        if f"{a} {b}" not in DIRECTIONS:
            raise NonverbalError(f"{a!r} and {b!r} contradict each other")
    if len(axes) > 2:
        raise NonverbalError(
            f"{', '.join(axes)} are three directions, and a phrase has at most two"
        )
    return " ".join(axes)


def _check_is_a_request(terms: list[Term], known: Sequence[str]) -> None:
    if _right_is_an_aside(terms):
        raise NonverbalError("'right' may be only a remark here: say 'to the right' if you mean it")
    words = [term.text for term in terms if term.role not in (Role.CHAT, Role.PAUSE)]
    if words == ["go", "ahead"] and _having(Role.CHAT, terms):
        raise NonverbalError("'go ahead' may be only a remark here: say 'forward' if you mean it")
    if _having(Role.VERB, terms) or LEXICON["please"] in terms:
        return
    if any(term.text == "?" for term in terms) and not any(t.text.endswith(" you") for t in terms):
        raise NonverbalError("this is a question, and asks for no movement")
    word, *others = {term.text for term in _having(Role.DIRECTION, terms)}
    if word in TWO_FACED and not others and not _having(Role.TOWARDS, terms):
        manners = _having(Role.MANNER, terms)
        rare = any(t.text not in LEXICON and t.meaning not in known for t in manners)
        if rare or (_having(Role.CHAT, terms) and not manners):
            said = " ".join(term.text for term in terms if term.role is not Role.PAUSE)
            raise NonverbalError(f"{said!r} may be only a remark: to ask for a push, add 'move'")


def _right_is_an_aside(terms: list[Term]) -> bool:
    """As in "go up, right?" and "right, go up", but not in the list "right, up"."""
    line = " ".join(term.text for term in terms)
    if re.match(r"right [,.!] ", line) and terms[2].role not in (Role.DIRECTION, Role.AND):
        return bool(_having(Role.VERB, terms) or _having(Role.DIRECTION, terms[2:]))
    return bool(re.search(r"[,.] right \?", line))


def _check_is_one_push(terms: list[Term]) -> None:
    """Two directions make one diagonal, unless each has its own verb, sentence or adverb."""
    places = [at for at, term in enumerate(terms) if term.role is Role.DIRECTION]
    for start, end in pairwise(places):
        first, second, between = terms[start], terms[end], terms[start + 1 : end]
        if first.meaning == second.meaning:
            continue
        marks = "".join(term.text for term in _having(Role.PAUSE, between))
        adverbs = {term.meaning for term in _having(Role.MANNER, terms)}
        if (
            _having(Role.VERB, between)
            or _having(Role.CHAT, between)
            or re.search(r"[;!?]|(?<!\.)\.(?!\.)", marks)
            or (_having(Role.MANNER, between) and len(adverbs) > 1)
        ):
            raise NonverbalError(
                f"{first.text!r} and {second.text!r} read as two steps, and one force cannot be a"
                f" sequence. For a diagonal, say '{first.meaning} and {second.meaning}'"
            )


def _modifier(terms: list[Term]) -> str:
    # In "a bit faster", the first part only grades the second.
    graded = {a for a, b in pairwise(terms) if b.role is Role.MANNER and _grades(a)}
    manners = [term for term in _having(Role.MANNER, terms) if term not in graded]
    adverbs = list(dict.fromkeys(term.meaning for term in manners))
    if not adverbs:
        return next((IMPLIED[term.text] for term in terms if term.text in IMPLIED), NO_MODIFIER)
    if len(adverbs) == 1:
        return adverbs[0]
    for a, b in combinations(adverbs, 2):
        if a not in FAMILY_OF or b not in FAMILY_OF:
            raise NonverbalError(f"{a!r} and {b!r} may contradict each other: give one of them")
        if {FAMILY_OF[a], FAMILY_OF[b]} in OPPOSED:
            raise NonverbalError(f"{a!r} and {b!r} contradict each other")
    return min(adverbs, key=lambda adverb: list(FAMILIES).index(FAMILY_OF[adverb]))


def _grades(term: Term) -> bool:
    return term.text in ("bit", "little", "little bit", "a tad", "somewhat", "a lot")
