"""Recorded forces, from any bag or table, as a stream of `Samples`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from force_language.recordings.frames import Transforms
from force_language.recordings.settings import RecordingSettings
from force_language.recordings.table import table_samples
from force_language.recordings.topics import force_topic, tf_topics
from force_language.recordings.wrenches import decode_wrenches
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
        path, stretches = source.path, _bag_samples(source, settings, transforms)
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


def _bag_samples(
    bag: Bag, settings: RecordingSettings, transforms: Transforms | None
) -> Iterator[Samples]:
    if settings.columns or settings.time_column:
        raise NonverbalError(f"{bag.path} is a bag, which has no columns: choose with --topic")
    topic = force_topic(bag, settings.topic)
    tf = [] if transforms is None else tf_topics(bag, topic)
    for stretch in bag.batches([topic, *tf]):
        if transforms:
            for name in tf:
                times, data = stretch[name]
                transforms.add(data, times, name.endswith("static"), bag.channels[name].encoding)
        times, data = stretch[topic]
        yield from decode_wrenches(data, bag.topics[topic], times, bag.channels[topic].encoding)
