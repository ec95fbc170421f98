"""`force-language check` for a lab's own pytest suite."""

import os
from pathlib import Path
from typing import Any

from force_language.describing.checking import check_recording
from force_language.describing.settings import DescribeSettings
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
