"""The pipeline through Python: in bulk as `describe` feeds it, and in sips as the node does."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.speed.row import Row, median_ms
from force_language import load_model
from force_language.models.translator import Translator
from force_language.pipeline import Pipeline
from force_language.samples import Samples
from force_language.simulation.streams import random_phrases, simulate_stream


def run(model: Translator, parts: list[Samples]) -> None:
    pipeline = Pipeline(model)
    for part in parts:
        pipeline.feed(part)


def measure(folder: Path) -> Iterator[Row]:
    model = load_model()
    samples = simulate_stream(random_phrases(120), rate_hz=1000, noise=0.25).samples
    bulk = 1000 * median_ms(partial(run, model, list(samples.chunks(50_000)))) / len(samples)
    yield Row("phrases from ten minutes at 1 kHz", "Python", bulk, "us a sample")

    sips = list(samples[:100_000].chunks(20))
    each = 1000 * median_ms(partial(run, model, sips)) / len(sips)
    yield Row("phrases from batches of 20 samples", "Python", each, "us a batch")
