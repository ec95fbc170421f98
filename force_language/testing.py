"""A recording's phrases against those expected of it, for `check` and for a lab's own tests."""

import os
from pathlib import Path
from typing import Any

from force_language.describing.phrases import describe_recording
from force_language.describing.settings import DescribeSettings
from nonverbal_common.expectations import Event, Report, check_events
from nonverbal_common.parameter_files import with_parameters


def assert_phrases(
    recording: str | Path,
    expect: str | Path,
    *,
    config: str | Path | None = None,
    namespace: str | None = None,
    tolerance: float | None = None,
    **settings: Any,
) -> None:
    """Fail with the differences unless the recording gives the phrases in the file `expect`.

    `settings` are those of `describe`. With `UPDATE_PHRASES=1` in the environment, the file is
    written instead.
    """
    __tracebackhide__ = True
    path = Path(config) if config else None
    chosen = with_parameters(DescribeSettings(**settings), path, "force_to_phrase", namespace)
    update = os.environ.get("UPDATE_PHRASES") == "1"
    report = check_recording(
        Path(recording), Path(expect), chosen, update=update, tolerance=tolerance
    )
    if not report.passed:
        raise AssertionError(f"{recording}:\n{report}")


def check_recording(
    recording: Path,
    expect: Path,
    settings: DescribeSettings,
    *,
    update: bool = False,
    tolerance: float | None = None,
) -> Report:
    """In the file, `any forward` stands for `forward` with whatever modifier."""
    events = (
        Event(
            found.contact.start,
            found.contact.end,
            found.description.phrase,
            also=found.description.direction and f"any {found.description.direction}",
        )
        for found in describe_recording(recording, settings)
    )
    return check_events(events, expect, "phrases", update=update, tolerance=tolerance)
