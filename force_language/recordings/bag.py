"""The forces in a bag."""

import re
from collections.abc import Collection, Iterator

from force_language.recordings.frames import Transforms
from force_language.recordings.settings import RecordingSettings
from force_language.recordings.topics import matching_topics, nearest_topic
from force_language.recordings.wrenches import FORCE_TYPES, decode_wrenches
from force_language.samples import Samples
from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError

# Velocities, angles and magnetic fields are sent as Vector3Stamped too.
FORCE_NAME = re.compile(r"force|wrench|load|(\b|_)fts?(\b|_)", re.IGNORECASE)
OWN_OUTPUTS = ("human_wrench", "wrench_command", "wrench_reference")


def bag_samples(
    bag: Bag, settings: RecordingSettings, transforms: Transforms | None
) -> Iterator[Samples]:
    if settings.columns or settings.time_column:
        raise NonverbalError(f"{bag.path} is a bag, which has no columns: choose with --topic")
    topic = force_topic(bag, settings.topic)
    tf = [] if transforms is None else _tf_topics(bag, topic)
    for stretch in bag.batches([topic, *tf]):
        if transforms:
            for name in tf:
                times, data = stretch[name]
                transforms.add(data, times, name.endswith("static"), bag.channels[name].encoding)
        times, data = stretch[topic]
        yield from decode_wrenches(data, bag.topics[topic], times, bag.channels[topic].encoding)


def force_topic(bag: Bag, wanted: str = "") -> str:
    """The topic that was asked for, or else the bag's only force topic."""
    readable = [topic for topic, kind in bag.topics.items() if kind in FORCE_TYPES]
    if wanted:
        found = matching_topics(wanted, readable)
    else:
        found = [t for t in readable if "Wrench" in bag.topics[t] or FORCE_NAME.search(t)]
        found = [t for t in found if t.rpartition("/")[2] not in OWN_OUTPUTS] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise NonverbalError(
            f"{bag.path} has several force topics; choose one with --topic: {_listed(bag, found)}"
        )
    missing = f"no force topic {wanted!r:.100}" if wanted else "no force topic"
    if readable:
        advice = f"These could be chosen with --topic: {_listed(bag, readable)}"
    else:
        advice = (
            "A force is a WrenchStamped, a Wrench or a Vector3Stamped. Its topics:"
            f" {_listed(bag, bag.topics) or 'none'}"
        )
    raise NonverbalError(f"{bag.path} has {missing}. {advice}")


def _tf_topics(bag: Bag, force: str) -> list[str]:
    topics = [topic for topic, kind in bag.topics.items() if kind.lower().endswith("/tfmessage")]
    return [found for name in ("tf_static", "tf") if (found := nearest_topic(name, topics, force))]


def _listed(bag: Bag, topics: Collection[str]) -> str:
    names = [f"{topic} ({bag.topics[topic].rpartition('/')[2]})" for topic in sorted(topics)]
    return ", ".join(names[:100]) + (f" and {len(names) - 100} more" if len(names) > 100 else "")
