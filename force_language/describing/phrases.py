"""The phrases in a recording, as they are found."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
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

    def __init__(
        self, path: Path, settings: DescribeSettings, plot: "RecordingPlot | None" = None
    ) -> None:
        self._path, self._settings, self.plot = path, settings, plot
        self.contacts = 0
        self._bag = Bag(path) if is_bag(path) else None
        transforms, model = Transforms(), load_model(settings.model, settings.person)
        self._pipeline = Pipeline(model, settings, transforms)
        uses_tf = settings.frame and not settings.rotation
        stretches = open_recording(self._bag or path, settings, transforms if uses_tf else None)
        first = next(stretches)
        self._stretches = chain([first], stretches)
        self.origin = float(first.received[0])
        """When the first sample was received. Times count from it."""
        self._late: float | None = None
        """Seconds from the first sample to the first that had a transform."""
        self._skipped, self._tf_problem = 0.0, "no recent transform"

    def utterances(self) -> Iterator[Utterance]:
        """In the order of their starts. The plot is given them and the samples."""
        held: list[Utterance] = []  # a double tap is found before the push around it is over
        try:
            for samples in self._with_odometry():
                held += self._feed(samples)
                if held and held[-1].description.kind != "double tap":
                    yield from self._in_order(held)
                    held = []
        except NonverbalError:
            yield from self._in_order(held + self._pipeline.finish())
            raise
        yield from self._in_order(held + self._pipeline.finish())
        self._report_losses()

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

    def _feed(self, samples: Samples) -> list[Utterance]:
        try:
            said, placed = self._pipeline.feed(samples), self._pipeline.reframed
        except NoTransform as error:
            said, placed, self._tf_problem = [], samples[:0], str(error)
        self._skipped += np.ptp(samples.received) * (1 - len(placed) / len(samples))
        if len(placed):
            if self._late is None:
                self._late = max(float(placed.received[0]) - self.origin, 0.0)
            if self.plot:
                self.plot.add_samples(placed, self._late)
        return said

    def _in_order(self, utterances: list[Utterance]) -> Iterator[Utterance]:
        for each in sorted(utterances, key=lambda each: each.contact.start):
            start, end = (t + (self._late or 0.0) for t in (each.contact.start, each.contact.end))
            moved = replace(each, contact=replace(each.contact, start=start, end=end))
            self.contacts += 1
            if self.plot:
                self.plot.add_phrase(moved)
            yield moved

    def _report_losses(self) -> None:
        path, health = self._path, self._pipeline.detector.health
        if self._late is None:
            advice = "Without tf, give the sensor's --rotation ROLL,PITCH,YAW"
            raise NonverbalError(f"{path}: {self._tf_problem}. {advice}")
        if health.dropped == health.samples:
            raise NonverbalError(
                f"{path} holds no usable force: every sample is empty, NaN or absurd"
            )
        if self._skipped > WORTH_A_WARNING:
            log.warning(f"{path}: {self._skipped:.1f} s of forces were skipped: {self._tf_problem}")

    def _with_odometry(self) -> Iterator[Samples]:
        """The samples in pieces. Before each, the pipeline is fed the odometry up to its end."""
        odometry = self.messages({self._settings.odometry_topic: ("nav_msgs/msg/Odometry",)})
        waiting = next(odometry, None)
        for samples in self._stretches:
            cuts = np.flatnonzero(np.diff(samples.received // PIECE)) + 1
            for start, end in pairwise([0, *(cuts if waiting else ()), len(samples)]):
                until = samples.received[end - 1] + ODOMETRY_LEAD
                while waiting and waiting[1] <= until:
                    self._pipeline.feed_odometry(*waiting[1:])
                    waiting = next(odometry, None)
                yield samples[start:end]
