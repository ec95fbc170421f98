"""Phrases become forces that feel like their adverb and keep to the limits."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language import Limits, load_model
from force_language.language.adverbs import COMMON_ADVERBS, STRONG, family
from force_language.motion.profile import TURN_LEVER, limited_profile
from force_language.training.dataset import load_dataset
from force_language.vocabulary import DIRECTIONS, MODIFIERS, Phrase, unit_vector
from support.commands import output, refusal, run
from support.data import real_data

NONE = Limits(max_force=1000, max_force_rate=100_000)
phrases = st.builds(Phrase, st.sampled_from(["", *MODIFIERS]), st.sampled_from(DIRECTIONS))
limits = st.builds(Limits, max_force=st.floats(0.1, 50), max_force_rate=st.floats(1, 400))


@pytest.fixture(scope="module")
def model():
    return load_model()


def size(force):
    return np.linalg.norm(force, axis=1)


def assert_within(t, force, limits):
    assert not force[0].any() and not force[-1].any()
    assert size(force).max() <= limits.max_force
    assert (size(np.diff(force, axis=0)) / np.diff(t)).max() <= limits.max_force_rate


@given(phrases, limits, st.floats(10, 2000), st.floats(3, 5000))
def test_limits_hold_at_any_rate_and_after_resampling(model, phrase, limits, rate, played_at):
    profile = model.generate(phrase, limits, rate)
    assert_within(profile.t, profile.force, limits)
    assert np.diff(profile.t) == pytest.approx(1 / rate)
    t = np.arange(0, profile.duration + 1, 1 / played_at)
    assert_within(t, profile.at(t), limits)


@given(st.integers(0, 2**32 - 1), limits)
def test_limits_hold_for_a_model_that_asks_for_anything(seed, limits):
    wanted = np.random.default_rng(seed).normal(20, 40, (50, 3))
    profile = limited_profile("", wanted, 100, limits, 500)
    assert_within(profile.t, profile.force, limits)


@given(phrases, limits)
def test_a_limit_never_carries_the_robot_further(model, phrase, limits):
    free, held = model.generate(phrase, NONE, 1000), model.generate(phrase, limits, 1000)
    assert size(held.force).sum() <= size(free.force).sum() * 1.0001


def test_the_result_says_which_limits_bit(model):
    assert model.generate("harshly up", NONE).peak > 30
    assert model.generate("harshly up").peak == pytest.approx(25, abs=0.1)
    assert "force" in model.generate("harshly up").limits_reached
    assert model.generate("softly up").limits_reached == ()
    assert model.generate("softly up", Limits(max_force_rate=5)).limits_reached == ("rate",)


@given(phrases)
def test_a_profile_is_smooth_and_pushes_only_the_way_that_was_asked(model, phrase):
    profile = model.generate(phrase)
    assert profile.force == pytest.approx(
        np.outer(size(profile.force), unit_vector(phrase.direction))
    )
    slope = np.diff(size(profile.force), prepend=0, append=0)
    assert np.abs(np.diff(slope)).max() < 0.2 * np.abs(slope).max()
    assert model.describe(profile.force, 100).direction == phrase.direction


@pytest.mark.parametrize(
    ("weaker", "stronger"),
    [("gently", "harshly"), ("lightly", ""), ("", "sharply"), ("carefully", "violently")],
)
def test_peaks_are_ordered_as_people_expect(model, weaker, stronger):
    assert 1.5 * model.generate(f"{weaker} left").peak < model.generate(f"{stronger} left").peak


@pytest.mark.parametrize(
    ("shorter", "longer"),
    [("quickly", "slowly"), ("slightly", "greatly"), ("sharply", ""), ("briskly", "lazily")],
)
def test_durations_are_ordered_as_people_expect(model, shorter, longer):
    assert 1.2 * model.generate(f"{shorter} up").duration < model.generate(f"{longer} up").duration


def test_every_common_adverb_gives_a_human_push(model):
    for adverb in COMMON_ADVERBS:
        wanted = model.model.force_profile(Phrase(adverb, "up"))
        assert 2 < size(wanted).max() < 70 and 70 < len(wanted) < 400, adverb


def test_only_an_adverb_known_to_be_strong_is_stronger_than_a_plain_push(model):
    plain = model.generate("up").peak
    for adverb in (word for word in COMMON_ADVERBS if family(word) not in STRONG):
        assert model.generate(f"{adverb} up").peak < 0.7 * plain, adverb
    assert model.generate("up right now").peak == pytest.approx(plain, rel=0.01)


@pytest.mark.soak
@pytest.mark.parametrize("adverb", ["painlessly", "thunderously"])
def test_a_rare_adverb_is_weaker_than_a_plain_push(model, adverb):
    assert 2 < model.generate(f"{adverb} up").peak < 0.7 * model.generate("up").peak


@pytest.mark.parametrize(
    ("text", "mildest"),
    [
        ("a little harder up", "slightly"),
        ("nudge it up hard", "slightly"),
        ("yank it up gently", "softly"),
        ("slowly all the way up", "slowly"),
        ("slightly and smoothly and lightly up", "lightly"),
    ],
)
def test_no_request_is_stronger_than_its_mildest_word(model, text, mildest):
    assert model.generate(text).peak == pytest.approx(model.generate(f"{mildest} up").peak, 0.01)


@given(phrases, limits, st.sampled_from([0.2, 0.5, 3, 10]))
def test_a_held_force_lasts_as_long_as_was_asked_within_the_limits(model, phrase, limits, seconds):
    held = model.generate(f"{phrase.modifier} forward for {seconds} seconds", limits)
    assert_within(held.t, held.force, limits)
    assert held.duration == pytest.approx(seconds, abs=0.011)
    assert size(held.at([seconds / 2]))[0] == pytest.approx(held.peak, rel=0.02)


@pytest.mark.parametrize(("side", "sign"), [("left", 1), ("right", -1)])
def test_a_turn_is_a_torque_about_z_and_no_force(model, side, sign):
    turn, push = model.generate(f"turn {side} gently"), model.generate("gently up")
    assert not turn.force.any() and not push.torque.any()
    assert turn.torque == pytest.approx(sign * TURN_LEVER * push.force)
    assert turn.wrench_at(turn.t) == pytest.approx(np.hstack([turn.force, turn.torque]))
    assert turn.summary.startswith(f"softly turn {side}: 1.0 N m")


def test_peak_and_duration_lie_within_those_of_real_pushes(model):
    def outline(force):
        felt = np.flatnonzero(size(force) > 1)
        return size(force).max(), len(force), np.ptp(felt), np.linalg.norm(force.sum(axis=0))

    trials = load_dataset(real_data("pushes"))
    for word in ("", *MODIFIERS):
        real = np.array([outline(trial.force) for trial in trials if trial.phrase.modifier == word])
        ours = outline(model.generate(f"{word} forward").force)
        assert (real.min(axis=0) <= ours).all() and (ours <= real.max(axis=0)).all(), word


def test_the_expected_impulse_is_a_curve_along_the_direction(model):
    slight, great = (model.expected_impulse(f"{how} down") for how in ("slightly", "greatly"))
    assert great.shape == (256, 3)
    assert -great[-1, 2] > 0.98 * np.linalg.norm(great[-1])
    assert great[-1, 2] < 2 * slight[-1, 2] < 0


@pytest.mark.parametrize("text", ["do not move forward", "left and right", "hello", ""])
def test_a_refusal_is_a_value_error_and_no_force(model, text):
    with pytest.raises(ValueError):
        model.generate(text)


def test_the_command_prints_the_profile_and_says_when_a_limit_bit(model):
    done = run("force-language", "generate", "harshly", "left", "--max-force", 10, "--rate", 500)
    assert done.stdout.splitlines()[:2] == ["t,fx,fy,fz", "0.0,0.0,0.0,0.0"]
    table = np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1)
    profile = model.generate("harshly left", Limits(max_force=10), 500)
    assert table == pytest.approx(np.column_stack([profile.t, profile.force]))
    assert "harshly left: 10.0 N" in done.stderr and "force limit" in done.stderr


def test_the_command_gives_a_turn_its_torque_and_reads_a_labs_words(tmp_path):
    robot = tmp_path / "robot.yaml"
    robot.write_text(
        "phrase_to_force: {ros__parameters: {words: [haw=turn left], max_force: 10.0}}"
    )
    lines = output("force-language", "generate", "haw", "--config", robot).splitlines()
    assert lines[0] == "t,fx,fy,fz,tx,ty,tz"
    peaks = np.loadtxt(lines[1:], delimiter=",").max(axis=0)
    assert peaks[1:] == pytest.approx([0, 0, 0, 0, 0, 10 * TURN_LEVER], rel=0.01)


def test_the_command_writes_a_table_and_a_plot(tmp_path):
    table, plot = tmp_path / "up.csv", tmp_path / "up.svg"
    assert output("force-language", "generate", "gently up", "-o", table, "--plot", plot) == ""
    assert np.loadtxt(table, delimiter=",", skiprows=1)[:, 3].max() > 3
    assert "softly up" in plot.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up and down"], "contradict"),
        (["up", "--rate", "0"], "rate must be"),
        (["up", "--plot", "up.doc"], ".png"),
        (["up", "--person", "ada"], "nobody named 'ada'"),
    ],
)
def test_a_refused_command_leaves_its_output_alone(tmp_path, arguments, cause):
    table = tmp_path / "kept.csv"
    table.write_text(kept := "t,fx,fy,fz\n0.0,0.0,0.0,0.0\n")
    assert cause in refusal("force-language", "generate", *arguments, "-o", table)
    assert table.read_text() == kept
