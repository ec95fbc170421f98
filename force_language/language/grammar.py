"""The grammar of requests. The result moves a robot, so whatever does not parse is refused.

A sentence is an imperative ("slide the tray left"), a fragment ("left a bit") or a follow-up to the
last request ("again"). `a | b` takes the first that matches, `~a` forbids, and `a[...]` repeats.
Parsing leaves a `Tag` for each part that means something.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pyparsing import FollowedBy, MatchFirst, Opt, ParseException, ParserElement, Regex

from force_language.language import lexicon as lex
from force_language.language.adverbs import FAMILIES, FAMILY_OF, family
from force_language.language.lexicon import entries, meanings
from force_language.language.spelling import corrected, split_words
from force_language.vocabulary import AXES, MODIFIERS
from nonverbal_common.errors import NonverbalError

PAUSES = r"(?:[,.?] )*"
VOCABULARY = {",", ".", "?"}
"""Every word of the rules below."""


class Tag(NamedTuple):
    kind: str
    value: str


def any_of(texts: Iterable[str]) -> str:
    """A regular expression that prefers the longest."""
    return f"(?:{'|'.join(map(re.escape, sorted(texts, key=len, reverse=True)))})"


def words(listed: str, suffix: str = "") -> ParserElement:
    """Any entry of the list, after any pause. It leaves no tag."""
    VOCABULARY.update(listed.replace("_", " ").split())
    return Regex(f"{PAUSES}{any_of(entries(listed))}{suffix} ").suppress()


def tagged(kind: str, known: Mapping[str, str]) -> ParserElement:
    """Any key, after any pause. It leaves a tag with that key's meaning, unless that is empty."""
    VOCABULARY.update(" ".join(known).split())
    tags = {text: [Tag(kind, meaning)] if meaning else [] for text, meaning in known.items()}
    entry = Regex(f"{PAUSES}(?P<entry>{any_of(known)}) ")
    return entry.set_parse_action(lambda found: tags[found["entry"]])


def pattern(kind: str, expression: str) -> ParserElement:
    """A word that no list holds. It leaves a tag with the expression's group."""
    entry = Regex(f"{PAUSES}{expression} ", as_match=True)
    return entry.set_parse_action(lambda found: Tag(kind, found[0][1]))


def verb(kind: str, known: Mapping[str, str]) -> ParserElement:
    """As in "move", "try moving" and "keep moving"."""
    doubled = {word: re.sub("^([^aeiou]+[aeiou])([gpt])$", r"\1\2\2", word) for word in known}
    gerunds = {f"{doubled[word].removesuffix('e')}ing": known[word] for word in known}
    return tagged(kind, known) | before_gerund + tagged(kind, gerunds)


def plain_verb(listed: str) -> ParserElement:
    """A verb that implies no direction and no adverb."""
    return verb("implied", meanings({"": listed}))


# How
filler = words(lex.FILLERS)
degrees = (words(lex.DEGREES) | filler)[...]
much = words("much even a_lot")
path_word = words(lex.PATH_WORDS)
adverbs = {word: word for word in FAMILY_OF} | meanings(lex.ADVERB_PHRASES)
adjective = tagged("adverb", meanings(lex.ADJECTIVES))
# One that holds a direction, such as "leftwardly", would lose it.
rare_adverb = ~(path_word | words(lex.NOT_MANNER)) + pattern("adverb", r"([a-z]{5,30}(?<!ward)ly)")
adverb = pattern("own adverb", r"#(\d+)") | tagged("adverb", adverbs) | adjective | rare_adverb
unknown_adverb = ~tagged("adverb", adverbs) + rare_adverb
noun_adjective = tagged("adverb", meanings(lex.NOUN_ADJECTIVES)) | adjective
noun_adjectives = (degrees + noun_adjective + Opt(words("and")))[1, ...]
manner_noun = Opt(words("bit_of amount_of")) + words("force pressure touch speed pace way motion")
adverbial = (
    degrees + adverb + Opt(words("as_possible as_you_can"))
    | words("as") + adverb + words("as_possible as_you_can")
    | words("with using at in") + Opt(words("a an")) + noun_adjectives + manner_noun
)
small = Opt(words("a the_tiniest the_slightest")) + degrees
amount = tagged("amount", meanings({"slightly": lex.SMALL_AMOUNTS}))
a_bit = Opt(words("by for")) + (small + words(lex.SMALL)[1, ...] + amount | small + amount)

