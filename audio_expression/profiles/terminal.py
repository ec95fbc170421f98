"""A lesson in a terminal. It reads whole lines, so it works over ssh and with a screen reader."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import Thread

from audio_expression.playback.player import Player, Playing
from audio_expression.profiles.lesson import Lesson, Outcome, Question
from audio_expression.profiles.profile import Summary
from audio_expression.sound import Sound
from nonverbal_common.errors import NonverbalError

BAR_WIDTH = 20
WHICH_STATE, HOW_SURE = "What is the robot telling you? ", "How sure are you, from 0 to 10? "
RATINGS = [str(rating) for rating in range(11)]


def wants_new_lesson(summary: Summary, sounds: Mapping[str, Sound], player: Player) -> bool:
    """Ask before a profile's sounds are replaced, and let its listener hear them."""
    _print(f"{summary.name} already has sounds, which a new lesson replaces.")
    if not sys.stdin.isatty():  # a script's input holds only its answers
        return True
    _list(sounds, summary.not_learned)
    with suppress(EOFError, KeyboardInterrupt):
        return _audition(sounds, player, "t begins that lesson") == "t"
    return False


def teach_in_terminal(lesson: Lesson, player: Player, name: str) -> None:
    _print(f"Teaching the profile {name}. Say what each sound means to you; no answer is wrong.")
    with suppress(EOFError, KeyboardInterrupt):
        while not lesson.outcome or _wants_undo(lesson.outcome, player, name):
            if question := lesson.question:
                _ask(lesson, question, player)
            else:
                lesson.undo(lesson.ended_by)
    if not (outcome := lesson.outcome):
        saved = len(lesson.journal.answers)
        answers = "1 answer" if saved == 1 else f"{saved} answers"
        _print(f"\nStopped with {answers} saved. Run this again to go on.")
    elif not outcome.trusted:
        raise NonverbalError(f"{outcome.message} The profile is unchanged")


def _ask(lesson: Lesson, question: Question, player: Player) -> None:
    """One question, until it is answered, undone, or found to have been inaudible."""
    states = lesson.journal.vocabulary.meanings
    filled = round(lesson.progress * BAR_WIDTH)
    _print(f"\nSound {question.number}  [{'#' * filled:-<{BAR_WIDTH}}] {lesson.progress:.0%}")
    for number, (name, meaning) in enumerate(states.items(), 1):
        _print(f"  {number}  {name}: {meaning}")
    _print("  n  none of these      r  replay      u  undo      q  stop for now")
    # A state of one letter goes by its number only, as its name may be one of the keys above.
    named = {name.lower(): name for name in states if len(name) > 1}
    spaced = {name.replace("_", " "): state for name, state in named.items()}
    keys = spaced | named | _numbered(list(states))

    playing = _play(question.sound, player)
    state: str | None = None
    while (key := _read(HOW_SURE if state else WHICH_STATE)) not in (RATINGS if state else ["n"]):
        if key in ("r", ""):
            playing = _play(question.sound, player)
        elif state and key != "u":
            _print("Type a whole number from 0 to 10, or u to choose again.")
        elif state:
            state = None
        elif key in keys:
            state = keys[key]
        elif key == "u" and question.number > 1:
            return lesson.undo(question.id)
        else:
            _print("Nothing to undo." if key == "u" else f"Type 1 to {len(states)}, n, r, u or q.")
    if playing.failure or (player.problem and not playing.over.is_set()):
        _print("That answer does not count, as the sound could not be heard.")
        lesson.void()
    else:
        lesson.answer(question.id, state, float(key) if state else None)
    return None


def _play(sound: Sound, player: Player) -> Playing:
    """Start a sound. If it fails, that is said at once, though a prompt is waiting."""
    playing = player.play(sound)

    def report_failure() -> None:
        playing.over.wait()
        if playing.failure:
            _print(f"\nThe sound was not played: {playing.failure}")

    Thread(target=report_failure, daemon=True).start()
    return playing


def _wants_undo(outcome: Outcome, player: Player, name: str) -> bool:
    """Present the result, and let the listener hear it, for as long as they like."""
    _print("")
    if not outcome.trusted:
        _print("These answers give no sounds.")
        return _read("u undoes your last answer, and Enter ends: ") == "u"
    print(outcome.message)
    _list(outcome.sounds, outcome.not_learned)
    print(f"Stored as {name}, which the next start uses.", flush=True)
    return _audition(outcome.sounds, player, "u undoes your last answer") == "u"


def _list(sounds: Mapping[str, Sound], not_learned: Sequence[str]) -> None:
    for number, (state, sound) in enumerate(sounds.items(), 1):
        print(f"  {number}  {state}: {sound}{' (not learned)' if state in not_learned else ''}")


def _audition(sounds: Mapping[str, Sound], player: Player, other_key: str) -> str:
    """Play the sounds that are asked for, and return the first other thing typed."""
    keys = _numbered(list(sounds))
    while (key := _read(f"A number plays its sound, {other_key}, and Enter ends: ")) in keys:
        _play(sounds[keys[key]], player)
    return key


def _numbered(states: Sequence[str]) -> dict[str, str]:
    return {str(number): state for number, state in enumerate(states, 1)}


def _print(text: str) -> None:
    print(text, file=sys.stderr)


def _read(prompt: str) -> str:
    """At any prompt, q ends the input."""
    print(prompt, end="", file=sys.stderr, flush=True)
    if (typed := input().strip().lower()) == "q":
        raise EOFError
    return typed
