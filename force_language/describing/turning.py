"""A recording's samples in the frame that words refer to."""

import logging
from collections.abc import Iterator
from pathlib import Path

from force_language.describing.settings import DescribeSettings
from force_language.recordings import open_recording
from force_language.recordings.frames import NoTransform, Reframer, Transforms
from force_language.samples import Samples
from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError

WORTH_A_WARNING_S = 0.5

log = logging.getLogger(__name__)


class TurnedRecording:
    """Samples that tf cannot place are left out, with a warning; if all are, it is an error."""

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
