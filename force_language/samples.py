"""A stretch of a force stream, as it came from a topic, a bag or a table."""

from dataclasses import dataclass

from force_language.vocabulary import Array


@dataclass(frozen=True, eq=False)
class Samples:
    """Nothing here is cleaned: stamps may be wrong, and forces may be NaN."""

    stamp: Array
    """(n,) seconds by the sensor's clock; zero where it gave none."""
    received: Array
    """(n,) seconds by the recorder's or the node's clock."""
    force: Array
    """(n, 3) newtons."""
    torque: Array | None = None
    """(n, 3) newton metres, where the sensor measures them."""
    frame: str = ""
