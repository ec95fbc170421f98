"""`audio-expression fit-prior`"""

from pathlib import Path
from typing import Annotated

import typer

Sources = Annotated[
    list[str] | None,
    typer.Argument(
        help="Study folders, folders of exported tables, and profiles by name or file."
        "  [default: every stored profile]"
    ),
]
VocabularyFile = Annotated[
    str, typer.Option(help="A vocabulary's YAML.  [default: the logs' own, or the study's]")
]


def command(
    output: Annotated[Path, typer.Option("--output", "-o", help="The prior's file, JSON.")],
    sources: Sources = None,
    vocabulary: VocabularyFile = "",
    credit: Annotated[str, typer.Option(help="Whose answers these are; kept in the file.")] = "",
) -> None:
    """Fit the bayes learner's prior to your own listeners."""
    from audio_expression.learners.prior import Prior, fit_prior
    from audio_expression.study.listener_logs import read_people

    Prior.check_output(output)
    known, people = read_people(sources or [], vocabulary)
    fit_prior(known, people, credit).save(output)
    print(
        f"Fitted to {sum(map(len, people))} answers of {len(people)} people."
        f" Teach with --prior {output}"
    )
