"""Training the contact filter.

In each round a worker process runs the latest weights through fresh scenes, and the network is
fitted to the truth along those runs.
"""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.torch import load_file
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from force_language.contacts import filter as net
from force_language.contacts.clock import LONGEST_STEP, Clock
from force_language.contacts.filter import UNITS, Weights
from force_language.contacts.grid import RATE_HZ, TIME, WRENCH, Cleaner, Grid
from force_language.models.trial import Trial
from force_language.recordings import RecordingSettings, open_recording
from force_language.samples import Samples
from force_language.simulation.signals import resample
from force_language.simulation.touches import trimmed
from force_language.training.filter_runs import Sources, write_runs
from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

FRAMES_PER_ROUND = 96_000
SCENE_FRAMES = (300, 600, 300, 600, 900, 1500)
"""Taken in turn: short scenes have many beginnings, and long ones have long holds."""
ROUNDS_PER_CYCLE = len(SCENE_FRAMES)
BATCH_SCENES = 12
LEARNING_RATE, FINE_TUNING_RATE = 0.003, 0.0003
SHORTEST_PUSH, SHORTEST_BACKGROUND = 0.05, 2
"""Seconds."""

Runs = dict[str, Tensor]
"""The arrays of `run_filter`, as (frames, scenes, ...)."""


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input = nn.Linear(net.FEATURES, UNITS)
        self.encoder = nn.Linear(UNITS, UNITS)
        self.lstm = nn.LSTM(UNITS, UNITS)
        self.decoder = nn.Linear(2 * UNITS, UNITS)
        self.output = nn.Linear(UNITS, net.OUTPUTS)
        with torch.no_grad():  # memories of up to 100 frames (Tallec and Ollivier, 2018)
            memory = torch.linspace(1, 100, UNITS).log() * torch.rand(UNITS)
            self.lstm.get_parameter("bias_ih_l0")[: 2 * UNITS] = torch.cat([-memory, memory])

    def forward(self, features: Tensor) -> Tensor:
        encoded = self.encoder(self.input(features).relu()).relu()
        both = torch.cat([encoded, self.lstm(encoded)[0]], dim=-1)
        outputs: Tensor = self.output(self.decoder(both).relu())
        return outputs

    def weights(self) -> Weights:
        return {name: tensor.numpy().copy() for name, tensor in self.state_dict().items()}


class _Muon:
    """Momentum, with each matrix's step made nearly orthogonal (Jordan et al., 2024).

    torch has it only from 2.9 on, in a precision that most CPUs are slow at.
    """

    def __init__(self, network: Network) -> None:
        self._momenta = {weight: torch.zeros_like(weight) for weight in network.parameters()}

    def step(self, rate: float) -> None:
        for weight, momentum in self._momenta.items():
            assert weight.grad is not None
            step = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
            step = step / (step.norm() + 1e-12)
            for _ in range(5 if step.ndim == 2 else 0):  # Newton-Schulz iterations
                gram = step.T @ step
                factor = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
                step = step.addmm(step, factor, beta=3.4445)
            weight.data.mul_(1 - 0.02 * rate).sub_(step, alpha=0.2 * rate * max(step.shape) ** 0.5)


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
    torch.manual_seed(seed)
    network = Network()
    if start is not None:
        network.load_state_dict({name: torch.tensor(array) for name, array in start.items()})
    optimizer, sources = _Muon(network), ([trimmed(push) for push in pushes], backgrounds)
    for done, runs in enumerate(_fresh_runs(network, sources, rounds, seed)):
        warm_up, decay, losses = min((done + 1) / (5 + rounds / 100), 1), 1 - done / rounds, []
        torch.set_flush_denormal(True)  # faster, but it changes all of this thread's arithmetic
        with threadpool_limits(1):  # the worker needs the other core
            for scenes in torch.arange(runs["features"].shape[1]).split(BATCH_SCENES):
                losses.append(_loss(network, {name: runs[name][:, scenes] for name in runs}))
                network.zero_grad()
                torch.autograd.backward(losses[-1])
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step(learning_rate * warm_up * decay)
        torch.set_flush_denormal(False)
        yield network.weights(), torch.stack(losses).mean().item()


def _fresh_runs(network: Network, sources: Sources, rounds: int, seed: int) -> Iterator[Runs]:
    """The worker makes the next round's runs while the caller fits this round's."""
    ignore_interrupt = signal.SIGINT, signal.SIG_IGN
    worker = ProcessPoolExecutor(1, get_context("spawn"), signal.signal, ignore_interrupt)
    with TemporaryDirectory() as folder, worker:

        def order(index: int) -> Future[Path]:
            frames = SCENE_FRAMES[index % ROUNDS_PER_CYCLE]
            shape, rng = (frames, FRAMES_PER_ROUND // frames), np.random.default_rng([seed, index])
            path = Path(folder, str(index))  # a pipe would be too slow
            return worker.submit(write_runs, path, network.weights(), shape, sources, rng)

        coming = order(0)
        for index in range(1, rounds + 1):
            path = coming.result()
            if index < rounds:
                coming = order(index)
            yield {name: part.movedim(-1, 1).contiguous() for name, part in load_file(path).items()}
            path.unlink()


_OUTPUT_WEIGHTS = torch.full((net.MIX.start,), 0.1)
_OUTPUT_WEIGHTS[net.BEGAN] = 0.2
_OUTPUT_WEIGHTS[[net.TOUCHING, net.PRESSING, net.ON_TOP]] = 1
_AXIS_WEIGHTS = torch.tensor([1, net.TORQUE_WEIGHT / 2]).repeat_interleave(3)


def _loss(network: Network, runs: Runs) -> Tensor:
    outputs, labels = network(runs["features"]), runs["labels"].float()
    mistakes = binary_cross_entropy_with_logits(
        outputs[..., : net.MIX.start], labels, _OUTPUT_WEIGHTS, reduction="none"
    )
    log_shares, touching = outputs[..., net.MIX].log_softmax(dim=-1), labels[..., net.TOUCHING]
    bias_error = (log_shares.exp()[..., None] * runs["errors"]).sum(dim=-2)
    # Taking a hand into the bias is hard to undo, while following a load late does no harm.
    bias_loss = _log_size(bias_error) * (1 + 2 * touching)
    # That has no gradient toward a level whose share is tiny, so it would never learn to undo.
    choice_loss = -0.3 * touching * (log_shares - 3 * _log_size(runs["errors"])).logsumexp(dim=-1)
    return (mistakes.sum(dim=-1) * runs["importance"] + bias_loss + choice_loss).mean()


def _log_size(wrench: Tensor) -> Tensor:
    return (wrench.square() @ _AXIS_WEIGHTS**2 + 0.01).sqrt().log1p()
