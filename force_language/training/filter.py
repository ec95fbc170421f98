"""Training the contact filter on simulated scenes.

The filter's features depend on its own estimate of the bias. So each round first runs the filter as
a robot would, on fresh scenes, and then fits the network to the truth along those runs.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from force_language.contacts import filter as net
from force_language.contacts.clock import LONGEST_STEP, Clock
from force_language.contacts.filter import BINS_PER_FRAME, LAGS, UNITS, ContactFilter, Weights
from force_language.contacts.grid import RATE_HZ, TIME, WRENCH, Cleaner, Grid
from force_language.models.trial import Trial
from force_language.recordings import RecordingSettings, open_recording
from force_language.samples import Samples
from force_language.simulation.scenes import Scene
from force_language.simulation.signals import resample
from force_language.simulation.touches import trimmed
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

FRAMES_PER_ROUND = 96_000
SCENE_FRAMES = (300, 600, 300, 600, 300, 600, 1500)
"""Taken in turn: short scenes have many beginnings, and long ones have long holds."""
ROUNDS_PER_CYCLE = len(SCENE_FRAMES)
BATCHES_PER_ROUND = 16
PASSES_PER_ROUND = 2
LEARNING_RATE, FINE_TUNING_RATE = 0.003, 0.0005
PRESSING_FORCE, PRESSING_TORQUE = 0.7, 0.2
SHORTEST_PUSH, SHORTEST_BACKGROUND = 0.05, 2
"""Seconds."""
LETTING_GO_WEIGHT = 2.5
"""Taking a release for a push is the worst mistake, so such frames count this much more."""


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Linear(net.FEATURES, UNITS)
        self.lstm = nn.LSTM(UNITS, UNITS)
        self.decoder = nn.Linear(2 * UNITS, UNITS)
        self.output = nn.Linear(UNITS, net.OUTPUTS)
        with torch.no_grad():  # memories of up to 100 frames (Tallec and Ollivier, 2018)
            memory = torch.linspace(1, 100, UNITS).log() * torch.rand(UNITS)
            self.lstm.get_parameter("bias_ih_l0")[: 2 * UNITS] = torch.cat([-memory, memory])

    def forward(self, features: Tensor) -> Tensor:
        encoded = self.encoder(features).relu()
        both = torch.cat([encoded, self.lstm(encoded)[0]], dim=-1)
        outputs: Tensor = self.output(self.decoder(both).relu())
        return outputs

    def weights(self) -> Weights:
        return {name: tensor.numpy().copy() for name, tensor in self.state_dict().items()}


class _Muon:
    """Momentum, with each matrix's step made orthogonal (Jordan et al., 2024).

    torch has it only from 2.9 on, in a precision that most CPUs are slow at.
    """

    def __init__(self, network: Network) -> None:
        self._momenta = {weight: torch.zeros_like(weight) for weight in network.parameters()}

    def step(self, rate: float) -> None:
        for weight, momentum in self._momenta.items():
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 0.05)
            step = torch.atleast_2d(weight.grad.lerp(momentum, 0.95))
            left, _, right = torch.linalg.svd(step, full_matrices=False)
            step = (left @ right).reshape(weight.shape) * 0.2 * max(weight.shape) ** 0.5
            weight.data.mul_(1 - 0.02 * rate).sub_(step, alpha=rate)


class Runs(NamedTuple):
    """Each is (frames, scenes, ...)."""

    features: Tensor
    level_errors: Tensor
    """Each of the filter's levels less the true bias."""
    labels: Tensor
    importance: Tensor


def push_of(trial: Trial) -> Array:
    """Its force at 100 Hz."""
    force = resample(trial.force, np.arange(0, len(trial.force) - 1, trial.rate_hz / RATE_HZ))
    if not force.sum(axis=0).any() or len(trimmed(force)) < SHORTEST_PUSH * RATE_HZ:
        raise NonverbalError(f"trial {trial.trial_id!r:.60} holds no push of {SHORTEST_PUSH} s")
    return force


def read_background(path: Path, settings: RecordingSettings) -> list[Array]:
    """The wrench at 100 Hz, for each unbroken stretch of a recording."""
    samples = Samples.join(list(open_recording(path, settings)))
    table = Cleaner().tabulate(samples, Clock().times(samples.stamp, samples.received), False)
    parts = np.split(table, np.flatnonzero(np.diff(table[TIME]) > LONGEST_STEP) + 1, axis=1)
    runs = [Grid(part[TIME, 0]).add(part)[WRENCH].T for part in parts if part.size]
    if not (runs := [run for run in runs if len(run) >= SHORTEST_BACKGROUND * RATE_HZ]):
        raise NonverbalError(f"{path} holds no {SHORTEST_BACKGROUND} s of unbroken readings")
    return runs


