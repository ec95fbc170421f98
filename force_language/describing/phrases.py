"""The phrases in a recording, as they are found."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from force_language.describing.own_motion import OwnMotion
from force_language.describing.settings import DescribeSettings
from force_language.describing.turning import TurnedRecording
from force_language.models.translator import load_model
from force_language.pipeline import Pipeline, Utterance
from force_language.samples import Samples
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError


def describe_recording(
    path: Path,
    settings: DescribeSettings | None = None,
    watch: Callable[[Samples, float], None] | None = None,
) -> Iterator[Utterance]:
    """A damaged recording gives the phrases before the damage, and then its error.

    `watch` sees what the pipeline is fed, with the seconds that were skipped before the first.
    """
    settings = settings or DescribeSettings()
    source = Bag(path) if is_bag(path) else path
    pipeline = Pipeline(load_model(settings.model, settings.person), settings)
    stream = TurnedRecording(path, source, settings)
    motion = OwnMotion(source, settings, pipeline.detector)
    try:
        for samples in stream:
            if watch:
                watch(samples, stream.late)
            for piece in motion.interleaved(samples):
                yield from _later(pipeline.feed(piece), stream.late)
    except NonverbalError:
        yield from _later(pipeline.finish(), stream.late)
        raise
    yield from _later(pipeline.finish(), stream.late)
    if (health := pipeline.detector.health).dropped == health.samples:
        raise NonverbalError(f"{path} holds no usable force: every sample is empty, NaN or absurd")


def _later(utterances: list[Utterance], seconds: float) -> Iterator[Utterance]:
    for utterance in utterances:
        found = utterance.contact
        contact = replace(found, start=found.start + seconds, end=found.end + seconds)
        yield replace(utterance, contact=contact)
