"""The shipped model on single contacts: what it says, and how sure it is."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import force_language
from force_language.simulation.streams import simulate_push
from force_language.training.dataset import load_dataset
from force_language.vocabulary import DIRECTIONS, MODIFIERS, Phrase, nearest_direction, unit_vector
from nonverbal_common.errors import NonverbalError
from support.data import real_data

RATE = 1000
FORWARD, UP = unit_vector("forward"), unit_vector("up")
phrases = st.builds(Phrase, st.sampled_from(["", *MODIFIERS]), st.sampled_from(DIRECTIONS))
seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def model():
    return force_language.load_model()


def wave(newtons, hz, seconds, along=FORWARD):
    return np.outer(newtons * np.sin(2 * np.pi * hz * np.arange(seconds * RATE) / RATE), along)


def swell(newtons, seconds, along=FORWARD):
    return wave(newtons, 0.5 / seconds, seconds, along)


def in_noise(force, newtons=0.2):
    padded = np.pad(force, ((100, 100), (0, 0)))
    return padded + np.random.default_rng(0).normal(0, newtons, padded.shape)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_clean_push_gets_its_direction_with_confidence(model, direction):
    said = model.describe(swell(12, 1.5, unit_vector(direction)), RATE)
    assert said.direction == direction
    assert said.confidence > 0.95


@pytest.mark.parametrize(
    "family",
    [
        ("slightly", "softly", "lightly", "slowly", "gradually", "smoothly"),
        ("harshly", "sharply", "quickly", "immediately", "greatly", "significantly"),
    ],
)
def test_a_manner_mostly_gets_an_adverb_of_its_family_and_never_the_opposite(model, family):
    rng = np.random.default_rng(0)
    pushes = [simulate_push(Phrase(word, "left"), rng) for word in family * 10]
    said = [model.describe(push, 100).modifier for push in pushes]
    assert set(said) <= {"", *family}
    assert said.count("") < len(said) / 2


@given(phrases, seeds)
def test_any_rotation_turns_the_latent_direction_and_leaves_the_manner(model, phrase, seed):
    rng = np.random.default_rng(seed)
    push, turn = simulate_push(phrase, rng), Rotation.from_quat(rng.normal(size=4))
    said, turned = model.describe(push, 100), model.describe(turn.apply(push), 100)
    assert turned.latent[:3] == pytest.approx(turn.apply(said.latent[:3]))
    assert turned.latent[3:] == pytest.approx(said.latent[3:], abs=1e-6)
    assert turned.modifier == said.modifier


@given(seeds, st.integers(0, 23))
def test_a_push_turned_onto_other_axes_gets_the_turned_words(model, seed, which):
    push = swell(10, 1, np.random.default_rng(seed).normal(size=3))
    turn = Rotation.create_group("O")[which]
    said, turned = model.describe(push, RATE), model.describe(turn.apply(push), RATE)
    assert turned.direction == nearest_direction(turn.apply(unit_vector(said.direction)))
    assert turned.confidence == pytest.approx(said.confidence)


@given(st.floats(20, 10_000), st.floats(0, 5), st.floats(0, 5))
def test_neither_the_rate_nor_the_quiet_around_a_push_matters(model, rate, before, after):
    t = np.arange(-before, 1.5 + after, 1 / rate)
    push = np.outer(12 * np.sin(np.pi * np.clip(t / 1.5, 0, 1)), FORWARD)
    usual = model.describe(swell(12, 1.5), RATE)
    assert model.describe(push, rate).latent == pytest.approx(usual.latent, abs=0.15)


@pytest.mark.parametrize(
    "force",
    [
        pytest.param(in_noise(swell(30, 0.02)), id="knock"),
        pytest.param(in_noise(swell(100, 0.08), 1), id="hard knock on a noisy sensor"),
        pytest.param(np.vstack([in_noise(swell(40, 0.06))] * 5), id="volley of knocks"),
        pytest.param(in_noise(wave(10, 2, 2)), id="shake"),
        pytest.param(in_noise(wave(10, 1, 1.5)), id="forth, back and forth"),
        pytest.param(wave(10, 5, 2) + FORWARD, id="shake about an offset"),
        pytest.param(wave(5, 1, 2) + np.roll(wave(5, 1, 2, UP), 250, axis=0), id="stirring"),
        pytest.param(in_noise(np.zeros((2000, 3)), 1), id="noise"),
        pytest.param(np.tile(0.3 * FORWARD, (5000, 1)), id="faint offset"),
        pytest.param(np.zeros((500, 3)), id="no force"),
        pytest.param(np.full((1, 3), 10), id="one sample"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_is_no_push_gets_no_confident_word(model, force):
    said = model.describe(force, RATE)
    assert said.confidence < 0.2
    assert said.modifier_confidence < 0.2


@pytest.mark.parametrize(
    "force",
    [
        pytest.param(in_noise(np.tile(15 * FORWARD, (60_000, 1))), id="held for a minute"),
        pytest.param(np.vstack([swell(150, 0.02), swell(10, 1.5)]), id="starts with an impact"),
        pytest.param(swell(10, 1.5) + wave(5, 2, 1.5, UP), id="on top of a shake"),
        pytest.param(np.vstack([swell(40, 0.5), swell(-20, 0.4)]), id="brakes hard"),
        pytest.param(in_noise(swell(2.5, 1), 1), id="faint, on a noisy sensor"),
    ],
)
def test_an_unusual_push_is_still_a_push(model, force):
    said = model.describe(force, RATE)
    assert said.direction == "forward"
    assert said.confidence > 0.85


@pytest.mark.parametrize("newtons", [3, 8, 12, 40])
def test_a_holds_adverb_follows_its_force_and_not_its_length(model, newtons):
    rise, fall = np.split(swell(newtons, 0.6), 2)
    holds = [np.vstack([rise, np.tile(fall[0], (n * RATE, 1)), fall]) for n in (3, 9, 60)]
    (word,) = {model.describe(hold, RATE).modifier for hold in holds}
    assert (word in ("greatly", "significantly", "harshly", "sharply")) == (newtons > 15)


@pytest.mark.parametrize("grip", [None, (0.3, 0, 0.4)])
@pytest.mark.parametrize(
    ("axis", "sense"),
    [
        ("up", "turn left"),
        ("down", "turn right"),
        ("forward", "roll right"),
        ("backward", "roll left"),
        ("left", "pitch down"),
        ("right", "pitch up"),
    ],
)
def test_a_twist_gets_its_sense_and_no_direction(model, axis, sense, grip):
    force = swell(1.5, 1.5)
    torque = swell(2, 1.5, unit_vector(axis)) + np.cross(grip or (0, 0, 0), force)
    said = model.describe(force, RATE, torque=torque, grip=grip)
    assert (said.kind, said.phrase, said.direction, said.confidence) == ("twist", sense, "", 0)


@pytest.mark.parametrize("torque", ["none", "zeros", "lever"])
@pytest.mark.parametrize(
    ("kind", "force"),
    [
        ("push", in_noise(swell(10, 1))),
        ("shake", in_noise(wave(12, 4, 1.5))),
        ("tap", in_noise(swell(12, 0.04))),
        ("double tap", np.vstack([in_noise(swell(12, 0.04))] * 2)),
    ],
)
def test_pushes_shakes_and_taps_need_no_torque(model, kind, force, torque):
    grip = 0.4 * UP
    torques = {"none": None, "zeros": 0 * force, "lever": np.cross(grip, force)}
    said = model.describe(force, RATE, torques[torque], grip)
    assert said.kind == kind
    assert said.direction == "forward" if kind == "push" else said.phrase == kind


@pytest.mark.parametrize("grip", [None, (0, 0.2, 0.5)])
def test_the_studys_pushes_stay_pushes(model, grip):
    for trial in load_dataset(real_data("pushes")):
        for torque in (None, np.cross((0, 0.2, 0.5), trial.force)):
            assert model.describe(trial.force, trial.rate_hz, torque, grip).kind == "push"


@pytest.mark.parametrize("lever", [0, 0.3, 1.0])
def test_a_push_on_a_long_handle_is_no_twist(model, lever):
    force = swell(10, 1.5)
    assert model.describe(force, RATE, torque=np.cross(lever * UP, force)).confidence > 0.95


def test_a_push_between_two_directions_offers_the_other(model):
    said = model.describe(swell(13, 1.4, [1, 0.39, 0]), RATE)
    other = said.alternatives[0]
    assert {said.phrase, other.phrase} == {"forward", "forward left"}
    assert 0.4 < said.confidence < 0.8


@given(phrases, seeds)
def test_alternatives_are_other_phrases_with_the_likeliest_first(model, phrase, seed):
    said = model.describe(simulate_push(phrase, np.random.default_rng(seed)), 100)
    chances = [other.confidence for other in said.alternatives]
    assert len({said.phrase, *(other.phrase for other in said.alternatives)}) == 4
    assert chances == sorted(chances, reverse=True)
    assert 0 < sum(chances) + said.confidence * said.modifier_confidence <= 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.ones((3, 50)), 100), r"shape \(n, 3\).*\(3, 50\)"),
        ((np.ones(3), 100), "shape"),
        ((np.ones((0, 3)), 100), "n above 0"),
        (([[1, 2, 3], [1, 2]], 100), "array of numbers"),
        (("forward", 100), "array of numbers"),
        (([[1, np.nan, 0]], 100), "force holds NaN"),
        (([[1e200, 0, 0]], 100), "millions"),
        ((np.ones((9, 3)), 100, np.full((9, 3), np.inf)), "torque holds NaN, infinity"),
        ((np.ones((9, 3)), 100, np.ones((8, 3))), "torque has 8"),
        ((np.ones((9, 3)), 100, None, (0, 0.2)), "grip must be x, y and z"),
        ((np.ones((9, 3)), 0.01), "rate_hz must be"),
        ((np.ones((9, 3)), np.nan), "rate_hz must be"),
        ((np.ones((9, 3)), None), "rate_hz must be a number"),
        ((np.ones((4000, 3)), 1), "may last 3600 s"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, arguments, cause):
    with pytest.raises(NonverbalError, match=cause):
        model.describe(*arguments)


def test_a_robot_needs_no_heavy_library():
    script = """
import sys, force_language
model = force_language.load_model()
model.describe(model.generate("gently forward").force, rate_hz=100)
model.expected_impulse("carefully up")
print(*{"torch", "scipy", "pandas", "sentence_transformers"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
