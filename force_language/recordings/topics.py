"""Which of a recording's topics are read."""

import re
from collections.abc import Collection

from force_language.recordings.wrenches import FORCE_TYPES
from nonverbal_common.bags import Bag
from nonverbal_common.errors import NonverbalError, listed

# Velocities, angles and magnetic fields are sent as Vector3Stamped too.
FORCE_NAME = re.compile(r"force|wrench|load|(\b|_)fts?(\b|_)", re.IGNORECASE)
OWN_OUTPUTS = ("human_wrench", "wrench_command", "wrench_reference")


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


def tf_topics(bag: Bag, force: str) -> list[str]:
    topics = [topic for topic, kind in bag.topics.items() if kind.lower().endswith("/tfmessage")]
    return [found for name in ("tf_static", "tf") if (found := nearest_topic(name, topics, force))]


def matching_topics(wanted: str, topics: Collection[str]) -> list[str]:
    """A relative name, as in a robot's parameter file, is found in any namespace."""
    same = [topic for topic in topics if topic.strip("/") == wanted.strip("/")]
    return same or [topic for topic in topics if topic.endswith(f"/{wanted}")]


def nearest_topic(name: str, topics: Collection[str], force_topic: str) -> str | None:
    """Of several robots' topics by this name, that of the robot whose forces are being read."""
    suffix = f"/{name.strip('/')}"
    spaces = {
        topic: rooted.removesuffix(suffix)
        for topic in topics
        if (rooted := f"/{topic.lstrip('/')}").endswith(suffix)
    }
    own = [
        t for t, space in spaces.items() if f"/{force_topic.lstrip('/')}".startswith(f"{space}/")
    ]
    return max(own or spaces, key=len) if own or len(spaces) == 1 else None


def _listed(bag: Bag, topics: Collection[str]) -> str:
    return listed([f"{t} ({bag.topics[t].rpartition('/')[2]})" for t in sorted(topics)], 100)
