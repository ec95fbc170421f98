"""`force-language describe`"""

import gc
import heapq
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from force_language.cli.options import Config, Namespace, Recording
from force_language.describing.settings import DescribeSettings
from nonverbal_common.parameter_files import with_parameters

if TYPE_CHECKING:
    from force_language.describing.timeline import Event
    from force_language.pipeline import Utterance

ROW = "{:>9}  {:>9}  {:<28}  {:>10}  {:>8}  {}"
HEADINGS = ROW.format("start (s)", "end (s)", "phrase", "confidence", "peak (N)", "frame")


def command(
    recording: Recording,
    settings: DescribeSettings,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a contact.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the forces and their phrases: a .png, .svg or .pdf.")
    ] = None,
    config: Config = None,
    namespace: Namespace = "",
) -> None:
    """Give each contact in a recording its phrase.

    Of a guided run, the table and the plot also show what was said and what was commanded.
    """
    settings = with_parameters(settings, config, "force_to_phrase", namespace or None)
    from force_language.describing.phrases import RecordingDescriber
    from force_language.describing.timeline import read_events

    picture = None
    if plot:
        from force_language.describing.plot import RecordingPlot
        from nonverbal_common.pictures import check_picture, save_figure

        check_picture(plot, recording)
        picture = RecordingPlot()
    describer = RecordingDescriber(recording, settings, picture)
    events = read_events(describer, settings.command_topic) if plot or not as_json else []
    try:
        if as_json:
            for utterance in describer.utterances():
                print(_json(utterance), flush=True)
        else:
            rows = heapq.merge(map(_row, describer.utterances()), map(_event_row, events))
            for number, (_, row) in enumerate(rows):
                print(row if number else f"{HEADINGS}\n{row}", flush=True)
    finally:
        if plot and picture and not picture.empty:  # of a damaged file, what came before the damage
            save_figure(picture.figure(recording.resolve().name, events), plot)
    if not describer.contacts:
        print(f"No contact was found in {recording}.", file=sys.stderr)
    gc.freeze()  # spares the exit a search through pandas and pydantic: an eighth of a short run


def _row(utterance: "Utterance") -> tuple[float, str]:
    contact, said = utterance.contact, utterance.description
    frame = contact.frame if contact.frame.isprintable() else repr(contact.frame)
    return contact.start, ROW.format(
        f"{contact.start:.2f}",
        f"{contact.end:.2f}",
        said.phrase,
        f"{said.confidence:.2f}" if said.direction else "",
        f"{contact.peak:.1f}",
        "  ".join([frame or "(sensor)", *utterance.remarks]),
    )


def _event_row(event: "Event") -> tuple[float, str]:
    end = f"{event.end:.2f}" if event.end > event.start else ""
    return event.start, f"{event.start:9.2f}  {end:>9}  [{event.topic}] {event.printable}".rstrip()


def _json(utterance: "Utterance") -> str:
    contact, said = utterance.contact, utterance.description
    return json.dumps(
        {
            "start": round(contact.start, 3),
            "end": round(contact.end, 3),
            "kind": said.kind,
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
            "clipped": utterance.clipped,
        }
    )
