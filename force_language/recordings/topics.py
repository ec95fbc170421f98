"""Topic names as people give them."""

from collections.abc import Collection


def matching_topics(wanted: str, topics: Collection[str]) -> list[str]:
    """A relative name, as in a robot's parameter file, is found in any namespace."""
    same = [topic for topic in topics if topic.strip("/") == wanted.strip("/")]
    return same or [topic for topic in topics if topic.endswith(f"/{wanted}")]
