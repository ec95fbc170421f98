"""Typed text as a row of terms from the lexicon. Anything else is refused here."""

import re
import unicodedata
from functools import lru_cache

from force_language.language.lexicon import LEXICON, Role, Term
from force_language.language.spelling import mended
from force_language.vocabulary import AXES, MODIFIERS
from nonverbal_common.errors import NonverbalError

MAX_TEXT_LENGTH = 300
LONGEST_TERM = 5
PAUSES = ".,;:!?\n"
SAME_AS = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "`": "'", "&": " and ", "+": " and "}
    | dict.fromkeys('-_/()"\u201c\u201d\u2010\u2013\u2014', " ")
)
# One that holds a direction, such as "leftwardly", would lose it.
RARE_ADVERB = re.compile(r"(?!.*wardly)[a-z]{5,30}ly")
MOVE = r"(?=(\w+ ){0,3}(move|go|push|pull|slide|shift|nudge|drive|step|lift|raise|lower)\b)"
ROBOT = "(you|it|the robot|the arm)"
# Wordings whose reading depends on their neighbours, and the plain words for them.
REWORDINGS = (
    (r"\bgo (ahead|on) (and |, )?(?=(\w+ly )?(move|go|push|pull|slide|lift|raise|lower)\b)", ""),
    (rf"\b(i|we)( want| need| would like|'d like) {ROBOT} to (?!the |your )", ""),
    (rf"\b((i|we)( want| would like|'d like) to|(can|could|shall) we) {MOVE}", ""),
    (rf"\b({ROBOT} (should|must|needs? to)|you can|(make|have) {ROBOT}) {MOVE}", ""),
    (r"\b(take|give|do|make)( the robot)? an? (?=(\w+ ){0,3}(step|push|pull|nudge|shove)\b)", ""),
    (r"\bstraight on\b", "straight"),
    (r"\bat (high|full|top) speed\b", "fast"),
    (r"\bat low speed\b", "slow"),
    (r"\bwith (great|full|maximum) force\b", "hard"),
    (r"\bin (the|an?) (?!right direction)((\w+ ){1,3})direction\b", r"to \2"),
    (r"\b(left|\w+wards?) direction\b", r"\1"),
    (r"\bin an? ((\w+ ){1,2})(way|manner|motion)\b", r"\1"),
    (r"\bat an? ((\w+ ){1,2})(pace|speed)\b", r"\1"),
    (r"\bwith ((\w+ ){1,3}?)(of )?(force|pressure|touch|push)\b", r"\1"),
    (r"\b(?:as )?(\w+) as (possible|you can)\b", r"\1"),
    (r"^all right , (?=\w)", "okay , "),
    (r"\b(to|towards?) the (floor|ground)\b", "down"),
    (r"\b(to|towards?) the ceiling\b", "up"),
    (r"\bsideways (?=(to (the|your) )?(left|right)\b)|\bvertically (?=up|down)", ""),
    (r"\b(the|your) right (?=now|away)", "the rightward "),
)


def terms_of(text: str, known: tuple[str, ...]) -> list[Term]:
    lexicon, spelt = _lexicon(known)
    words = _words(text)
    own_adverbs = [word for word in known if word.endswith("ly")]
    line = " ".join(
        word if word in spelt or word in PAUSES else mended(word, following, own_adverbs)
        for word, following in zip(words, [*words[1:], ""], strict=False)
    )
    for pattern, plain in REWORDINGS:
        line = re.sub(pattern, plain, line)

    words, terms = line.split(), []
    while words:
        starts = (" ".join(words[:count]) for count in range(LONGEST_TERM, 0, -1))
        terms.append(next((lexicon[s] for s in starts if s in lexicon), None) or _other(words[0]))
        del words[: len(terms[-1].text.split())]
    if refused := [term for term in terms if term.role is Role.REFUSED]:
        # A negation explains a refusal better than an unknown word, and that better than "the".
        cause = min(refused, key=lambda term: (term.text not in lexicon, term.text in spelt))
        raise NonverbalError(f"{cause.text!r:.60} {cause.meaning}")
    return terms


def _words(text: str) -> list[str]:
    if len(text) > MAX_TEXT_LENGTH:
        raise NonverbalError(f"the text is longer than the limit of {MAX_TEXT_LENGTH} characters")
    if re.search(r"(^|\s)-\w", text):
        raise NonverbalError(
            "a minus sign may or may not reverse a direction: name the one you mean"
        )
    plain = unicodedata.normalize("NFKC", text).lower().translate(SAME_AS).replace("\n", ".")
    plain = re.sub(r"([a-z])\1{2,}", r"\1", plain)  # "sloooowly"
    return re.findall(r"\w+(?:'\w+)*|[^\s']", plain)


def _other(word: str) -> Term:
    if word in PAUSES:
        return Term(word, Role.PAUSE)
    if RARE_ADVERB.fullmatch(word):
        return Term(word, Role.MANNER, word)
    if re.search(r"\d", word):
        return Term(
            word, Role.REFUSED, "is an amount: say how much with an adverb, like 'slightly'"
        )
    return Term(
        word,
        Role.REFUSED,
        f"is not part of a request to move. Give one or two of {', '.join(AXES)}, and an adverb if"
        " you like: 'gently forward and left'",
    )


@lru_cache(maxsize=8)
def _lexicon(known: tuple[str, ...]) -> tuple[dict[str, Term], frozenset[str]]:
    """The lexicon with a model's own adverbs, which outrank synonyms, and all its words."""
    lexicon = dict(LEXICON)
    for adverb in set(known) - set(MODIFIERS):
        text = " ".join(_words(adverb))
        taken = text in LEXICON and LEXICON[text].role in (Role.REFUSED, Role.DIRECTION)
        if text and not taken:
            lexicon[text] = Term(text, Role.MANNER, adverb)
    words = {word for text in lexicon for word in text.split()}
    return lexicon, frozenset(words)
