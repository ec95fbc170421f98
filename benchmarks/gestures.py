"""Pushes, shakes, twists and taps, for a person whom the classifiers have not met.

    python -m benchmarks.gestures DATA           scores it, leaving each person out
    python -m benchmarks.gestures DATA --write   trains the shipped weights on everyone

DATA holds `gestures/` (windows of 0.5 s, by Castro et al.), `pushes/` (by Tejwani et al.) and
`moving_arm/`. Every tap is simulated, and laid on top of those.
"""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from force_language.contacts import gestures
from force_language.contacts.gestures import KINDS, KNOWN_GRIP, NO_TORQUE, TAPS, UNKNOWN_GRIP
from force_language.samples import Samples
from force_language.training.dataset import load_dataset
from nonverbal_common.arrays import Array

RATE_HZ = 100
GRIP = np.array([0, 0, 0.2])
HIDDEN_UNITS, MEMBERS = 16, 3
FOLDS = 8
PUSH_PRIOR = 2.0
"""Pushes are this much commoner in use than in the data, and a lost push costs more."""


@dataclass(frozen=True)
class Example:
    source: str
    fold: int
    kind: str
    force: Array
    couple: Array
    """The torque about the grip."""
    lever: Array

    def wrench(self, network: str) -> Array:
        torque = self.couple + np.cross(self.lever * (network == UNKNOWN_GRIP), self.force)
        return self.force if network == NO_TORQUE else np.hstack([self.force, torque])


def windows(path: Path) -> Iterator[Example]:
    table = pd.read_csv(path)
    folds = {person: fold for fold, person in enumerate(sorted(set(table.person)))}
    for (_, person, label), rows in table.groupby(["window", "person", "label"]):
        force, torque = np.hsplit(rows[["fx", "fy", "fz", "tx", "ty", "tz"]].to_numpy(), 2)
        kind, couple = label.replace("pull", "push"), torque - np.cross(GRIP, force)
        yield Example("windows", folds[person], kind, force, couple, GRIP)


