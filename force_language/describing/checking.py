"""A recording's phrases against those expected of it."""

from pathlib import Path

from force_language.describing.phrases import describe_recording
from force_language.describing.settings import DescribeSettings
from nonverbal_common.expectations import Event, Report, check_events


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
