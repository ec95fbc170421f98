"""Free text becomes the phrase that was meant, or a refusal: never another force."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from force_language.language.adverbs import COMMON_ADVERBS
from force_language.language.lexicon import LEXICON, Role
from force_language.language.text import parse_phrase
from force_language.training.dataset import load_dataset
from force_language.vocabulary import AXES, DIRECTIONS, MODIFIERS, Phrase
from nonverbal_common.errors import NonverbalError
from support.data import real_data

UNDERSTOOD = {
    "forward": "Forward!|ahead|go straight|straight ahead|to the front|go ahead|FWD|fowards",
    "backward": "back|back up|back off|Back it up.|behind|reverse|bakward|to the rear|go back",
    "left": """LEFT|lfet|lft|to your left|leftwards|Could you move it to the left, please?
        |okay, go left|go ahead and move left|in the leftward direction|to the left-hand side
        |robot, left|lefft""",
    "right": "right|rihgt|rigth|move right|to the right now|right please",
    "up": "up|upp|straight up|lift it|lift it up|raise the arm|higher|above|'up'|move up now",
    "down": """down|donw|dwon|lower it|press down|below|lower the gripper down
        |\uff44\uff4f\uff57\uff4e""",
    "backward up": "back and up|up and back|backward up|up, back",
    "softly right": "right, gently|gently, right|ease it to the right",
    "right up": """right up|up-right|up & right|right, up|up and to the right
        |diagonally up to the right""",
    "down left": "lower left|down + left|left\tand\tdown|down... left",
    "softly forward": """gently forward|very gently forward|forward, GENTLY|gentley foward
        |give it a gentle push forward|nice and easy forward|gently and slowly forward
        |quickly but gently forward|forward gently right now""",
    "slightly left": """a bit to the left|move left a little|just a tiny bit left|a tad left
        |nudge it left
        |push left with a little force|slighly left|a little more to the left
        |slowly move a bit left""",
    "quickly down": "down fast|really quickly down|a bit faster down|quikly down|down, quick!",
    "slowly down": """down at a slow pace|down as slowly as you can
        |slowly down|down slow|slwoly down|um, can you please move down slowly?""",
    "slowly backward": "slowly back up|back up slowly",
    "immediately left": "left right now|move left right away|imediatly left|left at once",
    "lightly right": "ligthly right|a light push to the right",
    "carefully up": "carefully up|lift it carefully|carefuly up|up with care",
    "harshly forward": "push hard forward|push forward really hard",
    "forward left": "Spot, froward and left, if you don't mind|all right, try moving front left",
    "softly down": "put it down gently|gently toward the floor, thanks a lot",
    "slightly up": "hoist it a smidgen|uppp a notch|move vertically up a teeny bit",
    "quickly left": "rush left|sidestep left, quick as you can|move sideways to the left real fast",
    "left up": """I would like the robot to move left and up|make it go up and left, thx
        |you need to go left and up simultaneously|umm, can we move up and to the left direction""",
    "slightly right": "take a small step to the right|exert a slight force to the right",
    "quickly forward": "go straight on at high speed|hurry forward|actually, go forward fast",
    "moderately up": "up with moderate force|give a moderate push upward",
    "greatly left": "a lot to the left|far left",
    "languorously left": "move languorously left|languorously to the left",
}
REFUSED = {
    "negation": """don't move left|Don\u2019t go forward|dont push up|not left
        |never go down|no, left
        |do not move forward|forward without going left|up, not too fast|anything except left
        |hardly left|dnot go left|left instead of right|the opposite of left
        |move negatively forward|make it not go left|you must not go up|I want you to not go up""",
    "no movement": "stop|stay|stop going left|stay down|hold still|wait, left|stpo going forward",
    "contradict": """left and right|up down|forward and back|slowly and quickly left|lift it down
        |gently and harshly up|slightly greatly left|fast slow forward|rapidly and slowly up
        |boldly and slowly up""",
    "three directions": "up and left and forward",
    "turn": "turn left|rotate right|spin to the left|face forward|tilt up|twist clockwise",
    "sequence": """left then up|go left and go up|left. up.|back and forth
        |gently left and quickly up|left if it is safe|up, okay, forward
        |move left and up separately""",
    "choice": "left or right|maybe up",
    "depends on": "to my left|push from the left|come here|move away|sideways|back me up",
    "saying": """slow down|sloww down|speed up|calm down|that's right|all right|hurry up
        |right side up""",
    "ways": """back down|go back up|move back to the left|right behind|left behind|right ahead
        |come right back|up and right now|back up and left""",
    "no direction": "|   |?!|gently|please move|right now|right away|push|move right now",
    "amount": "move left 10 cm|forward 5N",
    "could be": "ight|lft up",
    "slip": "move lift|up and lift|to the lift",
    "question": "right?|up?",
    "breaks off": "left but|up to|back and",
    "'meeting'": "move the meeting forward",
    "minus": "-forward|move -left",
    "remark": """move forward, right?|right, let's go|right, move forward|right, slowly forward
        |okay, right|just right|right, thanks|just left|mysteriously left|undeniably right
        |yes, go ahead""",
    "": """what's up?|I left my keys|back up the files|hello|good night|light|light up|up and light
        |heads up|it left|the robot left|you're right|quite right|exactly right|Kelly left|shut up
        |give up|alright|upright|downtown|backyard|black|town|might|left it|the right move
        |in the right direction|the arm is up|move the left arm|up to you
        |upside down|\U0001f6ab left|<- left|gauche|looking forward to it|right on|let it go
        |too far left|left straight|on the left|won't go left|isn't left|power down|never mind
        |night|move tight|move loft|Zack, left|step it up|Spot left|get back up|the floor|nooo left
        |all right, thanks|move leftwardly up|take a left|make it right|I need to go back
        |you can be right|drop it|give it up|have it back|you must back me up""",
}


def cases(table):
    return [(text.strip(), key) for key, texts in table.items() for text in texts.split("|")]


@pytest.mark.parametrize(("text", "meant"), cases(UNDERSTOOD))
def test_a_request_is_understood(text, meant):
    assert str(parse_phrase(text)) == meant


@pytest.mark.parametrize(("text", "reason"), cases(REFUSED))
def test_anything_else_is_refused_with_the_reason(text, reason):
    with pytest.raises(NonverbalError, match=reason or None):
        parse_phrase(text)


@pytest.mark.parametrize("name", ["pushes", "robot_forces"])
def test_every_real_phrase_gets_its_label(name):
    trials = load_dataset(real_data(name))
    assert [parse_phrase(trial.text) for trial in trials] == [trial.phrase for trial in trials]


def test_every_phrase_reads_as_itself_in_any_order():
    for modifier in ("", *MODIFIERS, *set(COMMON_ADVERBS) - {"gently"}):
        for direction in DIRECTIONS:
            phrase = Phrase(modifier, direction)
            turned = f"Move {' and '.join(direction.split()[::-1])} {modifier}."
            assert parse_phrase(str(phrase)) == parse_phrase(turned) == phrase


def test_a_models_own_adverbs_outrank_synonyms_but_never_a_refusal():
    known = ("gently", "like a feather", "half-heartedly", "zestily", "never")
    for adverb in known[:-1]:
        assert parse_phrase(f"{adverb} left", known) == Phrase(adverb, "left")
    assert parse_phrase("zestilly left", known) == Phrase("zestily", "left")
    with pytest.raises(NonverbalError, match="negation"):
        parse_phrase("never left", known)


def test_no_single_typo_turns_one_direction_into_another():
    for word in AXES:
        halves = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        letters = ["", *"abcdefghijklmnopqrstuvwxyz"]
        typos = {a + c + b[cut:] for a, b in halves for c in letters for cut in (0, 1)}
        for typo in typos | {a + b[1::-1] + b[2:] for a, b in halves}:
            try:
                assert parse_phrase(f"move {typo}").direction == word, typo
            except NonverbalError:
                continue


@settings(max_examples=300)
@given(st.lists(st.sampled_from(sorted(LEXICON)), max_size=5), st.sampled_from(["not", "don't"]))
def test_no_words_around_a_negation_hide_it(words, negation):
    for at in range(len(words) + 1):
        with pytest.raises(NonverbalError):
            parse_phrase(" ".join([*words[:at], negation, *words[at:], "left"]))


ALLOWED = sorted(text for text, term in LEXICON.items() if term.role is not Role.REFUSED)


@settings(max_examples=300)
@given(st.text(max_size=40) | st.lists(st.sampled_from(ALLOWED), max_size=5).map(" ".join))
def test_any_text_gives_a_direction_of_the_vocabulary_or_a_refusal(text):
    try:
        assert parse_phrase(text).direction in DIRECTIONS
    except NonverbalError as refusal:
        assert "\n" not in str(refusal)


def test_a_long_text_is_refused():
    with pytest.raises(NonverbalError, match="limit of 300 characters"):
        parse_phrase("left " * 1_000_000)


def test_common_words_load_no_language_model():
    script = """
import sys, force_language
force_language.load_model().generate("very carefully forward")
assert "spellchecker" not in sys.modules
force_language.load_model().generate("very carefully foward")
assert not {"torch", "sentence_transformers", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
