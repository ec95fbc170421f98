"""Free text becomes the phrase that was meant, or a refusal: never another force."""

import csv
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from force_language import load_model
from force_language.language.adverbs import COMMON_ADVERBS
from force_language.language.dialogue import Dialogue
from force_language.language.grammar import VOCABULARY
from force_language.language.request import TURNS
from force_language.training.dataset import load_dataset
from force_language.vocabulary import AXES, DIRECTIONS, MODIFIERS, Phrase
from nonverbal_common.errors import NonverbalError
from support.data import real_data

SENTENCES = Path(__file__).with_name("sentences")
UNDERSTOOD = {
    "forward": "Forward!|ahead|go straight|straight ahead|to the front|FWD|fowards",
    "backward": """back straight up|back|back up|back off|Back it up.|behind|reverse|bakward
        |to the rear|go back|step back|reverse that cart""",
    "left": """LEFT|lfet|to your left|leftwards|Could you move it to the left, please?
        |okay, go left|go ahead and move left|in the leftward direction|to the left-hand side
        |robot, left|lefft|slide the gizmo to the left|push my red sprocket tray to the left
        |hello robot, move the, move the box left|roll the barrel to the left""",
    "right": "right|rihgt|rigth|move right|to the right now|right please",
    "up": "up|upp|straight up|lift it|lift it up|raise the arm|higher|above|'up'|move up now",
    "softly up": "apply a gentle upward force|lift a box gently off the floor|ease my left arm up",
    "down": """down|donw|dwon|lower it|press down|below|lower the gripper down
        |\uff44\uff4f\uff57\uff4e""",
    "backward up": "back and up|up and back|backward up|up, back",
    "softly right": "right gently|gently, right|ease it to the right",
    "right up": """right up|up-right|up & right|up and to the right
        |diagonally up to the right""",
    "down left": "lower left|down + left|left\tand\tdown|down, and left",
    "softly forward": """gently forward|very gently forward|forward, GENTLY|gentley foward
        |give it a gentle push forward|nice and easy forward|gently and slowly forward
        |quickly but gently forward|forward gently right now""",
    "slightly left": """a bit to the left|move left a little|just a tiny bit left|a tad left
        |nudge it left
        |push left with a little force|slighly left|a little more to the left
        |slowly move a bit left""",
    "quickly down": "down fast|really quickly down|quikly down|down, quick!",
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
    "quickly forward": "go straight on quickly|actually, go forward fast",
    "moderately up": "up with moderate force|give a moderate push upward",
    "greatly left": "a lot to the left",
    "turn left": "turn left|spin to the left|rotate it anticlockwise|make a left turn|left turn",
    "softly turn right": "turn right gently|gently turn the cart to the right|a gentle right turn",
    "slowly left": "Move it left. Slowly.|move, uh, move to the, um, the left slowly|creep left",
    "slightly down": """lower it a hair|put it back down a bit|press down on it just a touch
        |would you mind lowering the tray by a tiny bit?|I need it a little lower
        |Down. A bit lower.""",
    "languorously left": "move languorously left|languorously to the left",
}
REFUSED = {
    "negation": """don't move left|Don\u2019t go forward|dont push up|not left
        |never go down
        |do not move forward|forward without going left|up, not too fast|anything except left
        |hardly left|dnot go left|left instead of right
        |make it not go left|you must not go up|I want you to not go up""",
    "stop word": "no, left|stop|stop going left|stay down|hold still|wait, left|stpo going forward",
    "contradict": """left and right|up down|forward and back|back and forth|slowly and quickly left
        |lift it down
        |gently and harshly up|slightly greatly left|fast slow forward|rapidly and slowly up
        """,
    "three directions": "up and left and forward",
    "sequence": "left then up|go up when it beeps",
    "two steps": "left. up.|go forward uh left|up, right",
    "its own adverb": "gently left and quickly up",
    "may last": "left for 11 seconds|up for twenty seconds|up for 0 seconds",
    "choice": "left or right|maybe up",
    "depends on": "push from the left|come here|back me up",
    "amount": "move left 10 cm|forward 5N",
    "minus": "-forward|move -left",
    "not a known object": """move the meeting forward|push the deadline back|move the cursor left
        |slide the volume up|push the update right now|pull the data right|raise the alarm
        |lower your expectations|slide the schedule left""",
    "no request|no direction|not part|stop word|two steps": """|slow down|sloww down|speed up
        |calm down|that's right|all right|hurry up
        |right side up|back down|go back up|move back to the left|right behind|left behind
        |right ahead|come right back|up and right now|back up and left|?!|gently
        |please move|right now|right away|push|move right now|ight|lft up|move lift
        |up and lift|to the lift|right?|up?|left but|up to|back and|move forward, right?
        |right, let's go|right, slowly forward|okay, right|just right|right, thanks
        |just left|mysteriously left|undeniably right|yes, go ahead|go left and go up
        |left if it is safe|up, okay, forward|move left and up separately|to my left|face forward
        |tilt up|the opposite of left|move negatively forward|sideways
        |turn it up|turn around|turn right now|roll left|lower back|good lift|cool down
        |fast forward|pull it up on the monitor|go ahead|just ahead
        |again|harder""",
    "": """what's up?|I left my keys|back up the files|hello|good night|light|light up|up and light
        |heads up|it left|the robot left|you're right|quite right|exactly right|Kelly left|shut up
        |give up|alright|upright|downtown|backyard|black|town|might|left it|the right move
        |in the right direction|the arm is up|move the left arm|up to you
        |upside down|\U0001f6ab left|<- left|gauche|looking forward to it|right on|let it go
        |too far left|left straight|on the left|won't go left|isn't left|power down|never mind
        |night|move tight|move loft|Zack, left|step it up|Spot left|get back up|the floor|nooo left
        |move right along|take it back|take it down a notch
        |lift, right?|lift it. Left.|um, right.|a little behind|back then|lift it back to the left
        |all right, thanks|move leftwardly up|take a left|make it right|I need to go back
        |you can be right|drop it|give it up|have it back|you must back me up|lower arm
        |up ahead|way behind|bring up the robot|it should go up|position it right
        |move forward on this|push that not to the left|carry the stuff Bob left|hi back
        |a big step forward|go back straight up|step up|step down|try stepping up|step, um, up
        |you need to step up|force down|pressure down please|pressure up|reverse that
        |Kimberly, move left""",
}


