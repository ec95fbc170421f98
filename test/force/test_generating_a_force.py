"""Phrases become forces that feel like their adverb and keep to the limits."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from force_language import Limits, load_model
from force_language.language.adverbs import COMMON_ADVERBS
from force_language.motion.profile import limited_profile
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
    table.write_text("kept")
    assert cause in refusal("force-language", "generate", *arguments, "-o", table)
    assert table.read_text() == "kept"
