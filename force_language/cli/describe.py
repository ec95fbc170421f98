"""`force-language describe`"""

import gc
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from force_language.cli.live import Config, Namespace
from force_language.describing.settings import DescribeSettings
from nonverbal_common.parameter_files import with_parameters

if TYPE_CHECKING:
    from force_language.pipeline import Utterance

Recording = Annotated[
    Path, typer.Argument(help="A ROS 1 bag, a rosbag2 folder, a .mcap or .db3 file, or a table.")
]
ROW = "{:>9}  {:>9}  {:<28}  {:>10}  {:>8}  {}"


def command(
    recording: Recording,
    settings: DescribeSettings,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the forces and their phrases: a .png, .svg or .pdf.")
    ] = None,
    config: Config = None,
    namespace: Namespace = "",
) -> None:
    """Give each contact in a recording its phrase."""
    settings = with_parameters(settings, config, "force_to_phrase", namespace or None)

    from force_language.describing.phrases import describe_recording

    found = _plotted(recording, settings, plot) if plot else describe_recording(recording, settings)
    said = False
    for line in map(_json, found) if as_json else _table(found):
        print(line, flush=True)
        said = True
    if not said:
        print(f"No contact was found in {recording}.", file=sys.stderr)
    gc.freeze()  # spares the exit a search through pandas and pydantic: an eighth of a short run


def _plotted(recording: Path, settings: DescribeSettings, path: Path) -> Iterator["Utterance"]:
    from force_language.describing.phrases import describe_recording
    from force_language.describing.plot import RecordingPlot
    from nonverbal_common.pictures import check_picture, save_figure

    check_picture(path, recording)
    plot = RecordingPlot()
    try:
        for utterance in describe_recording(recording, settings, plot.add_samples):
            plot.add_phrase(utterance)
            yield utterance
    finally:
        if not plot.empty:  # of a damaged file, what came before the damage
            save_figure(plot.figure(recording.resolve().name), path)


def _table(utterances: Iterable["Utterance"]) -> Iterator[str]:
    for index, utterance in enumerate(utterances):
        if not index:
            yield ROW.format("start (s)", "end (s)", "phrase", "confidence", "peak (N)", "frame")
        contact, said = utterance.contact, utterance.description
        frame = contact.frame if contact.frame.isprintable() else repr(contact.frame)
        yield ROW.format(
            f"{contact.start:.2f}",
            f"{contact.end:.2f}",
            said.phrase,
            f"{said.confidence:.2f}",
            f"{contact.peak:.1f}",
            (frame or "(sensor)") + "  cut short" * contact.cut_short,
        )


def _json(utterance: "Utterance") -> str:
    contact, said = utterance.contact, utterance.description
    return json.dumps(
        {
            "start": round(contact.start, 3),
            "end": round(contact.end, 3),
            "phrase": said.phrase,
            "modifier": said.modifier,
            "direction": said.direction,
            "confidence": round(said.confidence, 4),
            "modifier_confidence": round(said.modifier_confidence, 4),
            "alternatives": [
                asdict(other) | {"confidence": round(other.confidence, 4)}
                for other in said.alternatives
            ],
            "peak": round(contact.peak, 3),
            "impulse": contact.impulse.round(3).tolist(),
            "frame": contact.frame,
            "cut_short": bool(contact.cut_short),
        }
    )