families = {text: family(word) for text, word in (adverbs | meanings(lex.ADJECTIVES)).items()}
more = {text: lex.MORE[kind] for text, kind in families.items() if kind in lex.MORE}
less = {text: lex.LESS[kind] for text, kind in families.items() if kind in lex.LESS}
comparative = Opt(much) + (
    tagged("comparative", meanings(lex.COMPARATIVES))
    | words("more") + tagged("comparative", more)
    | words("less") + tagged("comparative", less)
)
number = tagged("seconds", meanings(lex.NUMBERS)) | pattern("seconds", r"(\d*\.?\d+)")
seconds = Opt(words("about another")) + number + Opt(words("more")) + words("second sec s", "s?")
duration = words("for") + seconds + Opt(words("more"))
manner = (
    filler
    | Opt(words("and but")) + (comparative | adverbial | duration | a_bit)
    | Opt(much) + path_word
)
manners = manner[...]

# Which way
own_direction = pattern("direction", r"@(\w+)")
direction_word = tagged("direction", meanings(lex.DIRECTIONS)) | own_direction
up, down = tagged("direction", {"up": "up"}), tagged("direction", {"down": "down"})
towards = words("to toward towards") + Opt(words("the your its"))
# Before another word of place or time, "right" only adds stress: "right down", "right now".
stressed = [*meanings(lex.DIRECTIONS), "now", "away", "over", "along", "round", "to"]
stress = Regex(f"{PAUSES}right {any_of(stressed)} ")
right = tagged("direction", {"right": "right"})
emphasis = Opt(words("straight way much even"))
direction = (
    emphasis + (towards + tagged("direction", meanings(lex.SIDES)) | direction_word)
    | ~stress + ~Regex(r"[,.] right \? ") + right
    | words("in_the in_a in_an") + direction_word
) + Opt(words("direction"))
straight = tagged("direction", {"straight": "forward", "straight on": "forward"})
returning = words("back") + emphasis + words("up down to toward towards over")
first_direction = ~returning + direction | straight + ~(manners + Opt(words("and")) + direction)
and_ = words("and plus")
conjunction = ((~and_ + manner)[...] + and_ + manners).add_parse_action(
    lambda found: [*found, *(Tag("between", tag.value) for tag in found if tag.kind == "adverb")]
)
second_direction = ~Regex("(?:, )*[.?] |, right ") + Opt(conjunction) + direction
# After a longer pause a direction may only be said once more: "Up. A bit higher."
echo = (manners + direction).add_parse_action(
    lambda found: [Tag("echo", tag.value) if tag.kind == "direction" else tag for tag in found]
)
further_directions = (second_direction | echo)[...]
directions = first_direction + further_directions

# What
thing_adjectives = words(lex.THING_ADJECTIVES)[...]
things = (thing_adjectives + words(lex.THINGS, "(?:e?s)?"))[1, ...]
owner = Regex("[a-z]+'s ").suppress()
determiner = words(lex.DETERMINERS) + Opt(owner) + Opt(words(lex.PLACES))
part_of = Opt(words("of") + determiner + things)
thing = (determiner | Opt(~a_bit + words("a an"))) + things + part_of | words(lex.PRONOUNS)
unlisted = Regex(f"{PAUSES}([a-z]+)(?<!ly) ", as_match=True).add_condition(
    lambda found: found[0][1] not in VOCABULARY and found[0][1] not in meanings(lex.REASONS)
)
unlisted_thing = determiner + thing_adjectives + unlisted.suppress() + Opt(things)
# After an object, "back" before "up" or "down" is a return: "put it back down".
target = thing + manners + Opt(words("back") + FollowedBy(up | down)) | manners

# Around the request
pause = FollowedBy(Regex("[,.?] |now "))
end = Regex(f"{PAUSES}$").suppress()
question = Regex(r".*\? ")
# "Right now" at the start is often "Right. Now...", so it adds no haste there.
openers = (
    words(f"{lex.OPENERS} {lex.URGENCY} {lex.FILLERS}")
    | words(lex.REMARKS) + Opt(words(lex.NAMES)) + pause
    | words(lex.NAMES) + ~Regex("(?:left|down|back) ")
)[...]
closer = words(f"{lex.CLOSERS} {lex.NAMES} {lex.FILLERS}")
closers = closer[...] + end
urgency = tagged("urgency", meanings({"immediately": lex.URGENCY}))
ending = (~end + (closer | manner | urgency | seconds))[...] + end
polite = words(lex.POLITE_OPENERS) + Opt(words("maybe perhaps possibly"))
lead_in = (
    polite
    | words(lex.WISHES) + (words("you") | thing) + words("to")
    | words("make have") + thing
    | thing + words("needs_to has_to")
    | words("right go_ahead go_on") + pause
    | words("be") + adjective
)

