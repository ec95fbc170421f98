"""Sentences as requests, with a short memory for "again", "slower" and "the other way"."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from force_language.language.adverbs import OPPOSED, family
from force_language.language.grammar import parse
from force_language.language.own_words import own_words
from force_language.language.request import TURNS, Request
from force_language.language.stop_words import is_stop
from force_language.motion.profile import MAX_SECONDS, ForceProfile
from force_language.vocabulary import DIRECTIONS, NO_MODIFIER, nearest_direction, unit_vector
from nonverbal_common.errors import NonverbalError

MEMORY_SECONDS = 30.0
MIN_SECONDS = 0.2
STEP = 1.2
# What each comparative multiplies the force and its duration by, mildest first.
STEPS = {
    "slower": (1 / STEP, STEP),
    "softer": (1 / STEP, 1.0),
    "faster": (STEP, 1 / STEP),
    "harder": (STEP, 1.0),
}
MAX_STRETCH = 2.0
# With nothing to compare with, a weakening comparative is its adverb.
PLAIN_FORMS = {"slower": "slowly", "softer": "softly"}

Parts = defaultdict[str, list[str]]


@dataclass(frozen=True)
class _Memory:
    request: Request
    said_at: float
    ends_at: float


class Dialogue:
    """`words` are those of `WordSettings`, and `adverbs` a model's own. Times are in seconds."""

    def __init__(self, words: Sequence[str] = (), adverbs: Sequence[str] = ()) -> None:
        own = own_words(words)
        self._own_stops = [word for word, meaning in own.items() if is_stop(meaning)]
        self._words, self._adverbs = tuple(own.items()), tuple(adverbs)
        self._last: _Memory | None = None

    def is_stop(self, text: str) -> bool:
        return is_stop(text, self._own_stops)

    def read(self, text: str) -> Request:
        """What a sentence asks for by itself."""
        return self._request(text, None, moving=False)

    def hear(self, text: str, now: float) -> Request:
        """What a sentence asks for after the last request. Only `started` changes the memory."""
        last = self._last
        if last is None or not 0 <= now - last.said_at <= MEMORY_SECONDS:
            return self.read(text)
        return self._request(text, last.request, moving=now < last.ends_at)

    def started(self, request: Request, profile: ForceProfile, now: float) -> None:
        # The next step starts from what the limits let through, so "less" is always felt.
        played = replace(request, gain=request.gain * profile.scale)
        self._last = _Memory(played, now, now + profile.duration)

    def ended(self, now: float) -> None:
        """The last request was cut short. It can still be repeated."""
        if self._last is not None:
            self._last = replace(self._last, ends_at=now)

    def forget(self) -> None:
        self._last = None

    def _request(self, text: str, last: Request | None, moving: bool) -> Request:
        if self.is_stop(text):
            raise NonverbalError("a stop word asks for no movement")
        parts: Parts = defaultdict(list)
        for kind, value in parse(text, self._words, self._adverbs):
            parts[kind].append(value)
        if not parts["direction"]:
            return _follow_up(parts, last, moving)
        request = Request(_direction(parts), _adverbs(parts), seconds=_seconds(parts))
        if not parts["comparative"]:
            return request
        step = min(parts["comparative"], key=list(STEPS).index)
        if last and (last.direction == request.direction or step not in PLAIN_FORMS):
            parts["amount"] = []  # in "a bit faster" it sizes the step
            if last.direction != request.direction:
                # In a new direction it is also at most one step above a plain push.
                last = Request(request.direction, (*last.adverbs, NO_MODIFIER), min(last.gain, 1))
            return _follow_up(parts, last, moving)
        if step in PLAIN_FORMS:
            return replace(request, adverbs=(PLAIN_FORMS[step], *request.adverbs))
        return request if request.adverbs else _stepped(request, step)


def _follow_up(parts: Parts, last: Request | None, moving: bool) -> Request:
    steps = parts["comparative"] + parts["adjustment"]
    can_start = parts["follow-up"] or parts["comparative"] or parts["open"] or parts["seconds"]
    if not moving and (parts["adjustment"] or not can_start):
        raise NonverbalError("this names no direction, and nothing is moving that it could change")
    if last is None:
        raise NonverbalError(
            f"this names no direction, and nothing was asked for in the last {MEMORY_SECONDS:.0f} s"
        )
    if parts["turning"] and last.direction not in TURNS:
        raise NonverbalError("the last request was no turn: say 'turn left' or 'turn right'")
    request = last
    if "reverse" in parts["follow-up"]:
        request = replace(request, direction=_opposite(last.direction))
    goes_on = (moving and request.direction == last.direction) or "again" in parts["follow-up"]
    if seconds := _seconds(parts):
        request = replace(request, seconds=seconds)
    elif parts["amount"] or (last.seconds == math.inf and not goes_on):
        request = replace(request, seconds=None)
    if adverbs := _adverbs(parts):
        earlier = last.adverbs or (NO_MODIFIER,)
        request = replace(request, adverbs=tuple(dict.fromkeys(adverbs + earlier)))
        return replace(request, gain=min(last.gain, 1))
    return _stepped(request, min(steps, key=list(STEPS).index)) if steps else request


def _stepped(request: Request, comparative: str) -> Request:
    gain, stretch = STEPS[comparative]
    stretch = min(max(request.stretch * stretch, 1 / MAX_STRETCH), MAX_STRETCH)
    return replace(request, gain=request.gain * gain, stretch=stretch)


def _direction(parts: Parts) -> str:
    ways = sorted(set(parts["direction"]))
    if extra := set(parts["echo"]) - set(ways):
        raise NonverbalError(
            f"{ways[0]!r} and {extra.pop()!r} may be two steps or a correction: for a diagonal,"
            " join them with 'and'"
        )
    for a, b in combinations(ways, 2):
        if f"{a} {b}" not in DIRECTIONS:
            raise NonverbalError(f"{a!r} and {b!r} contradict each other")
    if len(ways) > 2:
        raise NonverbalError(f"{', '.join(ways)} are three directions: give at most two")
    if parts["between"] and len(set(parts["adverb"])) > 1:
        raise NonverbalError("each direction has its own adverb: ask for one movement at a time")
    return " ".join(ways)


def _adverbs(parts: Parts) -> tuple[str, ...]:
    said = parts["adverb"]
    for a, b in combinations(said, 2):
        if {family(a), family(b)} in OPPOSED:
            raise NonverbalError(f"{a!r} and {b!r} contradict each other")
    adverbs = said + parts["amount"] + parts["implied"]
    # "Right now" says when to start. It is no reason to push harder than a plain push.
    haste = [*parts["urgency"], NO_MODIFIER] if parts["urgency"] and not adverbs else []
    return tuple(dict.fromkeys(adverbs + haste))


def _seconds(parts: Parts) -> float | None:
    if not parts["seconds"]:
        return math.inf if parts["open"] and not parts["amount"] else None
    seconds = min(map(float, parts["seconds"]))
    if not MIN_SECONDS <= seconds <= MAX_SECONDS:
        raise NonverbalError(f"a request may last {MIN_SECONDS:g} to {MAX_SECONDS:g} seconds")
    return seconds


def _opposite(direction: str) -> str:
    if direction in TURNS:
        return next(turn for turn in TURNS if turn != direction)
    return nearest_direction(-unit_vector(direction))
