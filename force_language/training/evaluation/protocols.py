"""How a data set is split: the paper's three experiments, and one person left out at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from force_language.models.trial import Trial
from nonverbal_common.errors import NonverbalError

RANDOM_SPLITS = 30
HELD_OUT: dict[str, Callable[[Trial], str]] = {
    "modifier": lambda trial: trial.phrase.modifier,
    "direction": lambda trial: trial.phrase.direction,
    "participant": lambda trial: trial.participant,
}
PROTOCOLS = ("random", *HELD_OUT)


@dataclass(frozen=True, eq=False)
class Fold:
    protocol: str
    name: str
    train: tuple[Trial, ...]
    test: tuple[Trial, ...]


def folds(trials: Sequence[Trial], protocol: str) -> list[Fold]:
    if protocol not in PROTOCOLS:
        raise NonverbalError(
            f"there is no protocol {protocol!r:.60}; choose from {', '.join(PROTOCOLS)}"
        )
    found = _random(trials) if protocol == "random" else _held_out(trials, protocol)
    if len(found) < 2:
        needed = "trials" if protocol == "random" else f"different {protocol}s"
        raise NonverbalError(f"the {protocol} protocol needs at least two {needed}")
    return found


def _random(trials: Sequence[Trial]) -> list[Fold]:
    from sklearn.model_selection import train_test_split

    seeds = range(RANDOM_SPLITS if len(trials) > 1 else 0)
    splits = [train_test_split(trials, train_size=0.9, random_state=seed) for seed in seeds]
    return [Fold("random", str(i), tuple(a), tuple(b)) for i, (a, b) in enumerate(splits)]


def _held_out(trials: Sequence[Trial], protocol: str) -> list[Fold]:
    group = HELD_OUT[protocol]
    return [
        Fold(
            protocol,
            name,
            train=tuple(trial for trial in trials if group(trial) != name),
            test=tuple(trial for trial in trials if group(trial) == name),
        )
        for name in sorted({group(trial) for trial in trials} - {""})
    ]
