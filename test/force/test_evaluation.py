"""The benchmark: its folds, its metrics, its intervals and its resumption."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from force_language.models.registry import DEFAULT_MODEL
from force_language.training.dataset import load_dataset, save_dataset
from force_language.training.evaluation import report
from force_language.training.evaluation.metrics import METRICS, PAPER_METRICS, score
from force_language.training.evaluation.protocols import HELD_OUT, PROTOCOLS, folds
from force_language.training.evaluation.run import PACKAGE, FoldResult, fingerprint, plan, run
from force_language.vocabulary import Phrase
from nonverbal_common.errors import NonverbalError
from support.commands import output, refusal
from support.data import real_data
from support.trials import simulated_trials

TRIALS = simulated_trials(40)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_fold_trains_on_what_it_tests(protocol):
    group = HELD_OUT.get(protocol, lambda trial: trial.trial_id)
    for fold in folds(TRIALS, protocol):
        assert len(fold.train) + len(fold.test) == len(TRIALS) and fold.test
        assert not set(map(group, fold.train)) & set(map(group, fold.test))


def test_a_protocol_with_nothing_to_hold_out_is_refused():
    with pytest.raises(NonverbalError, match="at least two different participants"):
        folds(simulated_trials(5, people=1), "participant")


def test_the_metrics_of_a_known_answer():
    (trial,) = simulated_trials([Phrase("softly", "up")])
    model = SimpleNamespace(
        expected_impulse=lambda phrase: -trial.curve, describe=lambda *_: Phrase("softly", "down")
    )
    expected = [4 * np.mean(trial.curve**2), -1, 1, 0.65, 0.825, 1, 0, 0]
    assert list(score(model, [trial]).values()) == pytest.approx(expected, abs=0.005)


def test_svm_knn_gives_its_known_figures_on_the_real_pushes(tmp_path):
    jobs = plan(load_dataset(real_data("pushes")), ["svm_knn"], PROTOCOLS[:3], tmp_path)
    summaries = report.summarise(list(run(jobs, workers=1)))
    assert [len(each.by_fold["svm_knn"]) for each in summaries] == [30, 12, 18]
    means = [each.means[metric].item() for metric in ("ModSim", "DirSim") for each in summaries]
    assert means == pytest.approx([0.519, 0.233, 0.452, 0.986, 0.978, 0.661], abs=0.002)


def test_intervals_are_students_and_wider_where_folds_overlap():
    values = pd.Series(np.random.default_rng(0).normal(size=30))
    _, high = stats.t.interval(0.95, 29, scale=stats.sem(values))
    assert report.margin(values, "participant") == pytest.approx(high)
    assert report.margin(values, "random") == pytest.approx(high * (1 + 30 / 9) ** 0.5)


def test_the_default_is_paired_by_fold_with_the_best_of_the_papers():
    offsets = {DEFAULT_MODEL: 0, "dae_b": 0.1, "svm_knn": 5, "constant": -9}
    results = [
        FoldResult(
            model=m, protocol="direction", fold=str(n), scores=dict.fromkeys(METRICS, n + by)
        )
        for m, by in offsets.items()
        for n in ([0, 10, 20] if m == "dae_b" else [20, 10, 0])
    ]
    (summary,) = report.summarise(results)
    error, cosine, *_ = summary.comparisons()
    assert error == ["direction", "FPAcc", "dae_b", "-0.10 ±0.00", "better"]
    assert cosine == ["direction", "FDAcc", "svm_knn", "-5.000 ±0.000", "worse"]
    assert "| dae_b   | -0.10 ±0.00" in report.markdown([summary])


def test_an_interrupted_run_does_only_what_is_missing_or_damaged(tmp_path):
    jobs = plan(TRIALS, ["svm_knn"], ["participant"], tmp_path)
    kept, damaged, missing = jobs
    first = sorted(run(jobs, workers=1), key=lambda result: result.fold)
    untouched = kept.path.stat().st_ino
    damaged.path.write_text("{")
    missing.path.unlink()
    assert sorted(run(jobs, workers=1), key=lambda result: result.fold) == first
    assert kept.path.stat().st_ino == untouched


def test_a_fold_is_stale_once_its_data_or_its_models_code_changes(tmp_path, monkeypatch):
    shutil.copytree(PACKAGE, tmp_path / "force_language")
    monkeypatch.setattr(f"{fingerprint.__module__}.PACKAGE", tmp_path / "force_language")

    def stale_after_editing(name):
        before = {model: fingerprint(model, TRIALS) for model in ("dae_b", DEFAULT_MODEL)}
        with (tmp_path / "force_language" / name).open("a") as file:
            file.write("\n")
        return [model for model in before if fingerprint(model, TRIALS) != before[model]]

    assert stale_after_editing("models/paper/networks.py") == ["dae_b"]
    assert stale_after_editing("models/trial.py") == ["dae_b", DEFAULT_MODEL]
    assert stale_after_editing("language/embeddings.safetensors") == ["dae_b", DEFAULT_MODEL]
    assert stale_after_editing("models/registry.py") == []
    first, *rest = TRIALS
    changes = [{}, {"force": first.force * 2}, {"phrase": Phrase("", "up")}, {"participant": "x"}]
    assert len({fingerprint("dae_b", [replace(first, **c), *rest]) for c in changes}) == 4


def test_evaluate_prints_json_and_writes_tables_and_heatmaps(tmp_path):
    save_dataset(tmp_path / "set", TRIALS)
    evaluate = ["force-language", "evaluate", tmp_path / "set", "-o", tmp_path / "out"]
    chosen = ["--model", "SVM/KNN", "--model", "constant", "--protocol", "participant"]
    lines = output(*evaluate, *chosen, "--workers", 2, "--json").splitlines()
    constant, svm = map(json.loads, lines)
    assert (svm["model"], svm["protocol"]) == ("svm_knn", "participant")
    assert set(PAPER_METRICS) < set(svm) and svm["DirSim"] > constant["DirSim"]
    assert f"{svm['FPAcc']:.2f} ±" in (tmp_path / "out" / "results.md").read_text()
    assert str(svm["FPAcc"]) in (tmp_path / "out" / "results.csv").read_text()
    assert (tmp_path / "out" / "heatmaps.png").read_bytes().startswith(b"\x89PNG")
    assert "choose from random, modifier" in refusal(*evaluate, "--protocol", "people")
