"""What the filter is compared with: the first release's rules, and a plain hysteresis."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from benchmarks.touch import hearing
from benchmarks.touch.hearing import Heard
from nonverbal_common.arrays import Array

RULES_COMMIT = "99aaa3d"
HYSTERESES = list(product((1.2, 2, 3, 4), (0.15, 0.3, 0.6)))
"""Newtons that start a contact, and seconds of quiet that end it."""


def by_rules(wrenches: list[Array]) -> list[list[Heard]]:
    """Runs that release's detector, taken from git, in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        archive = ["git", "archive", RULES_COMMIT, "force_language", "nonverbal_common"]
        source = subprocess.check_output(archive, cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "-xC", folder], input=source, check=True)
        answer = subprocess.check_output(
            [sys.executable, hearing.__file__],
            input=json.dumps([wrench.tolist() for wrench in wrenches]).encode(),
            env=os.environ | {"PYTHONPATH": folder},
        )
    return [[Heard(*row[:3], np.array(row[3])) for row in rows] for rows in json.loads(answer)]


def by_hysteresis(wrench: Array, newtons: float, wait: float) -> Iterator[Heard]:
    """Tared on the first second. It ends below 60% of `newtons`, and needs 0.8 N s."""
    force = wrench[:, :3] - wrench[:100, :3].mean(axis=0)
    size = np.linalg.norm(lfilter(np.ones(4) / 4, 1, force, axis=0), axis=1)
    above = np.flatnonzero(size > 0.6 * newtons)
    for rows in np.split(above, np.flatnonzero(np.diff(above) > 100 * wait) + 1):
        if size[rows].max(initial=0) > newtons:
            push = force[rows[0] : rows[-1] + 1]
            if np.linalg.norm(push.sum(axis=0)) > 80:
                yield Heard(rows[0] / 100, rows[-1] / 100, rows[-1] / 100 + wait, push)
