"""Training and scoring every fold, in parallel. Each result is stored as soon as it is known."""

import contextlib
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed

from force_language.models.registry import MODELS, model_class
from force_language.models.trial import Trial
from force_language.training.evaluation.metrics import Scores, score
from force_language.training.evaluation.protocols import Fold, folds
from nonverbal_common.documents import Document
from nonverbal_common.errors import NonverbalError
from nonverbal_common.processes import follow_parent

PACKAGE = Path(__file__).parents[2]
SHARED_SOURCES = (
    "vocabulary.py",
    "language/embeddings.py",
    "language/embeddings.safetensors",
    "models/trial.py",
    "training/evaluation/metrics.py",
    "training/evaluation/protocols.py",
)


class FoldResult(Document):
    FORMAT = "nonverbal_hri fold result"

    model: str
    protocol: str
    fold: str
    scores: Scores


@dataclass(frozen=True)
class Job:
    model: str
    fold: Fold
    seed: int
    path: Path

    def stored(self) -> FoldResult | None:
        with contextlib.suppress(NonverbalError):
            return FoldResult.load(self.path)
        return None

    def run(self) -> FoldResult:
        fold = self.fold
        scores = score(model_class(self.model).fit(fold.train, self.seed), fold.test)
        result = FoldResult(model=self.model, protocol=fold.protocol, fold=fold.name, scores=scores)
        result.save(self.path)
        return result


def plan(
    trials: Sequence[Trial], models: Sequence[str], protocols: Sequence[str], folder: Path
) -> list[Job]:
    """One job for each model and fold. Every model gets the same folds."""
    splits = [(i, fold) for name in protocols for i, fold in enumerate(folds(trials, name))]
    homes = {model: folder / f"{model}-{fingerprint(model, trials)}" for model in models}
    return [
        Job(model, fold, seed=i, path=homes[model] / f"{fold.protocol}-{i}.json")
        for model in models
        for i, fold in splits
    ]


def run(jobs: Sequence[Job], workers: int) -> Iterator[FoldResult]:
    """The stored results first, then the others as they finish."""
    stored = [job.stored() for job in jobs]
    yield from filter(None, stored)
    missing = [delayed(job.run)() for job, result in zip(jobs, stored, strict=True) if not result]
    yield from Parallel(
        workers,
        return_as="generator_unordered",
        max_nbytes=None,
        initializer=follow_parent,  # or a killed run's workers would keep the GPU's memory
        initargs=(os.getpid(),),
    )(missing)


def fingerprint(model: str, trials: Sequence[Trial]) -> str:
    """A hash of the trials, the model's folder and the scoring, so no stale result is reused."""
    digest = hashlib.sha256(MODELS[model].encode())
    for trial in trials:
        digest.update(repr((trial.participant, trial.phrase, trial.rate_hz)).encode())
        digest.update(trial.force.tobytes())
    folder = PACKAGE.joinpath(*MODELS[model].partition(":")[0].split(".")[1:-1])
    for path in [*sorted(folder.rglob("*.py")), *(PACKAGE / name for name in SHARED_SOURCES)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]
