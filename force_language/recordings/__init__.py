"""Recorded forces, from any bag or table, as a stream of `Samples`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from force_language.recordings.bag import bag_samples
from force_language.recordings.frames import Transforms
from force_language.recordings.settings import RecordingSettings
from force_language.recordings.table import table_samples
from force_language.samples import Samples
from nonverbal_common.bags import Bag, is_bag
from nonverbal_common.errors import NonverbalError

__all__ = ["RecordingSettings", "open_recording"]


def open_recording(
    source: Path | Bag,
    settings: RecordingSettings | None = None,
    transforms: Transforms | None = None,
) -> Iterator[Samples]:
    """Stretches of the recording, none empty. A bag's tf goes into `transforms` ahead of each."""
    settings = settings or RecordingSettings()
    if isinstance(source, Path) and is_bag(source):
        source = Bag(source)
    if isinstance(source, Bag):
        path, stretches = source.path, bag_samples(source, settings, transforms)
    else:
        path, stretches = source, table_samples(source, settings)
    count = 0
    for samples in filter(len, stretches):
        if settings.rate:
            times = np.arange(count, count + len(samples)) / settings.rate
            received = samples.received if isinstance(source, Bag) else times
            samples = replace(samples, stamp=times, received=received)
        if settings.scale not in (0, 1):
            # A sensor's counts of torque have a scale of their own, which is not known.
            samples = replace(samples, force=samples.force * settings.scale, torque=None)
        count += len(samples)
        yield samples
    if not count:
        raise NonverbalError(f"{path} holds no force samples")
