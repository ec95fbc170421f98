"""A sensor's raw counts, told from newtons in a table that names no unit."""

from pathlib import Path

import numpy as np

from nonverbal_common.arrays import Array
from nonverbal_common.errors import NonverbalError

HEAVY, HEAVIEST = 250.0, 1500.0
"""Newtons along one axis: above the first they may be raw counts, above the second they are."""
NO_READING = 1e5
OPENING_ROWS = 10_000


def check_newtons(path: Path, force: Array) -> None:
    """Judges the first stretch that holds any force."""
    if force.min() >= -HEAVY and force.max() <= HEAVY:
        return
    force = force[np.isfinite(force).all(axis=1)]
    rest = np.abs(np.median(force[:OPENING_ROWS], axis=0))
    loads = np.abs(force).max(axis=1)
    reach = np.quantile(np.where(loads < NO_READING, loads, 0), 0.99)  # not that of a spike
    coarse = np.abs(force - force.round(1 if rest.max() > HEAVY else 0)).max() < 1e-4
    # A heavy tool loads mainly one axis. Counts rest high on several, or come in coarse steps.
    if (size := max(rest.max(), reach)) > (HEAVY if coarse else HEAVIEST) or sum(rest > HEAVY) > 1:
        raise NonverbalError(
            f"{path} reaches {size:.0f}, so it seems to hold a sensor's raw counts, not newtons."
            " Give the newtons per count with --scale, or --scale 1 if they are newtons"
        )
