"""Every model trains, is stored without a pickle, and comes back the same."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

import force_language
from force_language.models.equivariant.model import SHIPPED
from force_language.models.file import FORMAT, read_model, write_model
from force_language.models.registry import PAPER_MODELS, model_class, name_of
from force_language.training.dataset import load_dataset, save_dataset
from force_language.training.evaluation.metrics import score
from force_language.training.evaluation.protocols import folds
from force_language.vocabulary import AXES, Phrase
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.data import real_data
from support.trials import simulated_trials

PHRASES = [Phrase(m, d) for m in ("softly", "harshly") for d in AXES]
TRIALS = simulated_trials(PHRASES)


@pytest.fixture(scope="module", params=PAPER_MODELS)
def trained(request, tmp_path_factory):
    shorter = {} if request.param == "svm_knn" else {"steps": 150}
    model = model_class(request.param).fit(TRIALS, **shorter)
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    write_model(model, path)
    return model, path


def test_a_paper_model_learns_both_ways(trained):
    scores = score(trained[0], simulated_trials(PHRASES, seed=1))
    assert scores["FDAcc"] > 0.8
    # Sentences lie so close together that telling them apart takes the full training, below.
    assert scores["DirExact"] > 0.8 or name_of(trained[0]).endswith("_s")


@pytest.mark.soak
@pytest.mark.parametrize("name", PAPER_MODELS[1:])
def test_a_fully_trained_network_reads_real_pushes(name):
    fold = folds(load_dataset(real_data("pushes")), "random")[0]
    scores = score(model_class(name).fit(fold.train), fold.test)
    assert scores["FDAcc"] > 0.94 and scores["FPAcc"] < 7 and scores["DirSim"] > 0.78


def test_a_paper_model_loads_back_equal(trained):
    model, path = trained
    assert score(read_model(path), TRIALS) == score(model, TRIALS)


def test_a_paper_model_describes_and_generates_for_users(trained):
    model = force_language.load_model(trained[1])
    said = model.describe(TRIALS[6].force, 100)
    assert 0 < said.confidence <= 1 and 0 < said.modifier_confidence <= 1
    assert said.alternatives and said.phrase not in [other.phrase for other in said.alternatives]
    assert said.latent.ndim == 1 and said.latent.any()
    force = model.generate("brutally left").force
    assert np.argmax(force.sum(axis=0)) == 1 and not force[[0, -1]].any()


def test_a_direction_that_was_not_learned_never_becomes_a_force():
    model = model_class("svm_knn").fit(simulated_trials([Phrase("", "left")]))
    with pytest.raises(NonverbalError, match="has not learned 'right'"):
        model.force_profile(Phrase("", "right"))


def test_the_seed_decides_a_networks_weights():
    first, again, other = (model_class("dae_b").fit(TRIALS, seed, steps=2) for seed in (1, 1, 2))
    assert score(first, TRIALS) == score(again, TRIALS) != score(other, TRIALS)


def with_header(path, **changes):
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()[FORMAT]) | changes
    return safetensors.numpy.save(safetensors.numpy.load_file(path), {FORMAT: json.dumps(header)})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: b"", "not a nonverbal_hri force model"),
        (lambda path: pickle.dumps({"weights": 1}), "not a nonverbal_hri force model"),
        (lambda path: path.read_bytes()[:-9], "cut short"),
        (lambda path: path.read_bytes()[:-4] + b"oops", "damaged"),
        (lambda path: safetensors.numpy.save({"w": np.ones(3)}), "holds tensors, but"),
        (lambda path: with_header(path, version=2), "version 2.*Upgrade"),
        (lambda path: with_header(path, model="os:system"), "no model 'os:system'; choose from"),
        (lambda path: with_header(path, model="constant"), "do not fit its model"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, spoil, cause):
    path = tmp_path / "model.safetensors"
    write_model(model_class("svm_knn").fit(TRIALS), path)
    path.write_bytes(spoil(path))
    with pytest.raises(NonverbalError, match=cause) as refused:
        read_model(path)
    assert str(path) in str(refused.value) and "\n" not in str(refused.value)


@pytest.mark.parametrize("name", ["missing.safetensors", ".", "x" * 5000], ids=len)
def test_what_is_no_file_gets_one_message(tmp_path, name):
    with pytest.raises(NonverbalError, match="there is no model file"):
        read_model(tmp_path / name)


def test_train_joins_data_sets_and_learns_a_new_adverb(tmp_path):
    firm = simulated_trials([Phrase("harshly", direction) for direction in AXES])
    firm = [replace(t, phrase=Phrase("boldly", t.phrase.direction)) for t in firm]
    save_dataset(tmp_path / "old", TRIALS[:6])
    save_dataset(tmp_path / "new", firm)
    path = tmp_path / "lab.safetensors"
    said = output("force-language", "train", tmp_path / "old", tmp_path / "new", "-o", path)
    assert "new adverbs boldly" in said
    model = force_language.load_model(path)
    assert "boldly" in model.modifiers
    assert model.generate("boldly up").peak > 2 * model.generate("softly up").peak


def test_a_refused_training_leaves_the_old_model(tmp_path):
    path = tmp_path / "model.safetensors"
    path.write_bytes(old := SHIPPED.read_bytes())
    train = ["force-language", "train", tmp_path, "-o", path]
    assert "is not a data set" in refusal(*train)
    assert "dae_b" in refusal(*train, "--model", "dae")
    assert path.read_bytes() == old