# Imperatives
keep = tagged("open", meanings({"yes": "keep keep_on continue carry_on"}))
keep_going = tagged("open", meanings({"yes": lex.KEEP_GOING}))
before_gerund = (words(lex.BEFORE_GERUND) | keep) + manners
transitive = verb("implied", meanings(lex.TRANSITIVE_VERBS))
directed = verb("direction", meanings(lex.DIRECTED_VERBS)) | own_direction
placing = plain_verb(lex.PLACING_VERBS)
lowering = (placing | transitive) + target + down | verb("direction", {"lower": "down"}) + target
picking = plain_verb("pick") + (thing + manners + up | up + thing)
lifting = verb("direction", {"lift": "up", "raise": "up"}) + target + Opt(up)
surface = thing | words("the_floor the_ground the_counter")
light_verb = words("take make do apply exert") | words("give") + Opt(thing | words("me"))
before_noun = Opt(light_verb) + Opt(words("a an one another some")) + Opt(noun_adjectives)
side = tagged("direction", {"left": "turn left", "right": "turn right"})
sense = ~urgency + Opt(towards) + side | tagged("direction", meanings(lex.TURNS))
# "I want it back" and "take it up" mean other things, so these need a plainer direction.
wanting = words(f"{lex.WISHES} take put place get position adjust") + thing
# Dates, amounts and topics go up, down, forward and back, but seldom to the left or right.
sideways = FollowedBy(towards + words("left right"))
push_noun = tagged("implied", meanings(lex.PUSH_NOUNS))
how_far = adverbial | words("a_bit")
rolling = plain_verb("roll")
clauses = (
    transitive + Opt(words("me us")) + target + directions,
    plain_verb(lex.HANDLING_VERBS) + unlisted_thing + manners + sideways + directions,
    (verb("implied", meanings(lex.INTRANSITIVE_VERBS)) | keep_going) + manners + directions,
    # To "step up" is to try harder, and to "step down" is to resign.
    plain_verb("step") + manners + ~(emphasis + words("up down")) + directions,
    directed + target + ~returning + further_directions,
    verb("direction", {"back": "backward"}) + target + emphasis + words("up off away"),
    rolling + target + FollowedBy(words(lex.LENGTHWISE)) + directions,
    rolling + thing + manners + FollowedBy(towards) + directions,
    # To "bring up the camera" is to start it.
    (transitive + ~up | directed) + direction + thing,
    transitive + direction + manners + words("on") + determiner + things,
    lowering + Opt(thing) + Opt(manners + words("on onto into") + surface),
    (picking | lifting) + Opt(words("off") + surface),
    before_noun + push_noun + manners + directions,
    # With no verb, "a big step forward" is praise.
    FollowedBy(light_verb) + before_noun + words("step") + manners + directions,
    before_noun + words("step") + manners + sideways + directions,
    before_noun + FollowedBy(Regex("[a-z]+ward ")) + direction + push_noun,
    words("try") + FollowedBy(a_bit) + manners + directions,
    wanting + manners + FollowedBy(words("higher lower left forward") | towards) + directions,
    words("take adjust") + thing + FollowedBy(direction + how_far) + directions,
    plain_verb(lex.TURNING_VERBS) + target + sense,
    before_noun + (side + words("turn") | words("turn") + sense),
)
# "Lower arm" and "reverse side" are names of things, and "reverse that" takes something back.
idiom = words("go_ahead reverse_that retract_that") | words("lower reverse") + things
saying = idiom + closers | words(lex.SAYINGS)
imperative = (
    (lead_in + openers | manner)[...] + ~saying + MatchFirst(part + ending for part in clauses)
)

