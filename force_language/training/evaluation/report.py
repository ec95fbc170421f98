"""The benchmark's figures as Markdown tables, JSON lines and CSV."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from force_language.training.evaluation.metrics import METRICS
from force_language.training.evaluation.protocols import HELD_OUT
from force_language.training.evaluation.summary import Comparison, Estimate, Row, compare
from nonverbal_common.tables import csv_bytes


def title(protocol: str) -> str:
    return f"Held-out {protocol}s" if protocol in HELD_OUT else "Random splits"


def markdown(rows: list[Row]) -> str:
    sections = [
        _table(
            title(protocol),
            ["model", *METRICS],
            ([row.model, *(_figure(row.estimate(m), m) for m in METRICS)] for row in group),
        )
        for protocol, group in groupby(rows, lambda row: row.protocol)
    ]
    if comparisons := compare(rows):
        heading = "The default model less the best of the paper's, paired by fold"
        columns = ["protocol", "metric", "best", "difference", "the default is"]
        sections.append(_table(heading, columns, map(_compared, comparisons)))
    return "\n".join([*sections, "Means over folds, with 95% intervals. Lower FPAcc is better.\n"])


def json_lines(rows: list[Row]) -> str:
    return "".join(
        json.dumps(
            {"model": row.model, "protocol": row.protocol}
            | {metric: row.estimate(metric).mean for metric in METRICS}
            | {"margins": {metric: row.estimate(metric).margin for metric in METRICS}}
        )
        + "\n"
        for row in rows
    )


def csv(rows: list[Row]) -> bytes:
    return csv_bytes(
        ["model", "protocol", "folds", "metric", "mean", "margin"],
        (
            [row.model, row.protocol, len(row.by_fold[m]), m, *vars(row.estimate(m)).values()]
            for row in rows
            for m in METRICS
        ),
    )


def _compared(c: Comparison) -> list[str]:
    return [c.protocol, c.metric, c.rival, _figure(c.difference, c.metric), c.verdict]


def _figure(estimate: Estimate, metric: str) -> str:
    digits = 2 if metric == "FPAcc" else 3
    return f"{estimate.mean:.{digits}f} ±{estimate.margin:.{digits}f}"


def _table(heading: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so that it reads in a terminal too."""
    body = list(rows)
    widths = [max(map(len, column)) for column in zip(columns, *body, strict=True)]
    lines = [columns, ["-" * width for width in widths], *body]
    padded = (" | ".join(map(str.ljust, line, widths)) for line in lines)
    return f"## {heading}\n\n" + "".join(f"| {line} |\n" for line in padded)
