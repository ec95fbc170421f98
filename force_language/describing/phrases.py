"""The phrases in a recording, as they are found."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from force_language.describing.settings import DescribeSettings
from force_language.models.translator import load_model
from force_language.pipeline import Pipeline, Utterance
from force_language.recordings import open_recording
from force_language.recordings.frames import NoTransform, Transforms
from force_language.recordings.topics import force_topic, nearest_topic
from force_language.samples import Samples
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError

if TYPE_CHECKING:
    from force_language.describing.plot import RecordingPlot

ODOMETRY_LEAD = 0.25  # s of odometry beyond the forces, which filtered odometry trails
PIECE = 5.0  # s of forces fed at once, well within the odometry that the detector remembers
WORTH_A_WARNING = 0.5  # s

log = logging.getLogger(__name__)


def describe_recording(path: Path, settings: DescribeSettings | None = None) -> Iterator[Utterance]:
    """A damaged recording gives the phrases before the damage, and then its error."""
    return RecordingDescriber(path, settings or DescribeSettings()).utterances()


class RecordingDescriber:
    """One pass over a recording. Samples that tf cannot place are left out, with a warning."""

    def __init__(self, path: Path, settings: DescribeSettings) -> None:
        self._bag = Bag(path) if is_bag(path) else None
        self.origin = math.nan
        """When the first sample was received. Times count from it."""
        self._path, self._settings = path, settings
        self._transforms = Transforms()
        self._pipeline = Pipeline(
            load_model(settings.model, settings.person), settings, self._transforms
        )
        self._late: float | None = None
        """Seconds from the first sample to the first that had a transform."""

    def utterances(self, plot: "RecordingPlot | None" = None) -> Iterator[Utterance]:
        """In the order of their starts. The plot is given them and the samples."""
        taps: list[Utterance] = []  # found before the push around them is over
        try:
            for utterance in self._as_found(plot):
                found, late = utterance.contact, self._late or 0.0
                moved = replace(found, start=found.start + late, end=found.end + late)
                taps.append(replace(utterance, contact=moved))
                if plot:
                    plot.add_phrase(taps[-1])
                if utterance.description.kind != "double tap":
                    yield from sorted(taps, key=lambda each: each.contact.start)
                    taps = []
        except NonverbalError:
            yield from taps
            raise
        yield from taps

    def messages(self, types: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, float, Any]]:
        """The name, time and message on each of these topics of the force sensor's robot."""
        if self._bag is None:
            return
        force, names = force_topic(self._bag, self._settings.topic), {}
        for name, wanted in types.items():
            topics = [topic for topic, kind in self._bag.topics.items() if kind in wanted]
            if name and (topic := nearest_topic(name, topics, force)) not in (None, force):
                names[str(topic)] = name
        with suppress(NonverbalError):  # the forces meet the same damage, in their turn
            for each in self._bag.messages(list(names)) if names else ():
                try:
                    if each.topic in names:
                        yield names[each.topic], each.time, self._bag.decode(each)
                except NonverbalError as error:
                    log.warning(f"{error}. The rest of {names.pop(each.topic)} is left out")

    def _as_found(self, plot: "RecordingPlot | None") -> Iterator[Utterance]:
        pipeline, skipped, problem = self._pipeline, 0.0, "no recent transform"
        try:
            for samples in self._with_odometry():
                if math.isnan(self.origin):
                    self.origin = float(samples.received[0])
                try:
                    said, placed = pipeline.feed(samples), pipeline.reframed
                except NoTransform as error:
                    said, placed, problem = [], samples[:0], str(error)
                skipped += np.ptp(samples.received) * (1 - len(placed) / len(samples))
                if len(placed) and self._late is None:
                    self._late = max(float(placed.received[0]) - self.origin, 0.0)
                if len(placed) and plot:
                    plot.add_samples(placed, self._late or 0.0)
                yield from said
        except NonverbalError:
            yield from pipeline.finish()
            raise
        yield from pipeline.finish()
        if self._late is None:
            advice = "Without tf, give the sensor's --rotation ROLL,PITCH,YAW"
            raise NonverbalError(f"{self._path}: {problem}. {advice}")
        if (health := pipeline.detector.health).dropped == health.samples:
            raise NonverbalError(
                f"{self._path} holds no usable force: every sample is empty, NaN or absurd"
            )
        if skipped > WORTH_A_WARNING:
            log.warning(f"{self._path}: {skipped:.1f} s of forces were skipped: {problem}")

    def _with_odometry(self) -> Iterator[Samples]:
        """The samples in pieces. Before each, the pipeline is fed the odometry up to its end."""
        settings = self._settings
        odometry = self.messages({settings.odometry_topic: ("nav_msgs/msg/Odometry",)})
        waiting = next(odometry, None)
        tf = self._transforms if settings.frame and not settings.rotation else None
        for samples in open_recording(self._bag or self._path, settings, tf):
            cuts = np.flatnonzero(np.diff(samples.received // PIECE)) + 1
            for start, end in pairwise([0, *(cuts if waiting else ()), len(samples)]):
                until = samples.received[end - 1] + ODOMETRY_LEAD
                while waiting and waiting[1] <= until:
                    self._pipeline.feed_odometry(*waiting[1:])
                    waiting = next(odometry, None)
                yield samples[start:end]
