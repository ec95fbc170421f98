"""One line of the speed table, and the stopwatch behind most of them."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A cost, so less is better. The baseline is in the same unit, and from the same run."""

    work: str
    interface: str
    ours: float
    unit: str
    baseline: float | None = None
    baseline_is: str = ""
    at_most: float | None = None
    """The target: a share of the baseline, or without a baseline a figure in `unit`."""

    @property
    def score(self) -> float:
        return self.ours if self.baseline is None else self.ours / self.baseline


def median_ms(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)
