"""The real data. It has no licence, so it lies beside the checkout and is not part of it."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data"


def real_data(name):
    """The path of a real data set; without it the test skips, or fails where CI demands it."""
    path = DATA / name
    if not path.exists():
        reason = f"needs the real data set {name}, which is not distributed with the project"
        (pytest.fail if os.environ.get("REQUIRE_REAL_DATA") else pytest.skip)(reason)
    return path