# With no verb there is less to go on, so less is accepted. A few words are remarks as often as
# requests, unless they stand alone, follow "now" or have an adverb.
vague = Regex(f"{PAUSES}(?<!now )(?:right|behind|ahead|above|below|front|(?<=just )left) ")
remark = (
    question
    | saying
    | vague + closers
    | words("up down way") + words("ahead behind front") + closers
    | words("right") + (pause | words("right"))
    | adjective + words("up down behind ahead")
    | words("careful easy")
    | a_bit + words("behind")
    | unknown_adverb + words("left right") + closers
)
fragment = ~remark + manners + directions + ending
please = Opt(words("please"))
bare = ~(pause | words("way")) + please + direction + please + Regex("[. ]*$").suppress()
# The vocabulary's own name for one diagonal. In any longer sentence it is "all the way up".
right_up = Opt(adverbial) + FollowedBy(words("right_up")) + right + up + Opt(adverbial) + end

step = comparative | tagged("comparative", {"more": "harder", "less": "softer"})
change = (
    tagged("follow-up", meanings(lex.FOLLOW_UPS))
    | keep_going
    | tagged("adjustment", meanings(lex.ADJUSTMENTS)) + Opt(a_bit).suppress()
    | duration
    | FollowedBy(number + words("more") | words("another")) + seconds
    | Opt(a_bit | much | words("slightly some")).suppress() + step
    | ~(unknown_adverb | words(FAMILIES["unsure"])) + adverbial
    | a_bit
)
turning = tagged("turning", {"turn": "yes"})
any_verb = (words("go move push pull do try in") | turning) + Opt(words("it that"))
changes = (Opt(words("and but")) + (change | any_verb + filler[...] + change))[1, ...]
follow_up = (polite + filler[...] | ~question) + changes + closers

sentence = bare | right_up | openers + (imperative | fragment | follow_up)


@lru_cache(maxsize=256)
def parse(
    text: str, own_words: tuple[tuple[str, str], ...] = (), own_adverbs: tuple[str, ...] = ()
) -> tuple[Tag, ...]:
    """`own_words` pairs a lab's words with their meanings, and `own_adverbs` are a model's."""
    own = _stand_ins(own_words, own_adverbs)
    known = VOCABULARY.union(" ".join(own).split()) if own else VOCABULARY
    line = " ".join(corrected(word, known) for word in split_words(text))
    if own:
        line = re.sub(rf"(?<!\S){any_of(own)}(?!\S)", lambda found: own[found[0]], line)
    # People repeat words while they think. "Right, right" agrees, and asks for nothing.
    line = re.sub(r"(?<!\S)(?!right)([a-z]+(?: [a-z]+){0,2}?)(?:(?: [,.])* \1(?!\S))+", r"\1", line)
    try:
        tags = sentence.parse_string(f"{line} ")
    except ParseException:
        raise NonverbalError(_reason(line.split())) from None
    return tuple(
        Tag("adverb", own_adverbs[int(tag.value)]) if tag.kind == "own adverb" else tag
        for tag in tags
    )


@lru_cache(maxsize=8)
def _stand_ins(
    own_words: tuple[tuple[str, str], ...], own_adverbs: tuple[str, ...]
) -> dict[str, str]:
    """What the rules read in place of each. A word for a direction is a verb too: "flex it"."""
    reserved = {"", "right", *MODIFIERS, *meanings(lex.DIRECTIONS), *meanings(lex.REASONS)}
    spelt = {" ".join(split_words(word)): f"#{at}" for at, word in enumerate(own_adverbs)}
    return {text: index for text, index in spelt.items() if text not in reserved} | {
        word: f"@{meaning}" if meaning in AXES else meaning for word, meaning in own_words
    }


def _reason(said: list[str]) -> str:
    for reason, causes in lex.REASONS.items():
        if cause := next((word for word in said if word in entries(causes)), None):
            return f"{cause!r} {reason}"
    if any(re.fullmatch(r"[\d.]*\d", word) for word in said):
        return "the only amount that a request may hold is a time, as in 'for 3 seconds'"
    advice = f"Give one or two of {', '.join(AXES)}, as in 'move it gently forward and left'"
    for before, word in pairwise(["", *said]):
        if {word, word.removesuffix("s")}.isdisjoint(VOCABULARY) and word[0] not in "@#":
            if before in entries(lex.DETERMINERS):
                return f"{word!r:.60} is not a known object. If the robot can move it, say 'it'"
            return f"{word!r:.60} is not part of a request to move. {advice}"
    return f"this is no request to move, or it can be read in two ways. {advice}"
