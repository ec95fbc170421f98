"""What a fold's result depends on, as a hash, so that a stale result is never reused."""

import ast
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from force_language.models.registry import MODELS
from force_language.models.trial import Trial

ROOT = Path(__file__).parents[3]
SCORING = (
    "force_language.training.evaluation.metrics",
    "force_language.training.evaluation.protocols",
)


def fingerprint(model: str, trials: Sequence[Trial]) -> str:
    """Covers the trials, and the code and tables that the model and its scoring import."""
    digest = hashlib.sha256(MODELS[model].encode())
    for trial in trials:
        digest.update(repr((trial.participant, trial.phrase, trial.rate_hz)).encode())
        digest.update(trial.force.tobytes())
    sources = _sources([MODELS[model].partition(":")[0], *SCORING])
    tables = {table for source in sources for table in source.parent.glob("*.safetensors")}
    for path in sorted(sources | tables):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:20]


def _sources(modules: list[str]) -> set[Path]:
    found = set()
    while modules:
        place = ROOT.joinpath(*modules.pop().split("."))
        for path in (place.with_suffix(".py"), place / "__init__.py"):
            if path not in found and path.is_file():
                found.add(path)
                modules += [name for name in _imports(path) if name.startswith("force_language.")]
    return found


def _imports(path: Path) -> Iterator[str]:
    package = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else ()
            module = ".".join(filter(None, (*parents, node.module)))
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))
