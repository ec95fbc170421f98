"""What the contact filter learns from: its own runs through simulated scenes, beside the truth.

The filter's features depend on its own estimate of the bias, so it is run as a robot would run it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from threadpoolctl import threadpool_limits

from force_language.contacts import filter as net
from force_language.contacts.filter import BINS_PER_FRAME, LAGS, ContactFilter, Weights
from force_language.simulation.scenes import Scene
from nonverbal_common.arrays import Array

PRESSING_FORCE, PRESSING_TORQUE = 0.7, 0.2
LETTING_GO_WEIGHT = 4
"""Taking a release for a push is the worst mistake, so such frames count this much more."""

Sources = tuple[Sequence[Array], Sequence[Array]]
"""Recorded pushes, and untouched backgrounds."""


def write_runs(
    path: Path, weights: Weights, shape: tuple[int, int], sources: Sources, rng: np.random.Generator
) -> Path:
    """For a worker process. `shape` is the number of frames and of scenes."""
    scenes = [Scene(rng, shape[0] * BINS_PER_FRAME, *sources) for _ in range(shape[1])]
    with threadpool_limits(1):
        save_file(run_filter(weights, scenes), path)
    return path


def run_filter(weights: Weights, scenes: Sequence[Scene]) -> dict[str, NDArray[Any]]:
    """Arrays of (frames, ..., scenes). `errors` are the filter's levels less the true bias."""
    readings, bias = _framed(scenes, "reading"), _framed(scenes, "bias", slice(-1, None))
    contact_filter = ContactFilter(weights, readings[0].mean(axis=0))
    features = np.empty((len(readings), net.FEATURES, len(scenes)), np.float32)
    errors = np.empty((len(readings), net.LEVELS, 6, len(scenes)), np.float32)
    for index, frame in enumerate(readings):
        features[index] = contact_filter.observe(frame)
        np.subtract(contact_filter.levels, bias[index], out=errors[index])
        contact_filter.update_bias(contact_filter.network.step(features[index]))
    importance = np.where(_framed(scenes, "letting_go")[:, 0].copy(), LETTING_GO_WEIGHT, 1)
    labels = _labels(scenes)
    return {"features": features, "errors": errors, "labels": labels, "importance": importance}


def _labels(scenes: Sequence[Scene]) -> NDArray[np.bool_]:
    touching, doubtful, onset = (
        _framed(scenes, name).any(axis=1) for name in ("touching", "doubtful", "onset")
    )
    least = np.repeat([PRESSING_FORCE, PRESSING_TORQUE], 3)
    labels = np.empty((len(onset), net.MIX.start, len(scenes)), bool)
    pressing = least**-2.0 @ _framed(scenes, "human", slice(2, None)) ** 2 > 1
    labels[:, net.PRESSING] = pressing.any(axis=1)
    labels[:, net.ON_TOP] = _framed(scenes, "on_top")[:, -1]
    labels[:, net.LOADED] = _framed(scenes, "loaded")[:, -1]
    labels[:, net.TOUCHED] = _within_lags(_age(touching & ~doubtful)) | touching[:, None]
    labels[:, net.BEGAN] = _within_lags(_age(onset))
    return labels


def _framed(scenes: Sequence[Scene], name: str, bins: slice = slice(None)) -> Any:
    """One of the scenes' arrays as (frames, bins, ..., scenes)."""
    arrays = [getattr(scene, name) for scene in scenes]
    stacked = np.array([a.reshape(-1, BINS_PER_FRAME, *a.shape[1:])[:, bins] for a in arrays])
    return np.moveaxis(stacked, 0, -1)


def _age(events: NDArray[np.bool_]) -> NDArray[np.int_]:
    """Frames since the latest event."""
    frames = np.arange(len(events))[:, None]
    ages: NDArray[np.int_] = frames - np.maximum.accumulate(np.where(events, frames, -9999))
    return ages


def _within_lags(ages: NDArray[np.int_]) -> NDArray[np.bool_]:
    recent: NDArray[np.bool_] = ages[:, None] <= LAGS[:, None]
    return recent
