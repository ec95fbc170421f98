"""`audio-expression study`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from audio_expression.learners import LEARNERS
from audio_expression.locking import only_writer
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically
from nonverbal_common.web.settings import PageSettings


def command(
    folder: Annotated[Path, typer.Argument(help="Holds the study's script and its logs.")],
    page: PageSettings,
    learners: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="The two learners that a new study compares.  [default: the paper's two UCB1s]",
        ),
    ] = "",
    init: Annotated[
        bool, typer.Option("--init", help="Write the script, to be edited, and serve nothing.")
    ] = False,
) -> None:
    """Run the listening study in a browser, or go on with it."""
    from audio_expression.study.folder import StudyFolder
    from audio_expression.study.protocol import Study
    from audio_expression.study.script import PAPER_LEARNERS, SCRIPT_FILE, new_script

    pair = tuple(name.strip() for name in learners.split(",")) if learners else PAPER_LEARNERS
    if len(pair) != 2 or len(set(pair) & set(LEARNERS)) != 2:
        raise NonverbalError(f"--learners takes two different ones of: {', '.join(LEARNERS)}")
    script = folder / SCRIPT_FILE
    with only_writer(folder, f"the study in {folder} is already running"):
        if not script.exists():
            write_atomically(script, new_script(pair))
            print(f"Wrote {script}. Put your own consent text in it.", file=sys.stderr)
        study = StudyFolder(folder)
        if learners and pair != study.script.learners:
            raise NonverbalError(
                f"{script} compares {' and '.join(study.script.learners)}: edit it there, or"
                " name a new folder"
            )
        if not init:
            from audio_expression.page.app import page_server
            from audio_expression.page.screens import Clip

            voice = study.performers[study.script.robots[0].name].voice
            taught_with = [Clip(sound, voice) for sound in study.vocabulary.sounds]
            page_server(Study(study), page, taught_with).run_as_command()