def study_pushes(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    """The study kept no torque, so a hand a few centimetres off the grip is simulated."""
    for trial in load_dataset(folder):
        couple = np.cross(rng.normal(0, 0.015, 3), trial.force)
        yield Example(
            "study",
            int(trial.participant),
            "push",
            trial.force,
            couple,
            any_lever(trial.force, rng),
        )


def any_lever(force: Array, rng: np.random.Generator) -> Array:
    """From a hand on a flange to one on a base's handle, which nobody moves with a faint force."""
    longest = np.clip(np.linalg.norm(force, axis=1).max() / 8, 0.4, 1.0)
    return any_direction(rng) * np.exp(rng.uniform(np.log(0.02), np.log(longest)))


def any_direction(rng: np.random.Generator) -> Array:
    vector = rng.normal(size=3)
    return vector / np.linalg.norm(vector)


def whole(example: Example, rng: np.random.Generator) -> Example:
    """A window made into a contact from rest to rest. A shake keeps its pace; the rest stretch."""
    wrench = np.hstack([example.force, example.couple])
    count = round(RATE_HZ * np.exp(rng.uniform(np.log(0.7), np.log(8))))
    if example.kind == "shake":
        wrench = np.pad(wrench, [(0, count - len(wrench)), (0, 0)], "reflect")
    else:
        wrench = gestures.resample(wrench, len(wrench), count)
    force, couple = np.hsplit(wrench * envelope(count, rng), 2)
    return replace(example, force=force, couple=couple)


def envelope(count: int, rng: np.random.Generator) -> Array:
    from_ends = np.minimum(np.arange(count), np.arange(count)[::-1]) / RATE_HZ
    return np.sin(np.pi / 2 * np.minimum(from_ends / rng.uniform(0.1, 0.5), 1))[:, None]


def varied(example: Example, rng: np.random.Generator) -> Example:
    """The same gesture by a weaker or stronger hand, on another robot and a noisier sensor."""
    scale = np.exp(rng.uniform(np.log(0.3), np.log(2)))
    force, couple = scale * example.force, scale * example.couple
    if example.kind == "push" and len(force) > RATE_HZ and rng.random() < 0.3:  # a gait
        size = rng.uniform(0, min(5, 0.6 * np.linalg.norm(force, axis=1).max()))
        force = force + size * oscillation(len(force), rng.uniform(1.5, 2.5), rng)
    if len(force) > RATE_HZ and rng.random() < 0.15:  # taps that were not found
        start = rng.integers(len(force) - RATE_HZ)
        force = force + np.pad(double_tap(rng)[0], [(start, len(force) - RATE_HZ - start), (0, 0)])
    if example.kind == "push" and rng.random() < 0.3:  # a tool that rings
        size = rng.uniform(0, min(4, 0.6 * np.linalg.norm(force, axis=1).max()))
        ringing = size * oscillation(len(force), rng.uniform(8, 25), rng)
        force, couple = force + ringing, couple + np.cross(rng.normal(0, 0.05, 3), ringing)
    noise = np.exp(rng.uniform(np.log(0.02), np.log(0.8)))
    return replace(
        example,
        source="varied",
        force=force + rng.normal(0, noise, force.shape),
        couple=couple + rng.normal(0, noise / 20, force.shape),
        lever=any_lever(example.force * scale, rng),
    )


def tug(rng: np.random.Generator) -> Example:
    """A short pull that frees a tool: it rattles, knocks, and leaves its weight off."""
    count, after, peak = rng.integers(30, 80), rng.integers(10, 40), rng.uniform(4, 20)
    pull = np.outer(np.linspace(0, peak, count), any_direction(rng))
    pull += rng.uniform(0, peak / 3) * oscillation(count, rng.uniform(7, 20), rng)
    fading = np.exp(-np.arange(after) / rng.uniform(4, 15))[:, None]
    knock = rng.uniform(0, 1.2) * fading * oscillation(after, rng.uniform(7, 25), rng)
    force = np.vstack([pull, peak * (knock + rng.uniform(0, 0.5) * any_direction(rng))])
    couple = np.cross(rng.normal(0, 0.03, 3), force)
    return Example("simulated", rng.integers(FOLDS), "push", force, couple, GRIP)


def oscillation(count: int, hz: float, rng: np.random.Generator) -> Array:
    phase = 2 * np.pi * (hz * np.arange(count) / RATE_HZ + rng.random())
    return np.outer(np.sin(phase), any_direction(rng))


def simulated(rng: np.random.Generator) -> Example:
    """What the real windows lack: the clean yaw of a base's handle, slow shakes, light holds."""
    kind, count = str(rng.choice(KINDS)), round(RATE_HZ * 0.4 * 12 ** rng.random())
    steady, couple = any_direction(rng) * np.ones((count, 1)), np.zeros((count, 3))
    if kind == "twist":
        couple += any_direction(rng) * (torque := np.exp(rng.uniform(np.log(0.6), np.log(8))))
        force = steady * torque * rng.uniform(0, 2) ** 2
    elif kind == "shake":
        hz = rng.uniform(max(1.5, 2.5 * RATE_HZ / count), 7)
        force = rng.uniform(6, 30) * (oscillation(count, hz, rng) + rng.uniform(0, 0.3) * steady)
    else:
        sway = rng.uniform(0, 0.3) * oscillation(count, rng.uniform(0.3, 2), rng)
        force = np.exp(rng.uniform(np.log(2), np.log(60))) * (steady + sway)
    couple += np.cross(rng.normal(0, 0.015, 3), force)
    shape = envelope(count, rng) if rng.random() < 0.7 else 1
    return Example("simulated", rng.integers(FOLDS), kind, shape * force, shape * couple, GRIP)


def moving_arm(path: Path) -> Iterator[Example]:
    for run, rows in pd.read_csv(path).groupby("run"):
        force = rows[["fx", "fy", "fz"]].to_numpy()
        yield Example("moving arm", run % FOLDS, "push", force - force[0], 0 * force, GRIP)


def double_tap(rng: np.random.Generator) -> tuple[Array, Array]:
    """One second of force, and the rows of its two peaks. Half of the structures ring."""
    t, width = np.arange(10 * RATE_HZ) / (10 * RATE_HZ), np.exp(rng.uniform(*np.log([0.015, 0.12])))
    peaks = rng.uniform(0.1, 0.11) + np.array([0, rng.uniform(max(0.12, width + 0.06), 0.5)])
    since, power = t[:, None] - peaks, rng.uniform(1, 2)
    pulses = np.cos(np.pi * np.clip(since / width, -0.5, 0.5)) ** power
    if power < 1.4 and 0.025 < width < 0.07:  # flat on top, as a fingertip that dwells
        pulses = 1.0 * (np.abs(since) < width / 2)
    after, ring = (
        np.maximum(since - width / 2, 0),
        max(rng.uniform(-1, 1), 0) * min(0.02 / width, 0.6),
    )
    pulses -= ring * np.exp(-after / 0.05) * np.sin(2 * np.pi * rng.uniform(12, 45) * after)
    heights = np.exp(rng.uniform(np.log(6), np.log(40))) * rng.uniform(0.7, 1.3, 2)
    force = np.outer(pulses @ heights, any_direction(rng))
    sampled = force[5::10] if rng.random() < 0.5 else gestures.resample(force, 10, 1)
    return sampled, peaks * RATE_HZ - 0.5


def streams(example: Example, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """A contact between rests; the same with a double tap near its peak; and the taps' rows."""
    plain = np.pad(example.force, [(RATE_HZ, RATE_HZ), (0, 0)])
    plain += rng.normal(0, rng.uniform(0.02, 0.4), plain.shape)
    if rng.random() < 0.15:  # a slow log has corners
        step = rng.integers(5, 30)
        plain = gestures.resample(plain[::step], 1, step)
    taps, rows = double_tap(rng)
    peak = np.argmax(np.linalg.norm(plain, axis=1))
    start = np.clip(peak - rng.integers(10, 50), RATE_HZ // 2, len(plain) - RATE_HZ)
    tapped = plain.copy()
    tapped[start : start + RATE_HZ] += taps
    return plain, tapped, start + rows


def tap_examples(backgrounds: list[Example], rng: np.random.Generator) -> tuple[Array, ...]:
    """Each sharp peak's features, whether it is a tap, and its fold."""
    found = []
    for example in backgrounds:
        plain, tapped, rows = streams(example, rng)
        found += [(each, 0, example.fold) for each in gestures.tap_candidates(plain).values()]
        found += [
            (each, int(abs(rows - row).min() < 3), example.fold)
            for row, each in gestures.tap_candidates(tapped).items()
            if rows[0] - 20 < row < rows[1] + 20
        ]
    return tuple(map(np.array, zip(*found, strict=True)))


def fit(features: Array, labels: Array, network: str) -> dict[str, Array]:
    """A few networks side by side, whose mean logit varies less than any one's."""
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    options = {"solver": "lbfgs", "alpha": 1, "max_iter": 250}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        models = [
            MLPClassifier(HIDDEN_UNITS, "tanh", random_state=seed, **options).fit(
                (features - mean) / scale, labels
            )
            for seed in range(1 if network == TAPS else MEMBERS)
        ]
    w1, b1 = (
        np.hstack([getattr(m, name)[0] for m in models]) for name in ("coefs_", "intercepts_")
    )
    w2 = np.vstack([model.coefs_[1] for model in models]) / len(models)
    b2 = np.mean([model.intercepts_[1] for model in models], axis=0)
    if len(b2) == 1:  # two classes share one logit
        w2, b2 = w2 * [0, 1], b2 * [0, 1]
    b2[0] += np.log(PUSH_PRIOR) * (network != TAPS)
    layers = {"w1": w1 / scale[:, None], "b1": b1 - mean / scale @ w1, "w2": w2, "b2": b2}
    return {f"{network}/{name}": np.ascontiguousarray(array) for name, array in layers.items()}


def score_kinds(examples: list[Example], weights: list[dict[str, Array]], network: str) -> None:
    rows = []
    about_grip = network == KNOWN_GRIP
    for e in examples:
        kind = gestures.classify_contact(
            e.wrench(network), about_grip=about_grip, weights=weights[e.fold]
        )
        rows.append((e.source, e.kind, kind == e.kind))
    table = pd.DataFrame(rows, columns=["", "kind", "all"])
    scores = table.pivot_table("all", "", "kind").join(table.groupby("")["all"].mean())
    print(f"Share of kinds right, {network}\n{scores.round(3).to_string(na_rep='')}\n")


def score_taps(backgrounds: list[Example], weights: list[dict[str, Array]]) -> None:
    rng, rows = np.random.default_rng(1), []
    for example in backgrounds:
        counts = []
        for force in streams(example, rng)[:2]:
            t = np.arange(len(force)) / RATE_HZ
            detector = gestures.DoubleTapDetector(weights[example.fold])
            counts.append(len(detector.feed(Samples(t, t, force))))
        rows.append((f"{example.source} {example.kind}", counts[1] == 1, counts[0] > 0))
    table = pd.DataFrame(rows, columns=["on top of", "found", "found where none is"])
    print(f"Simulated double taps\n{table.groupby('on top of').mean().round(3).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true")
    data, write = vars(parser.parse_args()).values()
    rng = np.random.default_rng(0)
    real = list(windows(data / "gestures" / "windows.csv.gz"))
    study = list(study_pushes(data / "pushes", rng))
    made = [whole(example, rng) for example in real] + [simulated(rng) for _ in range(1500)]
    made += [tug(rng) for _ in range(300)]
    examples = real + 3 * study + [varied(example, rng) for example in made + 3 * study]
    quiet = np.zeros((RATE_HZ, 3))
    backgrounds = [Example("rest", n % FOLDS, "", quiet, quiet, GRIP) for n in range(400)]
    backgrounds += [*3 * study, *made[::2], *moving_arm(data / "moving_arm" / "wrenches.csv.gz")]

    sets = {TAPS: tap_examples(backgrounds, rng)}
    usable = {KNOWN_GRIP: examples, UNKNOWN_GRIP: examples}
    usable[NO_TORQUE] = [example for example in examples if example.kind != "twist"]
    for network, chosen in usable.items():
        rows = [
            (gestures.contact_features(e.wrench(network)), KINDS.index(e.kind), e.fold)
            for e in chosen
        ]
        sets[network] = tuple(map(np.array, zip(*rows, strict=True)))

    def trained(left_out: int) -> dict[str, Array]:
        weights = {}
        for network, (features, labels, folds) in sets.items():
            weights |= fit(features[folds != left_out], labels[folds != left_out], network)
        return weights

    if write:
        save_file(trained(left_out=-1), gestures.WEIGHTS)
        return
    by_fold = [trained(fold) for fold in range(FOLDS)]
    for network, chosen in usable.items():
        score_kinds(chosen, by_fold, network)
    score_taps(backgrounds, by_fold)


if __name__ == "__main__":
    main()
