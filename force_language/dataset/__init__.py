"""Data sets: a folder with `trials.csv`, `forces.csv` or `forces.csv.gz`, and a version mark."""

from force_language.dataset.reading import load_dataset
from force_language.dataset.writing import append_trial, recorded_trials, save_dataset
from force_language.trial import Trial

__all__ = ["Trial", "append_trial", "load_dataset", "recorded_trials", "save_dataset"]
