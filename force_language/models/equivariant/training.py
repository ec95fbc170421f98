"""Train the autoencoder in torch, and find how far to trust it with people it has not met."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import torch

from force_language.models.equivariant.batch import CURVE_BASIS, Batch
from force_language.models.equivariant.network import Network, Tensor, blurred, confused
from force_language.models.equivariant.objective import constants, loss, network_of, priors
from force_language.models.trial import Trial
from nonverbal_common.arrays import Array

ITERATIONS = 300
LEAST_PEOPLE, INNER_FOLDS, INNER_ITERATIONS = 3, 8, 30
ONLY_FOR_TRAINING = ("whitening", "mixing", "quirks", "people")


@contextmanager
def _one_thread() -> Iterator[None]:
    """The tensors are small: more threads gain nothing, and on a busy computer they lose much."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def train(
    trials: Sequence[Trial], modifiers: Sequence[str], language: Mapping[str, Array]
) -> dict[str, Array]:
    """The network's weights, those of `language` among them. Nothing here is random.

    `modifiers` starts with no modifier, and each array of `language` has a row for each.
    """
    batch = Batch.of(trials, modifiers)
    given = {name: torch.tensor(array) for name, array in language.items()}
    weights = {**_optimised(batch, given, ITERATIONS).w, **_doubts(batch, given)}
    kept = {name: w.numpy() for name, w in weights.items() if name not in ONLY_FOR_TRAINING}
    return kept | {"basis": CURVE_BASIS}


def _optimised(batch: Batch, given: dict[str, Tensor], iterations: int) -> Network:
    modifiers = len(given["meanings"])
    fixed, prior = given | constants(batch, modifiers), priors(batch, modifiers)
    # Each weight is its prior mean plus so many standard deviations, which puts all on one scale.
    sizes = [mean.numel() for mean, _ in prior.values()]
    deviations = torch.zeros(sum(sizes), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [deviations], max_iter=iterations, history_size=20, line_search_fn="strong_wolfe"
    )

    def network() -> Network:
        parts = zip(prior.items(), deviations.split(sizes), strict=True)
        return network_of(fixed | {name: m + sd * d.view(m.shape) for (name, (m, sd)), d in parts})

    def step() -> Tensor:
        optimiser.zero_grad()
        total = loss(network(), batch) + deviations.square().sum() / 2
        total.backward()
        return total

    optimiser.step(step)
    with torch.no_grad():
        return network()


def _doubts(batch: Batch, given: dict[str, Tensor]) -> dict[str, Tensor]:
    """How far to lower the modifier's confidence, found on people who are left out of training.

    Each share is the one that best tells when the chosen word is right. A data set of too few
    people leaves out pushes instead.
    """
    shares = torch.linspace(0.01, 0.99, 99, dtype=torch.float64)
    ways = {"lapse": blurred, "confusion": confused}
    # One right and one wrong guess, which decide only where there is next to nothing to go on.
    fits = {name: (shares * (1 - shares)).log() for name in ways}
    by_person = batch.person.max() + 1 >= LEAST_PEOPLE
    fold = (batch.person if by_person else torch.arange(len(batch.person))) % INNER_FOLDS
    for left_out in fold.unique() if len(fold) > 1 else ():
        net = _optimised(batch.where(fold != left_out), given, INNER_ITERATIONS)
        test = batch.where(fold == left_out)
        words = net.words(net.w["centres"], net.w["between_people"])
        raw = net.decode_modifier(net.encode_force(test.sizes, test.impulses).manner, words).exp()
        said = net.choose_modifier(raw)
        for name, lowered in ways.items():
            stated = lowered(raw, shares[:, None, None])[:, torch.arange(len(said)), said]
            fits[name] += torch.where(said == test.modifier, stated, 1 - stated).log().sum(1)
    return {name: shares[fit.argmax()] for name, fit in fits.items()}
