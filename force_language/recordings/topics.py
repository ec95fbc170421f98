"""Topic names as people give them."""

from collections.abc import Collection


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
