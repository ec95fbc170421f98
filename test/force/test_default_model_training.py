"""Training the default model, on simulated pushes and on the real ones."""

from dataclasses import replace

import numpy as np
import pytest

from force_language import load_model
from force_language.models.constant import Constant
from force_language.models.equivariant.meaning import ANCHORS
from force_language.models.equivariant.model import Equivariant
from force_language.models.file import read_model, write_model
from force_language.models.translator import Translator
from force_language.models.trial import Trial
from force_language.simulation.streams import simulate_push
from force_language.training.dataset import load_dataset
from force_language.training.evaluation.metrics import score
from force_language.training.evaluation.protocols import folds
from force_language.vocabulary import MODIFIERS, Phrase
from support.data import real_data


def trials_of(phrases, seed=0):
    rng = np.random.default_rng(seed)
    return [Trial("", "ada", str(p), p, simulate_push(p, rng), 100) for p in phrases]


@pytest.fixture(scope="module")
def forward_only():
    """Trained on one direction and a few words, one of them the lab's own: a long, hard shove."""
    words = ("", "softly", "slowly", "slightly", "quickly", "harshly")
    trials = trials_of([Phrase(word, "forward") for word in words] * 6)
    own = [
        replace(trial, phrase=Phrase("cheerfully", "forward"), force=4 * trial.force)
        for trial in trials_of([Phrase("slowly", "forward")] * 6, seed=1)
    ]
    return Equivariant.fit(trials + own)


def test_what_was_learned_forward_holds_in_every_direction(forward_only):
    phrases = [Phrase(word, way) for word in ("", "slowly") for way in ("up", "down left")]
    scores = score(forward_only, trials_of(phrases * 3, seed=2))
    assert scores["PhraseExact"] > 0.9
    assert scores["FDAcc"] > 0.98


def test_an_adverb_with_no_pushes_gets_its_manner_from_its_embedding(forward_only):
    model = Translator(forward_only)
    assert 2 * model.generate("lightly up").peak < model.generate("sharply up").peak


def test_a_labs_own_adverb_is_learned_from_its_pushes(forward_only):
    (slow,) = trials_of([Phrase("slowly", "left")], seed=3)
    assert forward_only.describe(4 * slow.force, 100).phrase == "cheerfully left"
    assert Translator(forward_only).generate("cheerfully left").duration > 2


def test_a_saved_model_says_the_same(forward_only, tmp_path):
    write_model(forward_only, tmp_path / "lab.safetensors")
    trials = trials_of([Phrase("quickly", "up"), Phrase("lightly", "left")])
    assert score(read_model(tmp_path / "lab.safetensors"), trials) == pytest.approx(
        score(forward_only, trials)
    )


@pytest.mark.parametrize("scales", [[1], [1, 1], [0, 0], [1, 0, 1000]])
def test_next_to_no_data_still_gives_a_usable_model(scales):
    (trial,) = trials_of([Phrase("softly", "up")])
    model = Equivariant.fit([replace(trial, force=scale * trial.force) for scale in scales])
    assert all(np.isfinite(array).all() for array in model.weights().arrays.values())
    assert model.describe(trial.force, 100).direction == "up"
    assert Translator(model).generate("quickly left").peak <= 25


def test_no_anchor_gives_away_a_word_of_the_vocabulary():
    assert not set(" ".join(ANCHORS.values()).split()) & set(MODIFIERS)


def test_the_shipped_model_is_what_training_on_the_real_pushes_gives():
    trials = load_dataset(real_data("pushes"))
    shipped, fresh = load_model().model, Equivariant.fit(trials)
    for trial in trials[::10]:
        a, b = (model.describe(trial.force, trial.rate_hz) for model in (shipped, fresh))
        assert a.latent == pytest.approx(b.latent, abs=0.05)
        a, b = (model.expected_impulse(trial.phrase) for model in (shipped, fresh))
        assert a == pytest.approx(b, abs=0.1)


def test_a_new_person_is_understood_better_than_by_a_constant_and_better_still_calibrated():
    fold = folds(load_dataset(real_data("pushes")), "participant")[0]
    model, given, others = Equivariant.fit(fold.train), fold.test[::3], fold.test[1::3]
    constant, plain = score(Constant.fit(fold.train), others), score(model, others)
    assert plain["DirExact"] > 5 * constant["DirExact"] and plain["FPAcc"] < constant["FPAcc"] / 2
    assert score(model.for_person(given), others)["FPAcc"] < plain["FPAcc"]
