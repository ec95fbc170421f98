"""The phrases in a recording, as they are found."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from force_language.describing.own_motion import OwnMotion
from force_language.describing.settings import DescribeSettings
from force_language.frames import NoTransform, Reframer, Transforms
from force_language.pipeline import Pipeline, Utterance
from force_language.recordings import open_recording
from force_language.samples import Samples
from force_language.translator import load_model
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError

WORTH_A_WARNING_S = 0.5

log = logging.getLogger(__name__)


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
    stream = _Turned(path, source, settings)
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


class _Turned:
    """The samples in the frame that words refer to, without those that tf cannot place."""

    def __init__(self, path: Path, source: Path | Bag, settings: DescribeSettings) -> None:
        self.late = 0.0
        """Seconds from the recording's first sample to the first that had a transform."""
        transforms = Transforms()
        through_tf = settings.frame and not settings.rotation
        self._path = path
        self._reframer = Reframer(settings, transforms)
        self._recorded = open_recording(source, settings, transforms if through_tf else None)

    def __iter__(self) -> Iterator[Samples]:
        first, started, lost, problem = None, False, 0.0, "no recent transform"
        for recorded in self._recorded:
            first = recorded.received[0] if first is None else first
            try:
                samples = self._reframer.apply(recorded)
            except NoTransform as error:
                samples, problem = recorded[:0], str(error)
            if len(samples) < len(recorded):
                span = recorded.received[-1] - recorded.received[0]
                lost += span * (1 - len(samples) / len(recorded))
            if len(samples):
                if not started and samples.received[0] > first:
                    self.late = float(samples.received[0] - first)
                started = True
                yield samples
        if not started:
            raise NonverbalError(
                f"{self._path}: {problem}. Without tf, give the sensor's --rotation ROLL,PITCH,YAW"
            )
        if lost > WORTH_A_WARNING_S:
            log.warning(f"{self._path}: {lost:.1f} s of forces were skipped: {problem}")
