"""python -m benchmarks.speed [PART...]: print the speed table, as Markdown."""

import importlib
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.row import Row


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    baseline = ratio = target = ""
    if row.baseline is not None:
        baseline = f"{figure(row.baseline)} {row.unit}, {row.baseline_is}"
        ratio = f"{row.score:.2g}"
    if row.at_most is not None:
        unit = f" {row.unit}" if row.baseline is None else ""
        target = f"{row.at_most:g}{unit}, {'met' if row.score <= row.at_most else '**missed**'}"
    cells = (row.work, row.interface, f"{figure(row.ours)} {row.unit}", baseline, ratio, target)
    return f"| {' | '.join(cells)} |"


def main() -> None:
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    print("| work | interface | ours | baseline | ratio | at most |\n|---|---|---|---|---|---|")
    for part in sys.argv[1:] or sorted(set(modules) - {"__main__", "row"}):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_DATA_HOME"] = folder
            for row in importlib.import_module(f"{__package__}.{part}").measure(Path(folder)):
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
