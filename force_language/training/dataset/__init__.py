"""Data sets: a folder with `trials.csv`, `forces.csv` or `forces.csv.gz`, and a version mark."""

from force_language.models.trial import Trial
from force_language.training.dataset.reading import load_dataset
from force_language.training.dataset.writing import append_trial, recorded_trials, save_dataset

__all__ = ["Trial", "append_trial", "load_dataset", "recorded_trials", "save_dataset"]
