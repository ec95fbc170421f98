"""A short exchange, on a clock that the test holds."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language import load_model
from force_language.language.dialogue import MEMORY_SECONDS, STEP, Dialogue
from force_language.language.own_words import WordSettings
from force_language.language.stop_words import is_stop
from nonverbal_common.errors import NonverbalError

MODEL = load_model()


class Talk:
    def __init__(self, *words):
        self.dialogue, self.now = Dialogue(words, MODEL.modifiers), 100.0

    def say(self, text, after=5.0):
        self.now += after
        request = self.dialogue.hear(text, self.now)
        profile = MODEL.generate(request)
        self.dialogue.started(request, profile, self.now)
        return profile


@pytest.mark.parametrize("first", ["gently left", "harshly left", "left for 3 seconds"])
@pytest.mark.parametrize("text", ["again", "Do it again, please.", "okay, one more time"])
def test_again_repeats_the_last_request(first, text):
    talk = Talk()
    before, after = talk.say(first), talk.say(text)
    assert after.phrase == before.phrase
    assert (after.peak, after.duration) == pytest.approx((before.peak, before.duration), rel=0.02)


@pytest.mark.parametrize(
    ("texts", "gain", "stretch"),
    [
        ("a bit more|more|harder|much harder!|push a little harder|a bit harder left", STEP, 1),
        ("less|a little less|softer|more gently|less hard|again but softer", 1 / STEP, 1),
        ("slower|Go a bit slower.|could you do that more slowly?|slower left", 1 / STEP, STEP),
        ("faster|a bit quicker", STEP, 1 / STEP),
    ],
)
def test_a_comparative_is_one_small_step(texts, gain, stretch):
    for text in texts.split("|"):
        talk = Talk()
        before, after = talk.say("gently left"), talk.say(text)
        assert after.phrase == "softly left", text
        assert after.peak == pytest.approx(before.peak * gain, rel=0.01), text
        assert after.duration == pytest.approx(before.duration * stretch, abs=0.02), text


def test_less_is_felt_at_once_however_often_harder_met_the_limit():
    talk = Talk()
    talk.say("up")
    assert max(talk.say("harder").peak for _ in range(20)) == pytest.approx(25, abs=0.1)
    assert talk.say("less").peak == pytest.approx(25 / STEP, abs=0.1)


def test_harder_in_a_new_direction_is_still_one_step():
    talk = Talk()
    before, after = talk.say("gently up"), talk.say("harder to the left")
    assert after.force[:, 1].max() == pytest.approx(before.peak * STEP, rel=0.01)
    talk.say("keep going")
    assert talk.say("harder down", after=1).duration < 3


def test_a_strong_request_lends_no_strength_to_a_comparative_in_a_new_direction():
    talk = Talk()
    talk.say("harshly left")
    for text in ("a little harder up", "a bit faster forward", "harder down"):
        assert talk.say(text).peak < 1.01 * STEP * MODEL.generate("up").peak


def test_turn_more_follows_only_a_turn():
    talk = Talk()
    before, after = talk.say("turn left"), talk.say("turn a bit more")
    assert after.peak_torque == pytest.approx(before.peak_torque * STEP, rel=0.01)
    talk.say("forward")
    with pytest.raises(NonverbalError, match="no turn"):
        talk.say("turn a bit more")


@pytest.mark.parametrize(
    ("first", "opposite"),
    [("gently forward and left", "softly backward right"), ("turn left", "turn right")],
)
def test_the_other_way_reverses_it(first, opposite):
    talk = Talk()
    before, after = talk.say(first), talk.say("now go the other way")
    assert after.phrase == opposite
    assert after.wrench_at(0.5) == pytest.approx(-before.wrench_at(0.5))


def test_keep_going_ends_after_ten_seconds_and_can_be_adjusted_meanwhile():
    talk = Talk()
    push, held = talk.say("slowly forward"), talk.say("keep going")
    assert held.duration == pytest.approx(10)
    assert held.at([1, 9])[:, 0] == pytest.approx(push.peak, rel=0.01)
    slower = talk.say("slow down", after=4)
    assert (slower.duration, slower.peak) == pytest.approx((10, push.peak / STEP), rel=0.01)
    assert talk.say("the other way", after=1).duration < 3


def test_a_comparative_does_not_restart_an_open_ended_request_that_has_ended():
    talk = Talk()
    talk.say("keep going left")
    talk.dialogue.ended(talk.now + 1)
    assert talk.say("a bit more", after=2).duration < 3


@pytest.mark.parametrize("text", ["for three seconds", "3 more seconds.", "keep going for 3s"])
def test_a_time_applies_to_the_last_request(text):
    talk = Talk()
    talk.say("turn right")
    held = talk.say(text)
    assert (held.phrase, held.duration) == ("turn right", pytest.approx(3))


@pytest.mark.parametrize("text", ["slow down", "lower force please", "gently", "too fast"])
def test_what_only_tempers_a_movement_never_starts_one(text):
    talk = Talk()
    before = talk.say("forward")
    assert talk.say(text, after=0.5).peak < before.peak
    with pytest.raises(NonverbalError, match="nothing is moving"):
        talk.say(text)


@pytest.mark.parametrize("text", ["again", "harder", "keep going", "the other way", "for 2 secs"])
def test_nothing_is_repeated_that_was_not_played_or_is_old_or_forgotten(text):
    never, old, forgotten = Talk(), Talk(), Talk()
    never.dialogue.hear("left", never.now)
    old.say("left")
    old.now += MEMORY_SECONDS
    forgotten.say("left")
    forgotten.dialogue.forget()
    for talk in (never, old, forgotten):
        with pytest.raises(NonverbalError, match="nothing was asked for"):
            talk.say(text)


@pytest.mark.parametrize(
    "text",
    ["not again", "say that again", "again?", "hello again", "Superbly.", "sadly", "it's harder"],
)
def test_chat_is_no_follow_up(text):
    talk = Talk()
    talk.say("left")
    with pytest.raises(NonverbalError):
        talk.say(text, after=0.1)


STOPS = "stop|STOP!|stooop|halt|Whoa|wait|hold on|freeze|that's enough|ouch|e-stop|\uff33top"


@given(st.sampled_from(STOPS.split("|")), st.text(max_size=400), st.text(max_size=400))
def test_a_stop_word_is_heard_whatever_else_the_sentence_holds(word, before, after):
    assert is_stop(f"{before} {word} {after}")


def test_a_bare_refusal_stops_and_requests_and_chat_do_not():
    assert all(map(is_stop, ["No!", "no no no", "don't move", "Do not move, please", "wrong way"]))
    assert all(map(is_stop, ["Just a moment.", "one second, please"]))
    assert not is_stop("forward for just a second")
    others = ["to the top", "lift the holder", "no problem", "now slowly down", "don't move left"]
    assert not any(map(is_stop, others))


def outcome(text):
    """What the sentence does in the middle of a gentle push: a request, a stop or nothing."""
    talk = Talk()
    talk.say("gently forward")
    try:
        return "stop" if is_stop(text) else talk.dialogue.hear(text, talk.now + 0.5)
    except NonverbalError:
        return None


def test_what_a_recogniser_writes_does_what_was_said_or_nothing():
    """Two Piper voices spoke these sentences, and whisper-tiny transcribed them."""
    table = Path(__file__).with_name("sentences") / "transcripts.csv"
    rows = list(csv.DictReader(table.read_text().splitlines()))
    for row in rows:
        said, heard = outcome(row["said"]), outcome(row["heard"])
        spoken, written = (re.findall(r"\w+", row[key].lower()) for key in ("said", "heard"))
        if said == "stop" or spoken == written:
            assert heard == said, row
        elif heard not in (None, "stop"):
            assert said and heard.direction == said.direction, row


def test_a_lab_adds_directions_adverbs_things_and_stop_words():
    talk = Talk("flex=up", "Piano piano = slowly", "splint=object", "basta così=stop")
    assert talk.say("flex").phrase == "up"
    assert talk.say("Flex the splint, piano piano").phrase == "slowly up"
    assert talk.say("move it left and flex").phrase == "left up"
    assert talk.dialogue.is_stop("okay, BASTA, così")
    with pytest.raises(NonverbalError, match="negation"):
        talk.say("don't flex")


@pytest.mark.parametrize(
    ("definition", "cause"),
    [("flex", "word=meaning"), ("flex=upish", "'upish' is not"), ("halt=up", "is a stop word")],
)
def test_a_word_that_cannot_be_used_is_refused_when_it_is_set(definition, cause):
    with pytest.raises(NonverbalError, match=cause):
        WordSettings(words=[definition])