def train(
    pushes: Sequence[Array],
    backgrounds: Sequence[Array],
    rounds: int,
    *,
    start: Weights | None = None,
    learning_rate: float = LEARNING_RATE,
    seed: int = 0,
) -> Iterator[tuple[Weights, float]]:
    """The weights and the loss after each round.

    `pushes` are (n, 3) forces and `backgrounds` (n, 6) untouched wrenches, all at 100 Hz.
    """
    rng, pushes = np.random.default_rng(seed), [trimmed(push) for push in pushes]
    torch.manual_seed(seed)
    network = Network()
    if start is not None:
        network.load_state_dict({name: torch.tensor(array) for name, array in start.items()})
    optimizer = _Muon(network)
    for done in range(rounds):
        warm_up, decay = min((done + 1) / 5, 1), 1 - done / rounds
        frames = SCENE_FRAMES[done % ROUNDS_PER_CYCLE]
        count = FRAMES_PER_ROUND // frames
        scenes = [Scene(rng, frames * BINS_PER_FRAME, pushes, backgrounds) for _ in range(count)]
        runs, losses = run_filter(network.weights(), scenes), []
        torch.set_flush_denormal(True)  # faster, but it changes all of this thread's arithmetic
        for _ in range(PASSES_PER_ROUND):
            for batch in torch.randperm(count).chunk(min(BATCHES_PER_ROUND, count // 12)):
                loss = _loss(network, Runs(*(part[:, batch] for part in runs)))
                network.zero_grad()
                torch.autograd.backward(loss)
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step(learning_rate * warm_up * decay)
                losses.append(loss.item())
        torch.set_flush_denormal(False)
        yield network.weights(), float(np.mean(losses))


def run_filter(weights: Weights, scenes: Sequence[Scene]) -> Runs:
    def framed(name: str) -> Any:
        """(frames, scenes, bins, ...)"""
        arrays = [getattr(scene, name) for scene in scenes]
        return np.stack([a.reshape(-1, BINS_PER_FRAME, *a.shape[1:]) for a in arrays], axis=1)

    readings, bias, human = framed("reading"), framed("bias")[:, :, -1], framed("human")
    contact_filter = ContactFilter(weights, readings[0].mean(axis=1))
    features = np.empty((*bias.shape[:2], net.FEATURES), np.float32)
    errors = np.empty((*bias.shape[:2], net.LEVELS, 6), np.float32)
    for index, frame in enumerate(readings):
        features[index] = contact_filter.observe(frame)
        errors[index] = contact_filter.levels - bias[index, :, None]
        contact_filter.update_bias(contact_filter.infer(features[index]))
    errors[..., 3:] *= net.TORQUE_WEIGHT / 2

    least = np.repeat([PRESSING_FORCE, PRESSING_TORQUE], 3)
    pressing = (human[:, :, 2:] ** 2 @ least**-2.0 > 1).any(axis=2)
    flags = [pressing, framed("on_top")[:, :, -1], framed("loaded")[:, :, -1]]
    touching, doubtful, onset = (framed(n).any(axis=2) for n in ("touching", "doubtful", "onset"))
    touched = _within_lags(touching & ~doubtful) | touching[..., None]
    labels = np.concatenate([touched, _within_lags(onset), np.stack(flags, axis=-1)], axis=-1)
    importance = np.where(framed("letting_go")[:, :, 0], LETTING_GO_WEIGHT, 1)
    parts = (features, errors, labels, importance)
    return Runs(*(torch.as_tensor(part, dtype=torch.float32) for part in parts))


def _within_lags(events: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each frame and lag, whether there was an event that recently."""
    frames = np.arange(len(events))[:, None]
    latest = np.maximum.accumulate(np.where(events, frames, -LAGS[-1] - 1))
    recent: NDArray[np.bool_] = (frames - latest)[..., None] <= LAGS
    return recent


_OUTPUT_WEIGHTS = torch.full((net.MIX.start,), 0.1)
_OUTPUT_WEIGHTS[net.BEGAN] = 0.2
_OUTPUT_WEIGHTS[[net.TOUCHING, net.PRESSING, net.ON_TOP, net.LOADED]] = torch.tensor([1, 1, 1, 0.2])


def _loss(network: Network, runs: Runs) -> Tensor:
    outputs = network(runs.features)
    mistakes = binary_cross_entropy_with_logits(
        outputs[..., : net.MIX.start], runs.labels, reduction="none"
    )
    shares = outputs[..., net.MIX].softmax(dim=-1)
    bias_error = (shares[..., None] * runs.level_errors).sum(dim=-2)
    newtons = (bias_error.square().sum(dim=-1) + 0.01).sqrt()
    # Taking a hand into the bias is hard to undo, while following a load late does no harm.
    bias_loss = newtons.log1p() * (1 + 2 * runs.labels[..., net.TOUCHING])
    return ((mistakes @ _OUTPUT_WEIGHTS) * runs.importance + bias_loss).mean()
