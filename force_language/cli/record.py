"""`force-language record`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from force_language.cli.options import Config, Namespace
from force_language.ros.settings import ListeningSettings
from force_language.vocabulary import DIRECTIONS, MODIFIERS
from nonverbal_common.parameter_files import with_parameters


def command(
    dataset: Annotated[Path, typer.Argument(help="The data set's folder; it is made if need be.")],
    participant: Annotated[str, typer.Option(help="Who is pushing: a number or a name.")],
    settings: ListeningSettings,
    adverbs: Annotated[
        str, typer.Option(help="Adverbs to ask for, your own too.", metavar="A,B,...")
    ] = ", ".join(MODIFIERS),
    directions: Annotated[
        str,
        typer.Option(help="Directions to ask for.", metavar="A,B,...", show_default="all 18"),
    ] = ",".join(DIRECTIONS),
    per_adverb: Annotated[int, typer.Option(min=1, max=100, help="Pushes for each adverb.")] = 2,
    config: Config = None,
    namespace: Namespace = "",
) -> None:
    """Prompt phrases, and record a push for each from a live topic into a data set.

    Each push is on disk before it is acknowledged. Run the same command again to resume.
    """
    from force_language.training.prompting import Recording

    recording = Recording(dataset, participant, _listed(adverbs), _listed(directions), per_adverb)
    settings = with_parameters(settings, config, "force_to_phrase", namespace)
    if recording.missing:
        from force_language.ros.live_person import live_person

        if recording.earlier:
            print(f"Resuming. Pushes to go: {len(recording.missing)}.", file=sys.stderr)
        with live_person(settings, namespace) as person:
            recording.run(person)
    print(recording.summary)


def _listed(text: str) -> list[str]:
    return [item for item in text.split(",") if item.strip()]