def parse_phrase(text, adverbs=()):
    return Dialogue((), adverbs).read(str(text)).phrase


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
    phrases = [Phrase(m, direction) for m in ("", *MODIFIERS) for direction in DIRECTIONS]
    for phrase in phrases + [Phrase(m, "left") for m in COMMON_ADVERBS if m != "gently"]:
        turned = f"Move {' and '.join(phrase.direction.split()[::-1])} {phrase.modifier}."
        assert parse_phrase(phrase) == parse_phrase(turned) == phrase


def faults(rows):
    """The sentences that got a wrong force, and the plain requests that were refused."""
    model, wrong, refused = load_model(), [], []
    plain = model.generate("up").peak
    ceilings = {"yes": 0.9 * plain, "plain": 1.01 * plain, "not the limit": 20}
    for row in rows:
        try:
            request = model.read(row["text"])
        except NonverbalError:
            refused += [row["text"]] * (row["may_refuse"] == "no")
            continue
        # The language model takes seconds to load. A soak test covers what it gives.
        peak = 0 if model.needs_language_model(request) else model.generate(request).peak
        if request.direction != row["direction"] or peak >= ceilings.get(row["mild"], 100):
            wrong.append(row["text"])
    return wrong, refused


@pytest.mark.parametrize("name", ["sentences.csv", "second_set.csv", "third_set.csv"])
def test_no_sentence_gets_a_wrong_force_and_few_requests_are_refused(name):
    """The sets are invented and model-labelled."""
    path = real_data(name) if name == "sentences.csv" else SENTENCES / name
    rows = list(csv.DictReader(path.read_text().splitlines()))
    wrong, refused = faults(rows)
    assert not wrong
    assert len(refused) <= sum(row["may_refuse"] == "no" for row in rows) / 10, refused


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
        letters = ["", *"aeiouflprtw"]
        typos = {a + c + b[cut:] for a, b in halves for c in letters for cut in (0, 1)}
        for typo in typos | {a + b[1::-1] + b[2:] for a, b in halves}:
            try:
                assert parse_phrase(f"move {typo}").direction == word, typo
            except NonverbalError:
                continue


@settings(max_examples=60)
@given(st.lists(st.sampled_from(sorted(VOCABULARY)), max_size=5), st.sampled_from(["not", "don't"]))
def test_no_words_around_a_negation_hide_it(words, negation):
    for at in range(len(words) + 1):
        with pytest.raises(NonverbalError):
            parse_phrase(" ".join([*words[:at], negation, *words[at:], "left"]))


@settings(max_examples=60)
@given(
    st.text(max_size=40) | st.lists(st.sampled_from(sorted(VOCABULARY)), max_size=5).map(" ".join)
)
def test_any_text_gives_a_direction_of_the_vocabulary_or_a_refusal(text):
    try:
        assert parse_phrase(text).direction in (*DIRECTIONS, *TURNS)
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
